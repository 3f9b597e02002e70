"""Loads and edits YAML specs, and has a file for each step.

Others may use `load`, `model` and what that is made of, `editing`, `schema`, and the interfaces in `steps`.
"""
