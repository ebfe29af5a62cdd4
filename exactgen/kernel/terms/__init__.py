"""What the kernel does with formulas: read, differentiate, expand, enclose, integrate."""
