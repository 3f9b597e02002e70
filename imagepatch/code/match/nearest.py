"""Finds the code that looks most like a pattern that no longer matches."""

import ast
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from imagepatch.code.align.sequences import ALIKE, NEARLY_SAME, likeness
from imagepatch.code.match.metavariables import METAVARIABLE, name_metavariables
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.extra_nodes import clauses_of
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Region, blocks_in

_WORD = re.compile(r"[^\W_]+")  # `_` parts words too, so that `wait_ready` is like `wait_tcp_ready`
_LEAST_LIKENESS = ALIKE * NEARLY_SAME  # it is only a hint


def nearest_code(source: Source, pattern: Pattern, regions: Iterable[Region], *, statements: bool) -> list[Any]:
    """The likest expression or run of statements, or nothing if none is much alike."""
    candidates = []
    for region in regions:
        candidates += _candidates(source, region, pattern, statements=statements)
    wanted = METAVARIABLE.sub("", name_metavariables(pattern.written))
    words, longest = _letter_pairs(wanted), 4 * len(wanted) + 200  # a candidate may be a whole class

    def score(nodes: list[Any]) -> float:
        theirs = _letter_pairs(source.text_of(nodes)[:longest])
        return likeness(words, words & theirs) * math.sqrt(likeness(words, theirs))  # what it lacks counts most

    best = max(candidates, key=score, default=[])
    return best if best and score(best) >= _LEAST_LIKENESS else []


def _letter_pairs(code: str) -> Counter[tuple[str, str]]:
    return Counter(pair for word in _WORD.findall(code) for pair in itertools.pairwise(f" {word} "))


def _candidates(source: Source, region: Region, pattern: Pattern, *, statements: bool) -> list[list[Any]]:
    """Every expression of the pattern's type, or every run of as many statements or clauses as it has."""
    if pattern.expression and not statements:
        return [[node] for node in ast.walk(region) if type(node) is type(pattern.expression)]
    blocks = list(blocks_in(region))
    if pattern.family:
        blocks = [clauses_of(source, statement) for block in blocks for statement in block]
    runs = []
    for block in blocks:
        runs += [block[start : start + len(pattern.body)] for start in range(len(block))]
    return runs
