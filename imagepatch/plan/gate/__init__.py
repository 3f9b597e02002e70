"""The gate: finds the harm in some edits, whichever step made them. It sees only the files before and after.

Others may use `run.findings`, `syntax.check_syntax` and `Finding`.
"""
