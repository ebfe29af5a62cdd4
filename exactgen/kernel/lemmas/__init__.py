"""Lemma files: their meaning, and the proofs and counterexamples that settle them. See docs/kernel/lemmas.md."""
