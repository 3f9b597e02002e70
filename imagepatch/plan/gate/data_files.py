"""Checks that a file which is not Python can still be read."""

import json
import posixpath
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from imagepatch.code.syntax.text import brief
from imagepatch.core.text import decode
from imagepatch.core.trees.file import LINK, FileChange
from imagepatch.plan.gate.finding import Finding

_Repeats = Counter[str]  # keys that stand twice in one mapping, where the later wins


def _read_json(text: str) -> _Repeats:
    repeats: _Repeats = Counter()
    json.loads(text, object_pairs_hook=lambda pairs: repeats.update(_repeated([key for key, _ in pairs])))
    return repeats


def _read_toml(text: str) -> _Repeats:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    tomllib.loads(text)
    return Counter()


def _read_yaml(text: str) -> _Repeats:
    """Nothing is constructed, so the file may have any tags."""
    repeats: _Repeats = Counter()
    todo: list[Any] = list(yaml.compose_all(text, yaml.BaseLoader))
    seen = set()  # aliases may lead to one node many times
    while todo:
        node = todo.pop()
        if isinstance(node, yaml.CollectionNode) and id(node) not in seen:
            seen.add(id(node))
            if isinstance(node, yaml.MappingNode):
                repeats.update(_repeated([str(key.value) for key, _ in node.value if key.value != "<<"]))
                todo += [value for _, value in node.value]
            else:
                todo += node.value
    return repeats


def _repeated(keys: list[str]) -> list[str]:
    return [key for key, count in Counter(keys).items() if count > 1]


_READERS: dict[str, tuple[str, Callable[[str], _Repeats]]] = {
    ".json": ("JSON", _read_json),
    ".ipynb": ("JSON", _read_json),
    ".toml": ("TOML", _read_toml),
    ".yaml": ("YAML", _read_yaml),
    ".yml": ("YAML", _read_yaml),
}
_UNREADABLE = (ValueError, yaml.YAMLError, RecursionError)


def broken_data(change: FileChange) -> Iterator[Finding]:
    if change.before.is_large or change.after.is_large:
        return
    before, after = change.before.data, change.after.data
    if before is None or after is None or LINK in (change.before.mode, change.after.mode):
        return
    if _mixes_encodings(before, after):
        fix = "save the new text in the file's own encoding"
        yield Finding("broken-file", change.path, None, "a file in one encoding", "new text in another", fix)
    elif reader := _READERS.get(posixpath.splitext(change.path)[1].lower()):
        yield from _parse_errors(change.path, before, after, *reader)


def _parse_errors(
    path: str, before: bytes, after: bytes, kind: str, read: Callable[[str], _Repeats]
) -> Iterator[Finding]:
    try:
        old_repeats = read(decode(before))
    except _UNREADABLE:  # it may be a template
        return
    try:
        new_repeats = read(decode(after))
    except _UNREADABLE as error:
        line = getattr(error, "lineno", None)
        yield Finding("broken-file", path, line, f"{kind} that parses", brief(str(error), 200), "correct the new text")
        return
    for key in new_repeats - old_repeats:
        yield Finding("overwritten", path, None, f"one value for {key}", "two", "change the value that is there")


def _mixes_encodings(before: bytes, after: bytes) -> bool:
    added = b"".join(set(after.splitlines(keepends=True)) - set(before.splitlines(keepends=True)))
    is_text = b"\0" not in before
    return is_text and not added.isascii() and not before.isascii() and _is_utf8(added) != _is_utf8(before)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
