"""An image's layers as a tree, with nothing unpacked, and a new layer on top of them.

A layer is read once, as it arrives, into an SQLite file. Later runs look things up there and load nothing, so memory
doesn't grow with the image.
"""
