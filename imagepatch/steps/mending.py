"""Edits to a step's own keys that might cure its drift."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.core.fields import keys_of
from imagepatch.source.pattern import Pattern


def field_mends(step: Any, drift: Drift) -> Iterator[tuple[Any, str]]:
    """Each edited step, with the words for its edit. Raises Invalid or PatternError if a guess is no valid value."""
    guess = str(drift.sites) if drift.key == "count" else drift.guess
    if drift.renamed:
        yield _with_new_name(step, *drift.renamed)
    elif guess and drift.key in dict(keys_of(step)):
        yield _with_value(step, drift.key, guess)


def _with_new_name(step: Any, old: str, new: str) -> tuple[Any, str]:
    patterns = {}
    for _, field in keys_of(step):
        value = getattr(step, field.name)
        if isinstance(value, Pattern):
            patterns[field.name] = Pattern(re.sub(rf"(?<![\w$]){old}\b", new, value.written))
    return dataclasses.replace(step, **patterns), f"write {new} for {old} in the step"


def _with_value(step: Any, key: str, text: str) -> tuple[Any, str]:
    field = dict(keys_of(step))[key]
    kind = field.metadata["kind"]
    value = kind.convert(text)
    if kind.shape == "list":
        values = (*getattr(step, field.name), value)
        return dataclasses.replace(step, **{field.name: values}), f"add {text} to `{key}`"
    return dataclasses.replace(step, **{field.name: value}), f"set `{key}: {text}`"
