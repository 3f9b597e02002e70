"""Writes specs for the user."""
