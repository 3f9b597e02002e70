"""Ways through a syntax tree. None recurses, so a 400-branch `elif` is no trouble."""

import ast
import bisect
import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.text import Source
from imagepatch.core.drift import Absent
from imagepatch.core.errors import nearest

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Region = ast.Module | Definition
Block = list[ast.stmt]
Position = tuple[int, int]  # line and column

_FEW = 8


def blocks_of(node: ast.AST) -> list[Block]:
    """The node's own statement lists, in source order."""
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    candidates = [
        getattr(node, "body", None),
        *[clause.body for clause in clauses],
        getattr(node, "orelse", None),
        getattr(node, "finalbody", None),
    ]
    # In a lambda or a conditional expression, the fields of these names hold expressions.
    return [block for block in candidates if isinstance(block, list) and block]


def blocks_in(node: ast.AST, *, into_definitions: bool = True) -> Iterator[Block]:
    """The statement lists at every depth, each before those inside it."""
    todo = blocks_of(node)[::-1]
    while todo:
        block = todo.pop()
        yield block
        for statement in reversed(block):
            if _is_compound(statement) and (into_definitions or not isinstance(statement, Definition)):
                todo += blocks_of(statement)[::-1]


def own_statements(node: ast.AST, lines: Sequence[int] | None = None) -> list[ast.stmt]:
    """The statements that run in the node's own scope, in source order. With `lines`, those that touch one."""
    found = []
    todo = blocks_of(node)
    while todo:
        for statement in statements_on(todo.pop(), lines):
            found.append(statement)
            if _is_compound(statement) and not isinstance(statement, Definition):
                todo += blocks_of(statement)
    return sorted(found, key=position)


def _is_compound(statement: ast.stmt) -> bool:
    return hasattr(statement, "body") or isinstance(statement, ast.Match)


def position(node: Any) -> Position:
    return node.lineno, node.col_offset


def end_position(node: Any) -> Position:
    return node.end_lineno, node.end_col_offset


def last_line(node: Any) -> int:
    return int(node.end_lineno)


def first_line(node: Any) -> int:
    """Decorators count."""
    decorators = getattr(node, "decorator_list", None)
    return int(decorators[0].lineno if decorators else node.lineno)


def nodes_on(region: ast.AST, lines: Sequence[int] | None) -> Iterator[ast.AST]:
    """Every node of the statements that touch one of the sorted `lines`. Skipping the rest is most of our speed."""
    todo = [region]
    while todo:
        node = todo.pop()
        if lines is not None and isinstance(node, ast.stmt) and not _touches(node, lines):
            continue
        yield node
        if lines is not None and isinstance(node, ast.Module) and node.body:
            todo += reversed(statements_on(node.body, lines))
        else:
            todo += reversed(list(ast.iter_child_nodes(node)))


def ancestors(tree: ast.AST, node: Any) -> list[ast.AST]:
    """From the tree's top down to the node's parent."""
    parents: dict[ast.AST, ast.AST] = {}
    todo = [tree]
    while todo and node not in parents:
        parent = todo.pop()
        for child in _children_on(parent, node.lineno):
            parents[child] = parent
            is_elsewhere = isinstance(child, ast.expr) and not child.lineno <= node.lineno <= last_line(child)
            if not is_elsewhere and not isinstance(child, ast.Name | ast.Constant):
                todo.append(child)
    chain = []
    while node in parents:
        node = parents[node]
        chain.append(node)
    return chain[::-1]


def _children_on(node: ast.AST, line: int) -> list[ast.AST]:
    """Long lists are searched by halves, so that the cost doesn't grow with the file."""
    children = []
    for name in node._fields:
        field = getattr(node, name, None)
        if isinstance(field, ast.AST):
            children.append(field)
        elif isinstance(field, list) and field:
            children += _items_on(field, line)
    return children


def _items_on(items: list[Any], line: int) -> list[ast.AST]:
    is_block = isinstance(items[0], ast.stmt)
    if is_block or (len(items) > _FEW and isinstance(items[0], ast.expr)):
        # A `**` entry of a dict has None for its key, and then the keys are searched one by one.
        with contextlib.suppress(AttributeError):
            start = bisect.bisect_left(items, line, key=last_line)
            return items[start : bisect.bisect_right(items, line, lo=start, key=first_line)]
    return [item for item in items if isinstance(item, ast.AST)]


def block_holding(tree: ast.AST, statement: ast.stmt) -> Block:
    if isinstance(statement, Clause):
        return statement.chain
    parent = ancestors(tree, statement)[-1]
    return next(block for block in blocks_of(parent) if statement in block)


def definitions(tree: ast.AST) -> Iterator[tuple[str, Definition]]:
    """Every function and class with its qualified name, apart from `@overload` stubs."""
    todo: list[tuple[str, ast.AST]] = [("", tree)]
    while todo:
        prefix, node = todo.pop()
        for statement in own_statements(node):
            if not isinstance(statement, Definition):
                continue
            if not _is_stub(statement):
                yield prefix + statement.name, statement
            todo.append((f"{prefix}{statement.name}.", statement))


def regions(source: Source, names: Sequence[str]) -> list[Region]:
    """What a step's `in` selects: the whole module if it is empty."""
    if not names:
        return [source.tree]
    found = {node for name in names for node in _definitions_named(source, name)}
    if not found:
        raise _no_such_region(names, lines={name: node.lineno for name, node in definitions(source.tree)})
    return sorted(found, key=position)


def _definitions_named(source: Source, qualified: str) -> list[Region]:
    """It looks only at the lines that have each part of the name."""
    found: list[Region] = [source.tree]
    for name in qualified.split("."):
        lines = source.lines_with(name) if name.isascii() else None
        found = [node for outer in found for node in _own_definitions(outer, lines) if node.name == name]
    return [node for node in found if isinstance(node, Definition) and not _is_stub(node)]


def _own_definitions(region: Region, lines: Sequence[int] | None) -> Iterator[Definition]:
    todo = blocks_of(region)
    while todo:
        for statement in statements_on(todo.pop(), lines):
            if isinstance(statement, Definition):
                yield statement
            else:
                todo += blocks_of(statement)


def statements_on(block: Block, lines: Sequence[int] | None) -> Block:
    """Those that touch one of the sorted lines. A long block is searched by halves."""
    if lines is None or not block:
        return block
    lowest, highest = bisect.bisect_left(lines, first_line(block[0])), bisect.bisect_right(lines, last_line(block[-1]))
    if highest - lowest > len(block) // _FEW:
        return [statement for statement in block if _touches(statement, lines)]
    found = (statement for line in lines[lowest:highest] for statement in _items_on(block, line))
    return list(dict.fromkeys(found))  # type: ignore[arg-type]


def _touches(statement: ast.stmt, lines: Sequence[int]) -> bool:
    index = bisect.bisect_left(lines, first_line(statement))
    return index < len(lines) and lines[index] <= last_line(statement)


def _is_stub(definition: Definition) -> bool:
    return any(last_name(decorator) == "overload" for decorator in definition.decorator_list)


def _no_such_region(names: Sequence[str], lines: dict[str, int]) -> Absent:
    """`lines` has the line of each definition that there is."""
    wanted = names[0]
    same_ending = [name for name in lines if last_part(name) == last_part(wanted)]
    close = nearest(wanted, same_ending, cutoff=0) or nearest(wanted, lines, cutoff=0.5)
    return Absent(
        f"a function or class {' or '.join(names)}",
        f"none; the nearest is {close}" if close else "none",
        line=lines[close] if close else None,
        fix="give `in` the qualified name, such as Class.method",
        key="in",
        guess=close or "",
    )


def first_part(dotted: str) -> str:
    """`a` for `a.b.c`."""
    return dotted.partition(".")[0]


def last_part(dotted: str) -> str:
    """`c` for `a.b.c`."""
    return dotted.rpartition(".")[2]


def dotted_name(node: ast.AST) -> str | None:
    """The text of a name, or of a chain of attributes on one. None for any other node."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return None
    return ".".join([node.id, *reversed(parts)])


def last_name(node: ast.AST) -> str:
    """`cache` for each of `cache`, `functools.cache`, `cache(...)` and `cache[...]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def targets_of(assignment: ast.Assign | ast.AnnAssign) -> list[ast.expr]:
    if isinstance(assignment, ast.Assign):
        return assignment.targets
    return [assignment.target]


def preamble_length(region: Region) -> int:
    """How many statements must stay first: the docstring and `__future__` imports."""
    length = 0 if ast.get_docstring(region, clean=False) is None else 1
    for statement in region.body[length:]:
        if not (isinstance(statement, ast.ImportFrom) and statement.module == "__future__"):
            break
        length += 1
    return length
