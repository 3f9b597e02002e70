"""What runs, and what is imported, when a module is imported. `run.py` is the way in."""
