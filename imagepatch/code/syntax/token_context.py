"""What kind of place a piece of text stands in: a comment, a string, or the middle of a longer word."""

import bisect
import posixpath
import re
from functools import cached_property

from imagepatch.code.syntax.file_type import is_python
from imagepatch.code.syntax.text import INERT

Extent = tuple[int, int]  # offsets in a text
_C_LIKE = frozenset(".c .cc .cpp .cu .cuh .cxx .go .h .hpp .java .js .proto .rs .ts".split())
_WITHOUT_COMMENTS = frozenset(".csv .html .json .md .patch .rst .xml".split())
_QUOTED = r'"(?:\\.|[^"\\\n])*"'
_SLASHES = rf"{_QUOTED}|(?P<comment>//[^\n]*|/\*.*?\*/)"
# A shebang and a scheduler's directives look like comments, and are not.
_HASH = rf"{_QUOTED}|(?<!\S)(?P<comment>#(?!!|SBATCH|PBS|BSUB)[^\n]*)"
# A name, a number or a version. Outside Python, a name may hold hyphens.
_VERSION_PART = r"(?<=\d)(?:\.\d\w*|\.(?:post|dev|rc)\d+|\+[a-z]+\d\w*|\.\*)"
_PYTHON_WORD = rf"\w+(?:{_VERSION_PART})*"
_OTHER_WORD = rf"\w+(?:{_VERSION_PART}|-\w+)*"
_NEARBY = 200  # characters; a generated line can be huge


class Places:
    def __init__(self, text: str, path: str, data: bytes | None) -> None:
        self._text, self._path = text, path
        self.is_python = is_python(path, data)

    @cached_property
    def _inert(self) -> list[re.Match[str]]:
        return list(re.finditer(INERT, self._text, re.DOTALL)) if self.is_python else []

    @cached_property
    def comments(self) -> list[Extent]:
        """Docstrings count too."""
        if self.is_python:
            return [match.span() for match in self._inert if self._is_comment_or_docstring(match)]
        _, extension = posixpath.splitext(self._path)
        if extension in _WITHOUT_COMMENTS:
            return []
        syntax = _SLASHES if extension in _C_LIKE else _HASH
        return [match.span() for match in re.finditer(syntax, self._text, re.DOTALL) if match["comment"]]

    def _is_comment_or_docstring(self, match: re.Match[str]) -> bool:
        if match.group().startswith("#"):
            return not match.group().startswith("#!")
        above, _, same_line = self._text[max(match.start() - _NEARBY, 0) : match.start()].rpartition("\n")
        stands_alone = not same_line.strip("rRuU \t") and not above.rstrip().endswith(("(", "[", ","))
        return stands_alone and match.group().startswith(('"""', "'''"))

    def is_in_comment(self, extent: Extent) -> bool:
        return _lies_inside(extent, self.comments)

    def is_in_string(self, extent: Extent) -> bool:
        return _lies_inside(extent, [match.span() for match in self._inert])

    def longer_token(self, extent: Extent, *, at_start: bool = True, at_end: bool = True) -> str:
        """The name or number that the text begins or ends in the middle of, if there is one."""
        start, end = extent
        word = re.compile(_PYTHON_WORD if self.is_python else _OTHER_WORD)
        for edge, inner, counts in ((start, start, at_start), (end, end - 1, at_end)):
            if not counts or not re.match(r"\w", self._text[inner : inner + 1]):
                continue  # text that begins or ends with a hyphen or a dot means to go on from there
            for token in word.finditer(self._text, max(edge - _NEARBY, 0), edge + _NEARBY):
                if token.start() < edge < token.end():
                    return token.group()
        return ""


def _lies_inside(extent: Extent, others: list[Extent]) -> bool:
    """Text that spells out a comment's own mark, or a string's first quote, is not inside it."""
    start, end = extent
    begun = bisect.bisect_left(others, (start, start))
    return begun > 0 and end <= others[begun - 1][1] + len("\n") and start < others[begun - 1][1]
