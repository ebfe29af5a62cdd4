"""Finding proofs and counterexamples of lemmas. Z3 proposes, and nothing here decides a verdict."""
