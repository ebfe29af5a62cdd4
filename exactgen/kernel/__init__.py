"""The trusted code. It imports nothing else from the package, and no float decides anything in it."""
