"""The law of a network with one free input, kept folded, and its distance to a histogram."""
