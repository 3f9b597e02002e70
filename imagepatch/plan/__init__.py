"""Decides what to write, in five stages that `run.py` shows in order. It writes nothing, and knows no step by name.

Others may use `run`, `revert`, `policy`, `result` and `changeset`. Those who write specs may also try steps, through
`trial`, and judge edits, through `gate`.
"""
