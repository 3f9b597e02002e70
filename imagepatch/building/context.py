"""Lays out the files that a build needs."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator

from imagepatch.core.errors import UsageError
from imagepatch.spec.model import Spec


def spec_root(spec: Spec) -> str:
    folders = [os.path.dirname(os.path.abspath(path)) for path in spec.files]
    return os.path.commonpath(folders) if folders else "."


def copy_spec(spec: Spec, folder: str) -> None:
    """The spec's files keep their places relative to each other."""
    for path in spec.files:
        copy = os.path.join(folder, os.path.relpath(path, spec_root(spec)))
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copyfile(path, copy)


class DockerIgnore:
    """A .dockerignore: patterns start at the top, the last match wins, and a folder's fate is its files' too."""

    def __init__(self, folder: str) -> None:
        self._rules: list[tuple[re.Pattern[str], bool]] = []
        path = os.path.join(folder, ".dockerignore")
        if os.path.isfile(path):
            with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                lines = [line.strip() for line in file if line.strip() and not line.startswith("#")]
            for line in lines:
                pattern = posixpath.normpath(line.removeprefix("!").strip()).lstrip("/")
                try:
                    self._rules.append((re.compile(f"{_regex(pattern)}(/.*)?", re.DOTALL), not line.startswith("!")))
                except re.error:
                    raise UsageError(f"{path}: the pattern {line} is malformed") from None
        self.has_exceptions = not all(ignores for _, ignores in self._rules)

    def ignores(self, relative: str) -> bool:
        return next((ignores for pattern, ignores in reversed(self._rules) if pattern.fullmatch(relative)), False)


def _regex(pattern: str) -> str:
    meanings = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    tokens = re.findall(r"\*\*/?|\[[^\]]+\]|\\.|.", pattern)
    return "".join(meanings.get(t) or (t if t.startswith("[") and len(t) > 1 else re.escape(t[-1])) for t in tokens)


def _kept(source: str) -> Iterator[str]:
    rules = DockerIgnore(source)
    for folder, folders, files in os.walk(source):
        for name in sorted([*folders, *files]):
            relative = os.path.relpath(os.path.join(folder, name), source)
            never = name in (".git", ".imagepatch")
            if not never and not rules.ignores(relative):
                yield relative
            elif name in folders and (never or not rules.has_exceptions):
                folders.remove(name)


def copy_overlay(source: str, copy: str) -> None:
    if not os.path.exists(source):
        raise UsageError(f"--overlay: there is no {source}")
    os.makedirs(os.path.dirname(copy) if os.path.isfile(source) else copy, exist_ok=True)
    if os.path.isfile(source):
        shutil.copy2(source, copy)
    for relative in _kept(source):
        old, new = os.path.join(source, relative), os.path.join(copy, relative)
        os.makedirs(os.path.dirname(new), exist_ok=True)
        if os.path.islink(old) or os.path.isfile(old):
            shutil.copy2(old, new, follow_symlinks=False)
        elif os.path.isdir(old):
            os.makedirs(new, exist_ok=True)
