"""Builds dataclasses from nodes, by the kinds that their fields declare."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from imagepatch.core.errors import choose_from
from imagepatch.core.fields import TEXT, Invalid, Kind, keys_of, names_of
from imagepatch.core.results import Origin
from imagepatch.spec.files import Attachments, SpecFiles
from imagepatch.spec.yaml_nodes import Items, Node, Scalar, Table, is_blank, spec_error

_Declared = TypeVar("_Declared")
_SHAPES = {Scalar: "text", Items: "a list", Table: "a mapping"}


def check_keys(table: Table, allowed: Iterable[str], what: str) -> None:
    """Refuse any other key. `what` is the table's name in a message."""
    allowed = list(allowed)
    unknown = [name for name in table.values if name not in allowed]
    if unknown:
        name = unknown[0]
        if is_blank(table.values[name]) and not name.isidentifier():
            hint = "inside { }, a comma ends the value: put the whole value in quotes"
        else:
            hint = choose_from(name, allowed)
        shown = f"`{name}`" if name.isascii() else repr(name)  # `repr` makes invisible characters visible
        raise spec_error(table.keys[name], f"{what} has no key {shown}", hint)


class Reader:
    """Reads one spec file. `folder` is where its attachments are; the path of each is added to `files`."""

    def __init__(self, params: Mapping[str, Node], folder: str, files: SpecFiles) -> None:
        self._params = params
        self._attachments = Attachments(folder, files)

    def resolve(self, node: Node) -> Node:
        """Put a param's value in the place of `{param: name}`."""
        if not (isinstance(node, Table) and list(node.values) == ["param"]):
            return node
        name = node.values["param"]
        if not isinstance(name, Scalar) or name.text not in self._params:
            text = name.text if isinstance(name, Scalar) else ""
            hint = choose_from(text, self._params) if self._params else "declare it under `params`"
            raise spec_error(node.origin, f"there is no param `{text}`", hint)
        return self._params[name.text]

    def filled(self, node: Node, *, is_python: bool = False) -> Node:
        """The text of `{template: ...}`, with params in the place of each `${name}`."""
        template = node.values["template"] if isinstance(node, Table) and list(node.values) == ["template"] else None
        if not isinstance(template, Scalar):
            return node
        from imagepatch.spec.template import fill_python, fill_text

        fill = fill_python if is_python else fill_text
        try:
            return template._replace(text=fill(template.text, self._text_of_param))
        except Invalid as error:
            raise spec_error(template.origin, str(error), error.hint) from None

    def params_in(self, node: Node) -> Iterator[tuple[str, str]]:
        """The name and the text for each use of a param, at any depth. A list has no text."""
        if isinstance(node, Items):
            for item in node.items:
                yield from self.params_in(item)
        elif isinstance(node, Table):
            for key, value in node.values.items():
                for name in _params_named(key, value):
                    yield name, getattr(self._params.get(name), "text", "")
                yield from self.params_in(value)

    def _text_of_param(self, name: str) -> str:
        if name not in self._params:
            hint = choose_from(name, self._params) if self._params else "declare it under `params`"
            raise Invalid(f"there is no param `{name}`", f"{hint}; for the text `${{` itself, write `$${{`")
        value = self._params[name]
        if isinstance(value, Items) and value.written:
            return value.written
        if not isinstance(value, Scalar):
            raise Invalid(f"the param `{name}` is {_SHAPES[type(value)]}, and a template takes text")
        return value.text

    def table(self, node: Node, what: str) -> Table:
        if is_blank(node):
            return Table({}, node.origin, {})
        if not isinstance(node, Table):
            hint = "write `key: value`, with a space after the colon"
            raise spec_error(node.origin, f"{what} must be a mapping, not {_SHAPES[type(node)]}", hint)
        return node

    def items(self, node: Node | None, what: str) -> list[Node]:
        if node is None or is_blank(node):
            return []
        if not isinstance(node, Items):
            raise spec_error(
                node.origin, f"{what} must be a list, not {_SHAPES[type(node)]}", "start each entry with `- `"
            )
        return node.items

    def named(self, node: Node, what: str, choices: Iterable[str]) -> tuple[str, Table, Origin]:
        """Read an entry of the form `name: {fields}`."""
        table = self.table(node, f"a {what}")
        choices = list(choices)
        names = list(table.values)
        name = names[0] if names else ""
        if name not in choices:
            raise spec_error(table.origin, f"there is no {what} `{name}`", choose_from(name, choices))
        if len(names) > 1:
            stray = names[1]
            hint = f"start each {what} with `- `" if stray in choices else f"indent it further than `{name}`"
            raise spec_error(table.keys[stray], f"`{stray}` stands beside `{name}`", hint)
        return name, self.table(table.values[name], f"`{name}`"), table.origin

    def build(self, cls: type[_Declared], table: Table, what: str, **given: Any) -> _Declared:
        """Keys that `cls` doesn't declare are left for the caller, who checks them."""
        for name, field in keys_of(cls):
            if name in table.values:
                given[field.name] = self._value(field.metadata["kind"], table.values[name], name)
            elif field.default is dataclasses.MISSING:
                raise spec_error(table.origin, f"{what} needs `{name}`", f"add `{name}`: {field.metadata['doc']}")
        if hasattr(cls, "block_keys"):
            given["block_keys"] = tuple(name for name, node in table.values.items() if self._is_block(node))
        _check_exactly_one(table, getattr(cls, "exactly_one_of", ()), what)
        try:
            return cls(**given)
        except Invalid as error:
            is_about_the_whole = not error.key or str(error).startswith(("needs", "takes"))
            subject = what if is_about_the_whole else f"`{error.key}`"
            raise spec_error(table.keys.get(error.key, table.origin), f"{subject} {error}", error.hint) from None

    def _is_block(self, node: Node) -> bool:
        node = self.filled(self.resolve(node))
        return isinstance(node, Scalar) and node.is_block

    def _value(self, kind: Kind, node: Node, name: str) -> Any:
        node = self.resolve(node)
        if kind.shape == "table":
            return self._variables(kind, node, name)
        if kind.shape == "record":
            return self._record(kind.convert, node, name)
        if kind.shape == "list":
            return self._list(kind, node, name)
        if kind.shape == "attachment":
            kind = kind._replace(convert=partial(kind.convert, self._attachments))
        if kind.shape == "python" and isinstance(node, Items) and node.written:
            node = Scalar(node.written, node.origin)  # `[1, 2]` is Python too
        return self._scalar(kind, node, name)

    def _record(self, cls: Any, node: Node, name: str) -> Any:
        table = self.table(node, f"`{name}`")
        check_keys(table, names_of(cls), f"`{name}`")
        return self.build(cls, table, f"`{name}`")

    def _variables(self, kind: Kind, node: Node, name: str) -> tuple[tuple[str, Any], ...]:
        table = self.table(node, f"`{name}`")
        for variable, origin in table.keys.items():
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", variable):
                raise spec_error(origin, f"{variable!r} is not a variable's name", "use letters, digits and `_`")
        return tuple((variable, self._scalar(kind, value, variable)) for variable, value in table.values.items())

    def _list(self, kind: Kind, node: Node, name: str) -> tuple[Any, ...]:
        """A single value stands for a list of one."""
        items = node.items if isinstance(node, Items) else [node]
        if not items:
            raise spec_error(node.origin, f"`{name}` is an empty list", "give it a value, or remove it")
        return tuple(self._scalar(kind, item, name) for item in items)

    def _scalar(self, kind: Kind, node: Node, name: str) -> Any:
        node = self.filled(self.resolve(node), is_python=kind.shape == "python")
        if not isinstance(node, Scalar):
            raise spec_error(
                node.origin, f"`{name}` takes text, not {_SHAPES[type(node)]}", "put the value in quotes or a `|` block"
            )
        if is_blank(node):
            raise spec_error(
                node.origin,
                f"`{name}` has no value",
                'give it one; write "" for empty text, and quote text that starts with `#`',
            )
        if node.folded and (kind.shape == "python" or kind is TEXT):
            _refuse_swallowed_code(node, name)
        try:
            node.text.encode()  # only to see that it can be written
            return kind.convert(node.text)
        except UnicodeEncodeError:
            raise spec_error(
                node.origin, f"`{name}` holds half of a surrogate pair", "write the character itself"
            ) from None
        except Invalid as error:
            raise spec_error(node.origin, f"`{name}`: {error}", error.hint) from None


def _refuse_swallowed_code(node: Scalar, name: str) -> None:
    from imagepatch.spec.folded_comments import swallowed_line

    if line := swallowed_line(node):
        message = f"`{name}`: YAML joins these lines, so `{line}` becomes part of the comment above it"
        raise spec_error(node.origin, message, "write it as a `|` block, which keeps its line breaks")


def _check_exactly_one(table: Table, choices: tuple[str, ...], what: str) -> None:
    present = [name for name in choices if name in table.values]
    if choices and len(present) != 1:
        listed = ", ".join(f"`{name}`" for name in choices)
        raise spec_error(table.origin, f"{what} needs exactly one of {listed}")


def _params_named(key: str, value: Node) -> list[str]:
    if key not in ("param", "template") or not isinstance(value, Scalar):
        return []
    from imagepatch.spec.template import names_in

    return [value.text] if key == "param" else names_in(value.text)
