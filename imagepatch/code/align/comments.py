"""What a file's comments say, however they are spaced."""

import re
from collections import Counter
from collections.abc import Iterable

from imagepatch.code.syntax.text import INERT

SHEBANG = "!"
_INERT = re.compile(INERT, re.DOTALL)
_ABOUT_ITS_LINE = re.compile(r"noqa|nosec|(type|pragma|fmt|pylint|pyright|ty|isort)\s*:")
_ABOUT_THE_FILE = re.compile(r"!|.*coding[:=]")


def comments_in(code: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    """Between two offsets that lie outside of strings."""
    tokens = _INERT.finditer(code, start, len(code) if end is None else end)
    return [token for token in tokens if token.group().startswith("#")]


def remarks_in(comments: Iterable[str]) -> Counter[str]:
    """Without their marks. One line may end in several."""
    parts = (" ".join(part.split()) for comment in comments for part in comment.split("#"))
    return Counter(filter(None, parts))


def remarks_of(code: str) -> Counter[str]:
    return remarks_in(comment.group() for comment in comments_in(code))


def is_about_its_line(remark: str) -> bool:
    return bool(_ABOUT_ITS_LINE.match(remark))


def is_read_by_programs(remark: str) -> bool:
    return is_about_its_line(remark) or bool(_ABOUT_THE_FILE.match(remark))
