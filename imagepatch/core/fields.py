"""How a dataclass declares its spec keys. Validation and the JSON Schema both derive from these."""

import dataclasses
import keyword
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from imagepatch.core.errors import choose_from

Count = int | Literal["all"]
_ANY_SCALAR = {"type": ["string", "number", "boolean"]}


class Invalid(ValueError):
    """A value that a spec can't have. The reader adds the file and line of `key`."""

    def __init__(self, message: str, hint: str = "", key: str = "") -> None:
        super().__init__(message)
        self.hint = hint
        self.key = key


class Kind(NamedTuple):
    """Gives a type to text. A `list` also takes one bare value; a `table` maps variable names to values.

    A `record` is a mapping with the keys of the dataclass that stands in the place of `convert`.
    An `attachment` is the name of a file, and its `convert` is a method of the `Attachments` of the spec.
    """

    convert: Callable[..., Any]
    schema: Mapping[str, Any]
    shape: Literal["one", "python", "list", "table", "record", "attachment"] = "one"

    def listed(self) -> "Kind":
        return self._replace(shape="list")


class Attachment(NamedTuple):
    """A file beside the spec, read when the spec is."""

    name: str
    data: bytes


class LargeAttachment(NamedTuple):
    """A file beside the spec, of which only the hash is kept in memory."""

    path: str
    sha256: str


def key(kind: Kind, doc: str, default: Any = dataclasses.MISSING) -> Any:
    """Declare a spec key. It is required unless it has a default."""
    return dataclasses.field(default=default, metadata={"kind": kind, "doc": doc})


def keys_of(cls: Any) -> Iterator[tuple[str, "dataclasses.Field[Any]"]]:
    """Spec keys and their fields. A trailing underscore lets a field be named `in` or `from`."""
    return ((field.name.rstrip("_"), field) for field in dataclasses.fields(cls) if "kind" in field.metadata)


def names_of(*classes: type) -> list[str]:
    """The spec keys of these classes."""
    return [name for cls in classes for name, _ in keys_of(cls)]


def matching(pattern: str, wanted: str) -> Kind:
    """Text that fits a regular expression. `wanted` says so in words."""

    def convert(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise Invalid(f"{text!r} is not {wanted}")
        return text

    return Kind(convert, {"type": "string", "pattern": f"^(?:{pattern})$"})


def record(cls: type) -> Kind:
    return Kind(cls, {}, "record")


def one_of(*choices: str) -> Kind:
    def convert(text: str) -> str:
        if text not in choices:
            raise Invalid(f"{text!r} is not allowed", choose_from(text, choices))
        return text

    return Kind(convert, {"enum": list(choices)})


def _words(text: str) -> str:
    if not text.strip():
        raise Invalid("is empty")
    return text.strip()


def _flag(text: str) -> bool:
    meanings = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
    if text.lower() not in meanings:
        raise Invalid(f"{text!r} is neither true nor false")
    return meanings[text.lower()]


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise Invalid(f"{text!r} is not a whole number")
    return int(text)


def _count(text: str) -> Count:
    if text == "all":
        return "all"
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise Invalid(f"{text!r} is not a count", "write a number from 1 up, or `all`")
    return int(text)


def _name(text: str) -> str:
    if not text.isidentifier() or keyword.iskeyword(text):
        raise Invalid(f"{text!r} is not a Python name")
    return text


def _dotted_name(text: str) -> str:
    if not all(part.isidentifier() for part in text.split(".")):
        raise Invalid(f"{text!r} is not a dotted name", "write it as Python does, such as `package.Class.method`")
    return text


def _module(text: str) -> str:
    if text.endswith(".py") or not re.fullmatch(r"[\w-]+(\.[\w-]+)*(\.\*\*)?", text):
        raise Invalid(f"{text!r} is not a module", "write `pkg.mod` or `pkg.**`; a path goes under `file`")
    return text


def _path(text: str) -> str:
    if not text or text.endswith("/") or ".." in text.split("/") or not text.isprintable():
        raise Invalid(f"{text!r} is not a file inside the target", "write a path without `..`")
    if "\\" in text:
        raise Invalid(f"{text} has a backslash", "separate folders with `/`")
    parts = [part for part in text.split("/") if part not in ("", ".")]
    if not parts:
        raise Invalid(f"{text!r} is not a file")
    start = "/" if text.startswith("/") else ""
    return start + "/".join(parts)


TEXT = Kind(str, _ANY_SCALAR)
WORDS = Kind(_words, _ANY_SCALAR)
FLAG = Kind(_flag, {"type": "boolean"})
WHOLE_NUMBER = Kind(_whole_number, {"type": "integer", "minimum": 0})
COUNT = Kind(_count, {"anyOf": [{"type": "integer", "minimum": 1}, {"const": "all"}]})
NAME = Kind(_name, {"type": "string"})
DOTTED_NAME = Kind(_dotted_name, {"type": "string"})
MODULES = Kind(_module, {"type": "string"}, "list")
PATHS = Kind(_path, {"type": "string"}, "list")
