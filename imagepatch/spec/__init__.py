"""Reads YAML specs into patches and goals."""
