"""The one step that needs more than a file: the step, the move itself, its refusals, and where the import goes."""

from imagepatch.steps.files.lazy_import.step import LazyImport

__all__ = ["LazyImport"]
