"""The chance that a condition on a law's coordinates holds. docs/kernel/events.md specifies each method."""
