"""Finds code that YAML has folded into a comment. Only a `|` block keeps its line breaks."""

import itertools
import keyword
import re

from imagepatch.code.syntax.text import INERT
from imagepatch.spec.yaml_nodes import Scalar

_SENTENCE = re.compile(r"[A-Za-z][\w,;'-]*( [\w,;'-]+)+\.?")


def swallowed_line(scalar: Scalar) -> str:
    """The first line of code that has been joined to a comment above it."""
    written = scalar.folded.rstrip()
    if written.startswith(("'", '"')):
        written = written[1:-1]
    lines = [line.strip() for line in written.splitlines()]
    is_in_comment = False
    for line, following in itertools.pairwise(lines):
        is_joined = bool(line and following) and f"{line} {following}" in scalar.text
        is_in_comment = is_joined and (is_in_comment or _ends_in_comment(line))
        if is_in_comment and not _is_prose(following):
            return following
    return ""


def _ends_in_comment(line: str) -> bool:
    for token in re.finditer(INERT, line):
        if token.group().startswith("#") and not line[: token.start()][-1:].strip():
            return True
    return False


def _is_prose(line: str) -> bool:
    """A long comment may be folded on purpose."""
    return line.startswith("#") or (bool(_SENTENCE.fullmatch(line)) and not keyword.iskeyword(line.split()[0]))
