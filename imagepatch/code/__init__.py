"""The one model of Python code, diffs and Python environments. It knows nothing of specs, and writes nothing.

Others may use every subpackage.
"""
