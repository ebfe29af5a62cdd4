"""ReLU networks, and how their linear pieces are found: by folding, or region by region."""
