"""Checks of an image or a node: a file for each subject."""
