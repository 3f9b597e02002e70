"""Finds the code that looks most like a pattern that no longer matches."""

import ast
import difflib
import re
from collections.abc import Iterable
from typing import Any

from imagepatch.source.pattern import HOLE, Pattern
from imagepatch.source.text import Source
from imagepatch.source.walk import Region, blocks_in

_SHORTLIST = 40


def nearest_code(source: Source, pattern: Pattern, regions: Iterable[Region], *, statements: bool) -> list[Any]:
    """The likest expression or run of statements, or nothing if none is much alike."""
    candidates: list[list[Any]] = []
    for region in regions:
        if pattern.expression and not statements:
            candidates += [[node] for node in ast.walk(region) if type(node) is type(pattern.expression)]
        else:
            size = len(pattern.body)
            candidates += [block[i : i + size] for block in blocks_in(region) for i in range(len(block))]
    wanted = " ".join(HOLE.sub("", pattern.code).split())
    words = set(re.findall(r"[^\W_]+", wanted))

    def text(nodes: list[Any]) -> str:
        return " ".join(source.text[source.start(nodes[0]) : source.end(nodes[-1])][: 4 * len(wanted) + 200].split())

    def shared_words(nodes: list[Any]) -> float:
        theirs = set(re.findall(r"[^\W_]+", text(nodes)))
        return len(words & theirs) / (len(words) + 0.1 * len(theirs) + 0.1)

    def likeness(nodes: list[Any]) -> float:
        return difflib.SequenceMatcher(None, wanted[:500], text(nodes)[:500]).ratio() + shared_words(nodes)

    best = max(sorted(candidates, key=shared_words, reverse=True)[:_SHORTLIST], key=likeness, default=[])
    return best if best and likeness(best) >= 0.7 else []
