"""What a module's text says about the modules that it uses. It costs a fraction of a parse."""

import ast
import re
from collections import defaultdict

from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.text import INERT

_WORD = re.compile(r"\w+")
_INERT = re.compile(INERT, re.DOTALL)
_CONTINUATION = re.compile(r"\\\r?\n")
_FROM_IMPORT = re.compile(r"\bfrom\b[ \t]*(\.*)[ \t]*([\w.]*)[ \t]*\bimport\b[ \t]*(\([^)]*\)|[^\r\n;]*)")
_IMPORTED = re.compile(r"\bimport\b([^\r\n;]*)")
_ATTRIBUTE_OR_STRING = re.compile(r"""["'.](?<!self\.)\s*(\w+)""")


class Glance:
    """`package` is the one that the module's relative imports start from."""

    def __init__(self, data: bytes, package: str) -> None:
        text = _CONTINUATION.sub(" ", _without_prose(data.decode(errors="replace")))
        self.words = set(_WORD.findall(text))
        self.imports: dict[str, set[str]] = defaultdict(set)  # what `from` takes, by its origin; it may be `*`
        self.handles: set[str] = set()  # the words that may stand for a module
        for dots, name, listed in _FROM_IMPORT.findall(text):
            origin = imported_from(ast.ImportFrom(name, [], len(dots)), package)
            self.imports[origin].update(re.findall(r"\w+|\*", listed))
        for listed in _IMPORTED.findall(text):
            self.handles.update(_WORD.findall(listed))
        self.handles.update(*self.imports.values(), _ATTRIBUTE_OR_STRING.findall(_FROM_IMPORT.sub("", text)))


def words_in(code: str) -> list[str]:
    """Apart from those in comments and sentences."""
    return _WORD.findall(_without_prose(code))


def _without_prose(code: str) -> str:
    return _INERT.sub(_unless_prose, code)


def _unless_prose(inert: re.Match[str]) -> str:
    """A string stays if it could name something, or could hold code in braces."""
    text = inert.group()
    if text.startswith("#") or (" " in text and "{" not in text):
        return " "
    return text
