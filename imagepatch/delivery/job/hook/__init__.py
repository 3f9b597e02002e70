"""What runs in the job's own Pythons, which don't have imagepatch.

These files are copied beside each plan. They need only the standard library of Python 3.8, and never import each other.
"""
