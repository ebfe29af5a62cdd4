"""Networks in other tools' formats: read exactly, and written in floats."""
