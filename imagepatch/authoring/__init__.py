"""Writes specs for the user: `capture` from edited code, and `update` for a new version.

Others may use `capture.run`, `update.run`, `update.fix` and their results. It writes only specs and their diffs.
"""
