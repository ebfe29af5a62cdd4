"""Instances and witnesses for the paper of Chen, Liao, Zha and Zhao."""
