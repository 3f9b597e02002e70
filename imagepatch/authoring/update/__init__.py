"""`update`, which rewrites a spec and its diffs so that they apply to a new version.

It merges results, not hunks. It applies each step to the old version, and rebases the difference onto the new one. The
hunks are then written from the merged file, and the whole draft is planned on the new version. A result that fails
there is held back, and the rest is rebased again without it.
"""
