"""The compiled copies of a module.

Their names are in PEP 3147 ("Proposal") and PEP 488 ("Proposal"), and their header is in PEP 552 ("Specification").
"""

import posixpath
import re

from imagepatch.core.trees.tree import Tree

BYTECODE = "__pycache__"
_UNCHECKED_HASH = b"\x01\0\0\0"  # the flags that follow the magic number


def compiled_copies(tree: Tree, source: str) -> list[str]:
    """For every Python version and optimisation level."""
    folder, name = posixpath.split(source)
    if not name.endswith(".py"):
        return []
    cache = posixpath.join(folder, BYTECODE)
    compiled = re.compile(rf"{re.escape(name.removesuffix('.py'))}\.[^.]+(\.opt-\d)?\.pyc")
    return sorted(f"{cache}/{entry}" for entry in tree.listing(cache) if compiled.fullmatch(entry))


def is_unchecked(tree: Tree, compiled: str) -> bool:
    """Whether Python uses it without a look at the source."""
    return tree.is_file(compiled) and tree.read(compiled, 8)[4:] == _UNCHECKED_HASH
