"""Writes specs for the user: `capture` from edited code, `backport` from a commit, and `update` for a new version.

Others may use the `run` of each, `update.fix` and their results. It writes only specs and their diffs.
"""
