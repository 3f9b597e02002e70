"""Decides what to write. Nothing in this package writes."""
