"""Monte-Carlo tests of the rates of Chen, Liao, Zha and Zhao. A pass supports a rate; it certifies nothing."""
