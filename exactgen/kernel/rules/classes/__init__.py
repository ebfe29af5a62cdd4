"""Classes of functions: the networks G_NN and F_NN of Chen, Liao, Zha and Zhao, and the metrics that classes induce."""
