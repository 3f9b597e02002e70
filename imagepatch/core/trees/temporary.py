"""Names for files that are still being written."""

import os

TEMPORARY = ".imagepatch-tmp"  # ends each such name


def temporary_beside(path: str) -> str:
    """In the same folder, so that one rename puts it in the path's place."""
    return os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}{TEMPORARY}")
