"""Builds an image without an engine, as one new layer. `builder.py` is the way in."""
