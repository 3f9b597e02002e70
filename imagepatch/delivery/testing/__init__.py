"""Runs each patch's test without the patch and with it, through the hook of `job`. `targets.py` is the way in."""
