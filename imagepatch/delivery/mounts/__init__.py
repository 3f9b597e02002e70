"""Patches as bind mounts over an image that stays as it is."""
