"""YAML as plain nodes that know their line. Scalars stay text: their field gives them a type."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Origin
from imagepatch.core.text import decode

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Scalar(NamedTuple):
    text: str
    origin: Origin
    plain: bool = False  # written without quotes


class Items(NamedTuple):
    items: list["Node"]
    origin: Origin
    written: str = ""  # if in brackets


class Table(NamedTuple):
    values: dict[str, "Node"]
    origin: Origin
    keys: dict[str, Origin]


Node = Scalar | Items | Table


def spec_error(origin: Origin, message: str, hint: str = "") -> UsageError:
    return UsageError(f"{origin}: {message}", hint)


def is_blank(node: Node) -> bool:
    return isinstance(node, Scalar) and node.plain and not node.text


def spec_text(data: bytes, file: str) -> str:
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        origin = Origin(file, data.count(b"\n", 0, error.start) + 1)
        raise spec_error(origin, f"the byte {data[error.start]:#x} is not UTF-8", "save the file as UTF-8") from None


def compose(text: str, file: str) -> Node:
    try:
        return _Composer(text, file).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        number = mark.line + 1 if mark else 1
        problem = " ".join(filter(None, [error.context, error.problem]))
        raise spec_error(Origin(file, number), f"not valid YAML: {problem}", _syntax_hint(text, number)) from None
    except yaml.YAMLError:
        control = re.search(r"[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        origin = Origin(file, text.count("\n", 0, control.start() if control else 0) + 1)
        found = f"the character {control.group()!r}" if control else "a character"
        raise spec_error(origin, f"YAML does not allow {found}", "remove it, and save the file as UTF-8") from None


def _syntax_hint(text: str, number: int) -> str:
    nearby = "\n".join(text.splitlines()[max(number - 2, 0) : number])
    if re.search(r"^ *\t", nearby, re.MULTILINE):
        return "indent with spaces; YAML allows no tabs there"
    if "\xa0" in nearby:
        return "the line holds a no-break space, as text copied from a web page may; type a plain one"
    return "check the indentation; text that holds `: `, `#`, `,` or brackets needs quotes or a `|` block"


class _Composer:
    """Builds nodes from parser events. PyYAML's own composer has no limits and keeps the last of repeated keys."""

    def __init__(self, text: str, file: str) -> None:
        self._text, self._file = text, file
        self._events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._size = 0

    def document(self) -> Node:
        documents = [
            self._node(next(self._events), 0) for event in self._events if isinstance(event, yaml.DocumentStartEvent)
        ]
        documents = [document for document in documents if not is_blank(document)]
        if len(documents) > 1:
            raise spec_error(
                documents[1].origin, "a second YAML document", "remove the `---` above, or move it to a file of its own"
            )
        if not documents:
            raise spec_error(Origin(self._file, 1), "the spec is empty", "`imagepatch init` writes one to start from")
        return documents[0]

    def _node(self, event: Any, depth: int) -> Node:
        origin, size_before = Origin(self._file, event.start_mark.line + 1), self._size
        if depth > limits.SPEC_NESTING:
            raise spec_error(origin, f"nested more than {limits.SPEC_NESTING} deep, which is the limit")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise spec_error(origin, f"*{event.anchor} names no earlier anchor", "quote text that starts with `*`")
            node, size = self._anchors[event.anchor]
            self._grow(size, origin)
            return node
        if event.tag and event.tag not in ("tag:yaml.org,2002:str", "tag:yaml.org,2002:int", "tag:yaml.org,2002:bool"):
            raise spec_error(origin, f"the YAML tag {event.tag} means nothing here", "quote text that starts with `!`")
        if isinstance(event, yaml.ScalarEvent):
            self._grow(1 + len(event.value) // 100, origin)
            node = Scalar(event.value, origin, plain=not event.style)
        else:
            self._grow(1, origin)
            node = self._collection(event, origin, depth)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before
        return node

    def _grow(self, size: int, origin: Origin) -> None:
        self._size += size
        if self._size > limits.SPEC_VALUES:
            raise spec_error(
                origin, f"more than {limits.SPEC_VALUES:,} values once aliases are expanded, which is the limit"
            )

    def _collection(self, start: Any, origin: Origin, depth: int) -> Items | Table:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        if isinstance(start, yaml.SequenceStartEvent):
            written = self._text[start.end_mark.index - 1 : event.end_mark.index] if start.flow_style else ""  # type: ignore[union-attr]
            return Items(children, origin, written)
        table = Table({}, origin, {})
        merged: list[Node] = []
        for name, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(name, Scalar):
                raise spec_error(name.origin, "a key must be plain text", "quote text that starts with `{` or `[`")
            if name.text == "<<" and name.plain:
                merged += value.items if isinstance(value, Items) else [value]
            elif name.text in table.values:
                raise spec_error(
                    name.origin,
                    f"`{name.text}` is repeated; the first is on line {table.keys[name.text].line}",
                    "keep one; each step and each patch starts with its own `-`",
                )
            else:
                table.values[name.text], table.keys[name.text] = value, name.origin
        for other in merged:
            if not isinstance(other, Table):
                raise spec_error(other.origin, "`<<` takes a mapping")
            for key in other.values.keys() - table.values.keys():
                table.values[key], table.keys[key] = other.values[key], other.keys[key]
        return table
