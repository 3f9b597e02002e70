"""Python code with `$NAME` and `$$$NAME` metavariables, as a spec writes it."""

import ast
import copy
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cached_property

from imagepatch.code.match.metavariables import (
    ANONYMOUS,
    METAVARIABLE,
    PLACEHOLDER,
    metavariable_name,
    name_metavariables,
    parameters_name,
    run_name,
)
from imagepatch.code.syntax.extra_nodes import Family, clauses_of, entries_of
from imagepatch.code.syntax.text import INERT, NEWLINE, Source, brief, parse

# What undoing a step puts where it can't know the earlier code. It matches any expression.
UNKNOWN = "_imagepatch_unknown"
_CLAUSE_START = re.compile(r"(?:[ \t]*(?:#.*)?\n)*(?P<keyword>elif|else|except|case)\b")
_FAMILIES: dict[str, Family] = {"elif": "elif", "else": "elif", "except": "except", "case": "case"}
_SCAFFOLDS = {"elif": "if _: pass", "except": "try: pass", "case": "match _:"}  # each is one line
_IDENTIFIER_FIELDS = ("id", "attr", "arg", "name")
_RUN_FIELDS = ("elts", "body", "orelse", "finalbody")
_BETWEEN_NAMES = r"(?:[\s\\)]|#[^\r\n]*[\r\n])*"
_MAX_RUNS_IN_A_LIST = 4  # each one multiplies the ways to match


class PatternError(ValueError):
    """Its text goes on from the name of the key: "holds no code"."""


class Pattern:
    """Parsed once. `body` holds its statements, or its clauses if it has a `family`.

    `expression` is set if it is just one expression.
    """

    def __init__(self, written: str) -> None:
        written = NEWLINE.sub("\n", written).strip("\n").rstrip()
        self.written = textwrap.dedent(written) if written[:1].isspace() else written
        self.code = name_metavariables(self.written)
        self.family: Family | None = None
        try:
            self.body = self._parsed()
        except SyntaxError as error:
            cause = "{}, for Python {}.{}".format(error.msg, *sys.version_info)
            raise PatternError(f"is not valid Python ({cause}): {brief(self.written)}") from None
        if not self.body:
            raise PatternError("holds no code")
        self.expression = _lone_expression(self.body)
        self.metavariables = {name: size for size, name in METAVARIABLE.findall(self.code)}
        self._check_metavariables()

    def _parsed(self) -> list[ast.stmt]:
        try:
            return parse(self.code).body
        except SyntaxError:
            self.family = _family(self.code)  # `case` is a name too, so the plain reading comes first
            if not self.family:
                raise
        self.code = _with_scaffold(self.code, self.family)
        statement, *others = parse(self.code).body
        has_other_parts = self.family == "except" and (statement.orelse or statement.finalbody)  # type: ignore[attr-defined]
        if others or has_other_parts:
            raise PatternError(f"starts with a clause, so it can hold only clauses of that kind: {self}")
        clauses = clauses_of(Source(self.code), statement)
        return clauses[1:] if self.family == "elif" else clauses

    @cached_property
    def as_clauses(self) -> "Pattern | None":
        """Itself if it holds clauses. An `if` statement can be read as its branches."""
        if self.family:
            return self
        if len(self.body) != 1 or not isinstance(self.body[0], ast.If):
            return None
        branches = copy.copy(self)
        branches.family, branches.body = "elif", clauses_of(Source(self.code), self.body[0])
        return branches

    def nodes(self) -> Iterator[ast.AST]:
        return ast.walk(ast.Module(self.body, []))

    def _check_metavariables(self) -> None:
        for size, name in METAVARIABLE.findall(self.code):
            if self.metavariables[name] != size and name != ANONYMOUS:
                raise PatternError(f"uses both ${name} and $$${name}")
        placed = 0
        for node in self.nodes():
            for items in item_lists(node):
                runs = sum(run_name(item) is not None for item in items)
                if runs > _MAX_RUNS_IN_A_LIST:
                    raise PatternError(f"has more than {_MAX_RUNS_IN_A_LIST} `$$$` captures side by side")
                placed += runs
            if parameters_name(node):
                placed += 1
            if isinstance(node, ast.alias) and run_name(node) not in (None, ANONYMOUS):
                raise PatternError("can't capture imported names: write `$$$_`")
        if placed != self.code.count(f"{PLACEHOLDER}run_"):
            raise PatternError("has a `$$$` capture that is not among arguments, elements, entries or statements")

    @cached_property
    def words(self) -> list[str]:
        """Names that any match must spell out, longest first."""
        found = set()
        for node in self.nodes():
            for field in _IDENTIFIER_FIELDS:
                identifier = getattr(node, field, None)
                if isinstance(identifier, str) and not METAVARIABLE.match(identifier):
                    found.update(identifier.split("."))
        ascii_words = [word for word in found if word.isascii()]  # others can be spelt in several ways
        return sorted(ascii_words, key=lambda word: (-len(word), word))

    def may_be_in(self, data: bytes) -> bool:
        if UNKNOWN.encode() in data:
            return True
        return all(word.encode() in data for word in self.words) and all(each.search(data) for each in self._attributes)

    @cached_property
    def _attributes(self) -> list[re.Pattern[bytes]]:
        """Most modules of a large package have both words of `torch.load`, and few have them side by side."""
        found = set()
        for node in self.nodes():
            if isinstance(node, ast.Attribute) and node.attr in self.words:
                owner = getattr(node.value, "id", None) or getattr(node.value, "attr", None)
                start = f"{owner}{_BETWEEN_NAMES}" if owner in self.words else ""
                found.add(rf"{start}\.{_BETWEEN_NAMES}{node.attr}\b")
        return [re.compile(each.encode()) for each in sorted(found)]

    @property
    def matches_anything(self) -> bool:
        return all(metavariable_name(statement) or run_name(statement) for statement in self.body)

    def __str__(self) -> str:
        return brief(self.written)

    def __repr__(self) -> str:
        return repr(self.written)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self.written == other.written

    def __hash__(self) -> int:
        return hash(self.written)


def _lone_expression(body: list[ast.stmt]) -> ast.expr | None:
    first, *rest = body
    if rest or not isinstance(first, ast.Expr) or run_name(first):
        return None
    return first.value


def _family(code: str) -> Family | None:
    """That of the clause that the code starts with, if it does."""
    keyword = _CLAUSE_START.match(code)
    if not keyword:
        return None
    return _FAMILIES[keyword["keyword"]]


def _with_scaffold(code: str, family: Family) -> str:
    """Clauses don't parse by themselves."""
    if family == "case":
        code = re.sub(rf"{INERT}|\n(?=[^\n])", _indented, f"\n{code}", flags=re.DOTALL).removeprefix("\n")
    return f"{_SCAFFOLDS[family]}\n{code}"


def _indented(token: re.Match[str]) -> str:
    return "\n    " if token.group() == "\n" else token.group()


def arguments_of(call: ast.Call | ast.ClassDef) -> list[ast.expr | ast.keyword]:
    """Positional and keyword arguments together, in source order. A class's are its bases."""
    positional = call.bases if isinstance(call, ast.ClassDef) else call.args
    return sorted([*positional, *call.keywords], key=lambda node: (node.lineno, node.col_offset))


def item_lists(node: ast.AST) -> list[list[ast.AST]]:
    """The node's lists in which a `$$$` capture may stand."""
    if isinstance(node, ast.Call):
        return [list(arguments_of(node))]
    if isinstance(node, ast.ClassDef):
        return [list(arguments_of(node)), list(node.body)]
    if isinstance(node, ast.Dict):
        return [list(entries_of(node))]
    if isinstance(node, ast.ImportFrom):
        return [list(node.names)]
    fields = [getattr(node, name, None) for name in _RUN_FIELDS]
    return [items for items in fields if isinstance(items, list)]
