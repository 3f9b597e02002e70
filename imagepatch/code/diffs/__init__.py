"""Diffs: how they are read, and where their hunks are in a file."""
