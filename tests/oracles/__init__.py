"""Slow, plain reference implementations. They share no code with the product."""
