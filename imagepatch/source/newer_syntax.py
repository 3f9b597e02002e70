"""Tells a broken file from one that is written for a newer Python than the one running."""

import re
import sys
from typing import NamedTuple


class Feature(NamedTuple):
    version: tuple[int, int]  # the first Python that has it
    name: str
    sign: str  # a regular expression for a line that uses it


_FEATURES = (
    Feature((3, 15), "a lazy import", r"^\s*lazy\s+(import|from)\s"),
    Feature((3, 14), "a template string", r"""(?<![\w"'])(?i:t|rt|tr)["']"""),
    Feature((3, 14), "`except` without parentheses", r"^\s*except\*?\s+[\w.]+\s*(,\s*[\w.]+\s*)+:"),
    Feature((3, 13), "a type parameter's default", r"^\s*(async\s+def|def|class|type)\s+\w+\s*\[[^\]]*="),
    Feature((3, 12), "a type parameter", r"^\s*(async\s+def|def|class)\s+\w+\s*\["),
    Feature((3, 12), "a `type` statement", r"^\s*type\s+\w+\s*[=\[]"),
    Feature(
        (3, 12), "quotes, a backslash or a line break inside an f-string", r"""\b(?i:f|rf|fr)(["']).*\{[^}]*(\1|\\|$)"""
    ),
    Feature((3, 11), "`except*`", r"^\s*except\s*\*"),
    Feature((3, 11), "a star in a subscript or an annotation", r"\w\[[^\]]*(?<![\w)\]]) ?\*\w|\*\w+\s*:\s*\*\w"),
)


def newer_feature(line: str) -> Feature | None:
    """The syntax in this line, if any, that the running Python doesn't have yet."""
    for feature in _FEATURES:
        if feature.version > sys.version_info[:2] and re.search(feature.sign, line):
            return feature
    return None
