"""`backport`: writes an upstream change as a diff on its parent commit, and has `update` rebase it to the target."""
