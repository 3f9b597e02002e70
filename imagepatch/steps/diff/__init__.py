"""The `diff` step: its parser, its hunks, and the step for each file."""

from imagepatch.steps.diff.step import Diff, FileDiff

__all__ = ["Diff", "FileDiff"]
