"""Networks with rational weights that generate a given target."""
