"""Total variation: 1 minus the mass that two laws share, on atoms, lines, planes and solid cells."""
