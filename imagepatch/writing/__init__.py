"""The parts of a commit. Only `commit.py` uses them."""
