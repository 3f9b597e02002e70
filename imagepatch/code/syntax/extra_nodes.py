"""Nodes for parts of code that Python's syntax tree has none for: a clause, and an entry of a dict."""

import ast
import copy
import re
from typing import Any, Literal
from weakref import WeakKeyDictionary

from imagepatch.code.syntax.text import Source

Family = Literal["elif", "except", "case"]
# Each part is made once, so that it can be told by its identity as any other node can.
_chains: "WeakKeyDictionary[ast.AST, list[Any]]" = WeakKeyDictionary()
_entries: "WeakKeyDictionary[ast.AST, list[Entry]]" = WeakKeyDictionary()


class Clause(ast.stmt):
    """One branch of an `if`, handler of a `try` or case of a `match`. Its `chain` is to it as a block is to a line."""

    _fields = ("keyword", "test", "name", "guard", "body")
    keyword: str
    test: ast.AST | None  # a condition, a type of exception, or a case's pattern
    name: str | None
    guard: ast.expr | None
    body: list[ast.stmt]
    chain: list[Any]

    @property
    def family(self) -> Family:
        if self.keyword.startswith("except"):
            return "except"
        return "case" if self.keyword == "case" else "elif"

    @property
    def head(self) -> list[object]:
        """What decides whether it runs."""
        return [self.test, self.guard]


class Entry(ast.AST):
    """`key: value`, or `**value` if it has no key."""

    _fields = ("key", "value")
    _attributes = ("lineno", "col_offset", "end_lineno", "end_col_offset")
    key: ast.expr | None
    value: ast.expr


def entries_of(display: ast.Dict) -> list[Entry]:
    if display not in _entries:
        _entries[display] = [_entry(key, value) for key, value in zip(display.keys, display.values, strict=True)]
    return _entries[display]


def _entry(key: ast.expr | None, value: ast.expr) -> Entry:
    entry = Entry.__new__(Entry)
    entry.key, entry.value = key, value
    first = key or value
    for name, node in (("lineno", first), ("col_offset", first), ("end_lineno", value), ("end_col_offset", value)):
        setattr(entry, name, getattr(node, name, None))
    return entry


def is_elif(source: Source, statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and source.text.startswith("elif", source.start(statement))


def clauses_of(source: Source, statement: ast.AST) -> list[Any]:
    """Empty for a statement that has none. Those of an `elif` belong to its `if`."""
    is_compound = isinstance(statement, ast.If | ast.Match) or hasattr(statement, "handlers")
    if not is_compound or is_elif(source, statement):
        return []
    if statement not in _chains:
        if isinstance(statement, ast.If):
            chain = _branches(source, statement)
        elif isinstance(statement, ast.Match):
            chain = _cases(source, statement)
        else:
            chain = _handlers(statement)
        for clause in chain:
            clause.chain = chain
        _chains[statement] = chain
    return _chains[statement]


def as_written(source: Source, owner: Any) -> list[Any]:
    """The statements beneath a header, with each clause of one as a statement by itself."""
    if isinstance(owner, ast.Match):
        return clauses_of(source, owner)
    return [part for statement in owner.body for part in _parts(source, statement)]


def _parts(source: Source, statement: Any) -> list[Any]:
    if isinstance(statement, ast.If):
        return clauses_of(source, statement)
    if hasattr(statement, "handlers"):
        parts = [_clause("try", statement.lineno, statement.col_offset, statement.body), *_handlers(statement)]
    elif getattr(statement, "orelse", None):
        parts = [copy.copy(statement)]
        vars(parts[0])["orelse"] = []
    else:
        return [statement]
    for keyword, block in (("else", statement.orelse), ("finally", getattr(statement, "finalbody", []))):
        if block:
            parts.append(_clause(keyword, *_keyword_after(source, parts[-1].body[-1], keyword), block))
    return parts


def _branches(source: Source, branch: ast.If) -> list[Clause]:
    chain = [_clause("if", branch.lineno, branch.col_offset, branch.body, test=branch.test)]
    while branch.orelse and isinstance(branch.orelse[0], ast.If) and is_elif(source, branch.orelse[0]):
        branch = branch.orelse[0]
        chain.append(_clause("elif", branch.lineno, branch.col_offset, branch.body, test=branch.test))
    if branch.orelse:
        line, column = _keyword_after(source, branch.body[-1], "else")
        chain.append(_clause("else", line, column, branch.orelse))
    return chain


def _handlers(statement: Any) -> list[Clause]:
    keyword = "except" if isinstance(statement, ast.Try) else "except*"
    return [
        _clause(keyword, handler.lineno, handler.col_offset, handler.body, test=handler.type, name=handler.name)
        for handler in statement.handlers
    ]


def _cases(source: Source, statement: ast.Match) -> list[Clause]:
    chain = []
    above: ast.AST = statement.subject
    for case in statement.cases:
        line, column = _keyword_after(source, above, "case")
        chain.append(_clause("case", line, column, case.body, test=case.pattern, guard=case.guard))
        above = case.body[-1]
    return chain


def _keyword_after(source: Source, node: ast.AST, keyword: str) -> tuple[int, int]:
    """The line and column of a keyword that starts a line. The tree doesn't have them."""
    found = re.compile(rf"[\r\n](?P<indent>[ \t\f]*){keyword}\b").search(source.text, source.end(node))
    assert found, "parsed code has its keywords"
    return source.line_of(found.end("indent")), len(found["indent"])


def _clause(keyword: str, line: int, column: int, body: list[ast.stmt], **head: Any) -> Clause:
    clause = Clause.__new__(Clause)
    clause.keyword, clause.body = keyword, body
    clause.test, clause.name, clause.guard = head.get("test"), head.get("name"), head.get("guard")
    clause.lineno, clause.col_offset = line, column
    clause.end_lineno, clause.end_col_offset = body[-1].end_lineno, body[-1].end_col_offset
    return clause
