"""Files and Python values, in and out."""
