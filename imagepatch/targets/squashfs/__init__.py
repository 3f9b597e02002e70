"""Reads an image that is one file, as enroot and Apptainer keep it, without unpacking it."""
