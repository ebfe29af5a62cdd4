"""Chen, Liao, Zha and Zhao: Statistical Guarantees of Generative Adversarial Networks."""
