"""Reads a .dockerignore: patterns start at the top, the last match wins, and a folder's fate is its files' too.

See ".dockerignore files" in Docker's manual page "Build context".
"""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.delivery.docker_text import docker_text

IGNORE_FILE = ".dockerignore"
_TOKEN = re.compile(r"\*\*/?|\[[^\]]+\]|\\.|.")
_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    is_exception: bool
    last_name: str


class DockerIgnore:
    def __init__(self, path: str) -> None:
        """A missing file ignores nothing."""
        lines = docker_text(Path(path).read_bytes(), path).splitlines() if os.path.isfile(path) else []
        self._rules = [_rule(line.strip(), path) for line in lines if line.strip() and not line.startswith("#")]
        self.has_exceptions = any(rule.is_exception for rule in self._rules)

    def ignores(self, relative: str) -> bool:
        for rule in reversed(self._rules):
            if rule.pattern.fullmatch(relative):
                return not rule.is_exception
        return False

    def names(self, relative: str) -> bool:
        """Whether an exception asks for the file by its own name, and not by a wildcard or its folder."""
        exceptions = [rule for rule in self._rules if rule.is_exception and rule.pattern.fullmatch(relative)]
        return any(rule.last_name == posixpath.basename(relative) for rule in exceptions)


def line_for(relative: str) -> str:
    """The line that ignores just this path."""
    return "/" + re.sub(r"[*?[\\]", r"\\\g<0>", relative)


def _rule(line: str, path: str) -> _Rule:
    pattern = posixpath.normpath(line.removeprefix("!").strip()).lstrip("/")
    regex = "".join(_regex(token) for token in _TOKEN.findall(pattern))
    try:
        compiled = re.compile(f"{regex}(/.*)?", re.DOTALL)
        return _Rule(compiled, is_exception=line.startswith("!"), last_name=posixpath.basename(pattern))
    except re.error:
        raise UsageError(f"{path}: the pattern {line} is malformed") from None


def _regex(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if token.startswith("[") and token.endswith("]"):
        return token
    return re.escape(token[-1])  # a character, perhaps behind a backslash
