"""Patterns with metavariables, and where code matches them or nearly does."""
