"""Plans and potentials between finitely many points, or small pieces of a law, on an integer lattice."""
