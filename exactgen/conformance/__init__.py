"""Testing another implementation against exact answers."""
