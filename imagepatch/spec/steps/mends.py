"""Edits to a step's own keys that might cure its drift."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from imagepatch.code.match.pattern import Pattern
from imagepatch.core.drift import Drift
from imagepatch.core.fields import keys_of


class KeyEdit(NamedTuple):
    """An edit to a step as its spec has it.

    `add` adds `text` to a list. `rename` writes it for the name `old` in the value. `become` makes it the step's kind.
    """

    how: Literal["set", "add", "rename", "remove", "become"]
    key: str
    text: str = ""
    old: str = ""


class Mend(NamedTuple):
    """A step that might apply where the spec's own has drifted."""

    step: Any
    edits: tuple[KeyEdit, ...]
    words: str  # the same, for a person
    news: str = ""  # what it shows about the code
    module: str = ""  # the module to patch, if that changes too
    is_certain: bool = False  # it rests on no likeness


def field_mends(step: Any, drift: Drift) -> Iterator[Mend]:
    """Raises Invalid or PatternError if a guess is no valid value."""
    guess = str(drift.sites) if drift.key == "count" else drift.guess
    if drift.renamed:
        yield with_new_name(step, *drift.renamed)
    elif guess and drift.key in dict(keys_of(step)):
        yield with_value(step, drift.key, guess)


def with_new_name(step: Any, old: str, new: str) -> Mend:
    """A list gains the new spelling beside the old. The mend has no edits if the step doesn't use the name."""
    edits: list[KeyEdit] = []
    words: dict[str, None] = {}
    for key, field in keys_of(step):
        value = getattr(step, field.name)
        if isinstance(value, tuple):
            spellings = [_written(item) for item in value]
            for text in [renamed(text, old, new) for text in spellings if renamed(text, old, new) not in spellings]:
                step, added, said, *_ = with_value(step, key, text)
                edits += added
                words[said] = None
        elif (isinstance(value, Pattern) or key == "name") and renamed(_written(value), old, new) != _written(value):
            step = with_value(step, key, renamed(_written(value), old, new)).step
            edits.append(KeyEdit("rename", key, new, old))
            words[f"write {new} for {old} in the step"] = None
    return Mend(step, tuple(edits), ", and ".join(words))


def _written(value: object) -> str:
    """A pattern, or a name."""
    return value.written if isinstance(value, Pattern) else str(value)


def renamed(code: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w$]){old}\b", new, code)


def with_value(step: Any, key: str, text: str) -> Mend:
    field = dict(keys_of(step))[key]
    kind = field.metadata["kind"]
    value = kind.convert(text)
    if kind.shape == "list":
        values = (*getattr(step, field.name), value)
        mended = dataclasses.replace(step, **{field.name: values})
        return Mend(mended, (KeyEdit("add", key, text),), f"add {text} to `{key}`")
    mended = dataclasses.replace(step, **{field.name: value})
    return Mend(mended, (KeyEdit("set", key, text),), f"set `{key}: {text}`")
