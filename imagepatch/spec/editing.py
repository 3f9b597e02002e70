"""Edits to the text of a spec that change only their own span, so comments, order and layout stay."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from imagepatch.code.syntax.text import Edit, Source
from imagepatch.spec.dump import as_inline_yaml, as_yaml
from imagepatch.spec.yaml_nodes import LOADER

_COMMENT = re.compile(r"#[^\r\n]*")


class NotEditable(Exception):
    """Says why a person has to make the edit."""


@dataclass(eq=False)
class Span:
    """A node, and where it is written. A table's children are its keys and values by turns."""

    event: Any
    start: int
    end: int
    children: list["Span"] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, yaml.SequenceStartEvent)

    @property
    def is_table(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def text(self) -> str | None:
        """That of a scalar."""
        return self.event.value if isinstance(self.event, yaml.ScalarEvent) else None

    @property
    def entries(self) -> list[list["Span"]]:
        size = 2 if self.is_table else 1
        return [self.children[start : start + size] for start in range(0, len(self.children), size)]

    def entry(self, key: str) -> list["Span"] | None:
        """A table's key with its value."""
        return next((entry for entry in self.entries if self.is_table and entry[0].text == key), None)

    def get(self, key: str) -> "Span | None":
        entry = self.entry(key)
        return entry[1] if entry else None

    @property
    def uses_params(self) -> bool:
        return bool(self.get("param") or self.get("template")) or any(child.uses_params for child in self.children)


class SpecText:
    """Each edit returns the new text. Spans come from `top`."""

    def __init__(self, text: str) -> None:
        self.whole, self._source = text, Source(text)
        events = yaml.parse(text, Loader=LOADER)
        try:
            documents = [self._read(event, events) for event in events if isinstance(event, yaml.NodeEvent)]
        except yaml.YAMLError:
            raise NotEditable("the edit would leave it no valid YAML") from None
        self.top = next(document for document in documents if document.is_table)

    def _read(self, event: Any, events: Iterator[Any]) -> Span:
        start, end = event.start_mark.index, event.end_mark.index
        if not isinstance(event, yaml.CollectionStartEvent):
            return Span(event, start, start + len(self.whole[start:end].rstrip()))
        children = []
        for following in events:
            end = following.end_mark.index
            if isinstance(following, yaml.CollectionEndEvent):
                break
            children.append(self._read(following, events))
        # A block ends where the next thing starts, past any comments, which are not its own.
        return Span(event, start, end if event.flow_style else children[-1].end, children)

    def written(self, span: Span) -> str:
        return self.whole[span.start : span.end]

    def replace(self, span: Span, text: str) -> str:
        _refuse_indirect(span)
        return self._edited(Edit(span.start, span.end, text))

    def set(self, table: Span, key: str, text: str) -> str:
        if value := table.get(key):
            return self.replace(value, _quoted_like(value, text))
        _refuse_alias(table)
        model = table.children[0]
        return self._append(table, f"{_quoted_like(model, key)}: {_quoted_like(model, text)}")

    def add(self, value: Span, text: str) -> str:
        """A single value becomes a list."""
        if text in [each.text for each in (value, *value.children)]:
            return self.whole
        if value.is_list:
            return self._append(value, _quoted_like(value.children[-1], text))
        is_quoted = value.text is not None and value.event.style in ("'", '"')
        old = self.written(value) if is_quoted else as_inline_yaml(value.text)
        return self.replace(value, f"[{old}, {_quoted_like(value, text)}]")

    def remove(self, collection: Span, entry: Sequence[Span]) -> str:
        _refuse_alias(collection)
        entries = collection.entries
        index = entries.index(list(entry))
        start, end = self._start_of(collection, entry), entry[-1].end
        if collection.event.flow_style and index:
            return self._edited(Edit(entries[index - 1][-1].end, end, ""))
        if collection.event.flow_style:
            return self._edited(Edit(start, entries[1][0].start if entries[1:] else collection.end - 1, ""))
        removal = Edit(self._source.line_start(start), self._source.next_line(end), "")
        if len(entries) > 1:
            return self._edited(self._with_spare_blank_lines(removal, is_last=index == len(entries) - 1))
        colon = self._colon_before(collection)
        return self._edited(Edit(colon, colon, " []"), removal)

    def replace_item(self, items: Span, item: Span, values: Sequence[object]) -> str:
        if items.event.flow_style:
            return self._edited(Edit(item.start, item.end, ", ".join(map(as_inline_yaml, values))))
        start = self._start_of(items, [item])
        end, indent = self._source.line_end(item.end), self._indent(start)
        comments = "".join(f"{comment}\n{indent}" for comment in self._comments(item, start, end))
        return self._edited(Edit(start, end, comments + _block(values, indent).lstrip()))

    def _comments(self, span: Span, start: int, end: int) -> Iterator[str]:
        """Those between two offsets that hold the span."""
        for child in span.children:
            yield from self._comments(child, start, child.end)
            start = child.end
        if not span.children:
            yield from _COMMENT.findall(self.whole, start, span.start)
            start = span.end
        yield from _COMMENT.findall(self.whole, start, end)

    def item_of(self, key: str, index: int) -> Span:
        """Of a top-level list."""
        items = self.top.get(key)
        if not items or not items.is_list or not items.children[index].is_table:
            raise NotEditable(f"its `{key}` comes through a YAML alias")
        return items.children[index]

    def with_item(self, table: Span, key: str, value: object) -> str:
        """One more at the end of a list, which may be empty or missing."""
        items = table.get(key)
        if not items or not items.children:
            return self.with_items(table, key, [value])
        if items.event.flow_style:
            return self._append(items, self._in_line(value))
        last = items.children[-1]
        end = self._source.line_end(last.end)
        indent = self._indent(self._start_of(items, [last]))
        return self._edited(Edit(end, end, f"\n{_block([value], indent)}"))

    def with_items(self, table: Span, key: str, values: Sequence[object]) -> str:
        """In the place of all that the list has."""
        entry = table.entry(key)
        if table.event.flow_style:
            listed = self._in_line(list(values))
            if not entry:
                return self._append(table, f"{_quoted_like(table.children[0], key)}: {listed}")
            return self._edited(Edit(entry[1].start, entry[1].end, listed))
        indent = self._indent(table.children[0].start) + "  "
        if not entry:
            return self._append(table, f"{key}:\n{_block(values, indent)}")
        name, old = entry
        _refuse_alias(old)
        colon = self.whole.index(":", name.end) + 1
        end = max(old.end, colon)
        is_block = old.is_list and not old.event.flow_style
        comment = "" if is_block else self.whole[end : self._source.line_end(end)]
        return self._edited(Edit(colon, self._source.line_end(end), f"{comment}\n{_block(values, indent)}"))

    def _in_line(self, value: object) -> str:
        """So a spec that is JSON stays JSON."""
        is_json = self.top.children[0].event.style == '"'
        return json.dumps(value, ensure_ascii=False) if is_json else as_inline_yaml(value)

    def _append(self, collection: Span, text: str) -> str:
        last = collection.entries[-1]
        if collection.event.flow_style:
            return self._edited(Edit(last[-1].end, last[-1].end, f", {text}"))
        start, end = self._start_of(collection, last), self._source.line_end(last[-1].end)
        dash = "- " if collection.is_list else ""
        return self._edited(Edit(end, end, f"\n{self._indent(start)}{dash}{text}"))

    def _start_of(self, collection: Span, entry: Sequence[Span]) -> int:
        """With the dash of a list's item, which may stand on a line above."""
        if collection.is_table or collection.event.flow_style:
            return entry[0].start
        dashes = re.finditer(r"^[ \t]*(-)(?=\s)", self.whole[: entry[0].start], re.MULTILINE)
        return max(dash.start(1) for dash in dashes)

    def _indent(self, offset: int) -> str:
        return " " * (offset - self._source.line_start(offset))

    def _with_spare_blank_lines(self, removal: Edit, *, is_last: bool) -> Edit:
        """Of the gaps above and below an entry, one goes with it."""
        text = self.whole
        if is_last:
            above = text[: removal.start].rstrip()
            return removal._replace(start=self._source.next_line(len(above)))
        blank_lines = re.compile(r"(?:[ \t]*\r?\n)*").match(text, removal.end)
        return removal._replace(end=blank_lines.end() if blank_lines else removal.end)

    def _colon_before(self, value: Span) -> int:
        """The offset after the colon of a top-level key."""
        for key, other in self.top.entries:
            if other is value:
                return self.whole.index(":", key.end) + 1
        raise NotEditable("it would leave a list empty")

    def _edited(self, *edits: Edit) -> str:
        return self._source.edited(edits).text


def _block(values: Sequence[object], indent: str) -> str:
    lines = as_yaml(list(values)).removesuffix("...\n").removesuffix("\n").split("\n")
    return "\n".join(indent + line if line else "" for line in lines)


def _quoted_like(model: Span, text: str) -> str:
    """So a spec that is JSON stays JSON."""
    if model.text is not None and model.event.style == '"':
        return json.dumps(text, ensure_ascii=False)
    return as_inline_yaml(text)


def _refuse_alias(span: Span) -> None:
    if isinstance(span.event, yaml.AliasEvent):
        raise NotEditable(f"it is written as the alias *{span.event.anchor}")


def _refuse_indirect(span: Span) -> None:
    _refuse_alias(span)
    if span.uses_params:
        raise NotEditable("its value comes from a param")
