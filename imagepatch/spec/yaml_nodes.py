"""YAML as plain nodes that know their line. Scalars stay text: their field gives them a type."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Origin
from imagepatch.core.text import decode

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # the fast one is there only if PyYAML has libyaml
_HARMLESS_TAGS = ("tag:yaml.org,2002:str", "tag:yaml.org,2002:int", "tag:yaml.org,2002:bool")
_NOT_PRINTABLE = r"[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"  # as YAML defines it
_CHARACTERS_PER_VALUE = 100  # against the limit on a spec's size, a long text counts as many values


class Scalar(NamedTuple):
    text: str
    origin: Origin
    plain: bool = False  # written without quotes
    folded: str = ""  # as it is written, if YAML has joined some of its lines
    is_block: bool = False  # written with `|` or `>`, so its last line break is YAML's


class Items(NamedTuple):
    items: list["Node"]
    origin: Origin
    written: str = ""  # if in brackets


class Table(NamedTuple):
    values: dict[str, "Node"]
    origin: Origin
    keys: dict[str, Origin]  # where each key is written


Node = Scalar | Items | Table


def spec_error(origin: Origin, message: str, hint: str = "") -> UsageError:
    return UsageError(f"{origin}: {message}", hint)


def is_blank(node: Node) -> bool:
    return isinstance(node, Scalar) and node.plain and not node.text


def spec_text(data: bytes, file: str) -> str:
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        readable = error.object[: error.start].decode(error.encoding)
        message = f"the byte {error.object[error.start]:#x} is not {error.encoding.upper()}"
        raise spec_error(Origin(file, readable.count("\n") + 1), message, "save the file as UTF-8") from None


def compose(text: str, file: str) -> Node:
    """The one document of a spec. Bad YAML is a UsageError that names the line."""
    try:
        return _Composer(text, file).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, file) from None
    except yaml.YAMLError:  # the only kind that has no line
        raise _character_error(text, file) from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, file: str) -> UsageError:
    mark = error.problem_mark or error.context_mark
    number = mark.line + 1 if mark else 1
    problem = " ".join(part for part in (error.context, error.problem) if part)
    return spec_error(Origin(file, number), f"not valid YAML: {problem}", _syntax_hint(text, number))


def _character_error(text: str, file: str) -> UsageError:
    number = 1
    found = "a character"
    if character := re.search(_NOT_PRINTABLE, text):
        number = text.count("\n", 0, character.start()) + 1
        found = f"the character {character.group()!r}"
    return spec_error(Origin(file, number), f"YAML does not allow {found}", "remove it, and save the file as UTF-8")


def _syntax_hint(text: str, number: int) -> str:
    nearby = "\n".join(text.splitlines()[max(number - 2, 0) : number])  # this line and the one above
    if re.search(r"^ *\t", nearby, re.MULTILINE):
        return "indent with spaces; YAML allows no tabs there"
    if "\xa0" in nearby:
        return "the line holds a no-break space, as text copied from a web page may; type a plain one"
    return "check the indentation; text that holds `: `, `#`, `,` or brackets needs quotes or a `|` block"


class _Composer:
    """Builds nodes from parser events. PyYAML's own composer has no limits and keeps the last of repeated keys."""

    def __init__(self, text: str, file: str) -> None:
        self._text = text
        self._file = file
        self._events: Iterator[Any] = yaml.parse(text, Loader=LOADER)
        self._anchors: dict[str, tuple[Node, int]] = {}  # each with its size
        self._size = 0  # how many values there are so far, with aliases expanded

    def document(self) -> Node:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                document = self._node(next(self._events), depth=0)
                if not is_blank(document):
                    documents.append(document)
        if len(documents) > 1:
            raise spec_error(
                documents[1].origin, "a second YAML document", "remove the `---` above, or move it to a file of its own"
            )
        if not documents:
            raise spec_error(Origin(self._file, 1), "the spec is empty", "`imagepatch init` writes one to start from")
        return documents[0]

    def _node(self, event: Any, depth: int) -> Node:
        origin = Origin(self._file, event.start_mark.line + 1)
        if depth > limits.SPEC_NESTING:
            raise spec_error(origin, f"nested more than {limits.SPEC_NESTING} deep, which is the limit")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor, origin)
        if event.tag and event.tag not in _HARMLESS_TAGS:
            raise spec_error(origin, f"the YAML tag {event.tag} means nothing here", "quote text that starts with `!`")
        size_before = self._size
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            self._grow(1 + len(event.value) // _CHARACTERS_PER_VALUE, origin)
            is_block = event.style in ("|", ">")
            node = Scalar(event.value, origin, plain=not event.style, folded=self._folded(event), is_block=is_block)
        else:
            self._grow(1, origin)
            node = self._collection(event, origin, depth)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before
        return node

    def _folded(self, scalar: Any) -> str:
        if scalar.style == "|" or scalar.start_mark.line == scalar.end_mark.line:
            return ""
        return self._text[scalar.start_mark.index : scalar.end_mark.index]

    def _alias(self, anchor: str | None, origin: Origin) -> Node:
        if anchor not in self._anchors:
            raise spec_error(origin, f"*{anchor} names no earlier anchor", "quote text that starts with `*`")
        node, size = self._anchors[anchor]
        self._grow(size, origin)
        return node

    def _grow(self, size: int, origin: Origin) -> None:
        self._size += size
        if self._size > limits.SPEC_VALUES:
            raise spec_error(
                origin, f"more than {limits.SPEC_VALUES:,} values once aliases are expanded, which is the limit"
            )

    def _collection(self, start: Any, origin: Origin, depth: int) -> Items | Table:
        children = []
        event = next(self._events)
        while not isinstance(event, yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
            event = next(self._events)
        if not isinstance(start, yaml.SequenceStartEvent):
            return _table(children, origin)
        if start.flow_style:
            return Items(children, origin, written=self._bracketed_text(start, event))
        return Items(children, origin)

    def _bracketed_text(self, start: Any, end: Any) -> str:
        opening = start.end_mark.index - len("[")  # the event itself begins at an anchor or a tag, if there is one
        return self._text[opening : end.end_mark.index]


def _table(children: list[Node], origin: Origin) -> Table:
    """`children` are keys and values by turns."""
    table = Table(values={}, origin=origin, keys={})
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
            table.values[name.text] = value
            table.keys[name.text] = name.origin
    for other in merged:
        _merge(other, into=table)
    return table


def _merge(other: Node, into: Table) -> None:
    """YAML's `<<`: add the keys that the table doesn't have yet."""
    if not isinstance(other, Table):
        raise spec_error(other.origin, "`<<` takes a mapping")
    for key, value in other.values.items():
        if key not in into.values:
            into.values[key] = value
            into.keys[key] = other.keys[key]
