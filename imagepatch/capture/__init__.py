"""Turns edits that were made by hand into a spec."""
