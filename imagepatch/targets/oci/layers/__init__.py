"""An image's layers as a tree, with nothing unpacked, and a new layer on top of them."""
