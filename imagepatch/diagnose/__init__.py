"""Diagnoses from outside: of a log, an image, or a Ray cluster."""
