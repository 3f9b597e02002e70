"""The one step that needs more than a file: the step, the move, where the import goes, and a file for each check."""

from imagepatch.spec.steps.files.lazy_import.step import LazyImport

__all__ = ["LazyImport"]
