"""Seeds for the rules and kinds that no upgraded file of format 1 uses.

Each module has `facts()`, which yields (group, a small fact). tests/oracles/claims must be able to judge it.
"""
