"""The public Python layer; `exactgen/__init__.py` lists its names."""
