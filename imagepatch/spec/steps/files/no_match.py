"""What the steps that look for a pattern say when it isn't there."""

import ast
import re
from collections.abc import Sequence

from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import regions
from imagepatch.core.drift import Absent
from imagepatch.core.errors import nearest


def unproven_removal(wanted: str, *, key: str = "find") -> Absent:
    """For a step that leaves nothing at its site, so that not finding its code says nothing."""
    return Absent(
        f"`{brief(wanted)}`, or a sign that this patch has removed it",
        "neither",
        fix=f"see what the code is now, and update `{key}`; to leave a sign, put the code on both sides into the step",
        key=key,
        code="unproven",
    )


def no_match(source: Source, pattern: Pattern, in_: Sequence[str], expected: str, key: str) -> Absent:
    """The drift to raise, which points at the likest code. `key` is the field that holds the pattern."""
    from imagepatch.code.contrast import contrast
    from imagepatch.code.match.nearest import nearest_code

    nodes = nearest_code(source, pattern, regions(source, in_), statements=False)
    if not nodes:
        return Absent(expected, "none", fix=f"see what the code is now, and update `{key}`", key=key)
    wanted, found = contrast(pattern.written, source.text_of(nodes), is_pattern=True)
    miss = Absent(
        expected.replace(f"`{pattern}`", f"`{wanted}`"),
        f"none; the nearest is {found}",
        line=nodes[0].lineno,
        fix=f"if that is the same code, update `{key}`",
        key=key,
    )
    miss.renamed = _renaming(source, pattern, nodes)
    return miss


def _renaming(source: Source, pattern: Pattern, nodes: Sequence[ast.AST]) -> tuple[str, str] | None:
    """If the nodes lack just one of the pattern's names: that name, and its likely new spelling."""
    code = "\n".join(source.segment(node) for node in nodes)
    ours, theirs = set(pattern.words), set(re.findall(r"\w+", code))
    gone = ours - theirs
    if len(gone) != 1:
        return None
    old = gone.pop()
    new = nearest(old, sorted(theirs - ours), cutoff=0.4)
    return (old, new) if new else None
