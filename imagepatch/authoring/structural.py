"""Finds structural steps that turn one module into another. Each candidate is tried, and kept only if it is exact."""

import ast
from collections.abc import Iterator
from typing import Any

from imagepatch.authoring.differences import Difference, first_difference, header, narrowing
from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, keys_of
from imagepatch.fs.file import MISSING
from imagepatch.source.imports import Import, imported_from
from imagepatch.source.index.index import Index
from imagepatch.source.layout import above_comments, begins_line, indent_of, moved
from imagepatch.source.match import same
from imagepatch.source.text import Source, parse
from imagepatch.source.walk import Block, Function, blocks_of, dotted_name
from imagepatch.steps.base import Context, PythonStep
from imagepatch.steps.registry import step_class

Written = dict[str, dict[str, Any]]  # a step as a spec has it
_MOST_STEPS = 60  # past that, a diff is easier to review


def structural_steps(old: Source, new: Source, path: str, module: str) -> list[Written] | None:
    """None if some edit has no structural form."""
    context = Context("captured", 1, f"/{path}", module, lambda _: iter(()), _refuse, lambda _: MISSING, Index.empty())
    steps: list[Written] = []
    for written in _lazy_imports(old, new, context):
        result = _tried(written, old, context)
        if result and _distance(result, new) < _distance(old, new):
            steps, old = [*steps, written], result
    while difference := first_difference((wanted := parse(old.text)).body, new.tree.body):
        candidates = [scoped for written in _candidates(difference, new) for scoped in _scoped(written, difference)]
        difference.carry_out()
        results = ((written, _tried(written, old, context._replace(number=len(steps) + 1))) for written in candidates)
        found = next(((w, r) for w, r in results if r and same(r.tree.body, wanted.body)), None)
        if not found or len(steps) == _MOST_STEPS:
            return None
        steps, old = [*steps, found[0]], found[1]
    return steps


def _refuse(warning: str) -> None:
    raise Drift("a step without a warning", warning)


def _tried(written: Written, source: Source, context: Context) -> Source | None:
    ((name, values),) = written.items()
    cls, given = step_class(name), {}
    try:
        for key, field in keys_of(cls):
            if key in values:
                kind = field.metadata["kind"]
                value = kind.convert(str(values[key]))
                given[field.name] = (value,) if kind.shape == "list" else value
        step = cls(**given)
        assert isinstance(step, PythonStep)
        result = step.rewrite(source, context)
        return result if result.tree and step.rewrite(result, context).text == result.text != source.text else None
    except (Drift, Invalid):
        return None


def _distance(old: Source, new: Source) -> int:
    tree, count = parse(old.text), 0
    while count <= _MOST_STEPS and (difference := first_difference(tree.body, new.tree.body)):
        difference.carry_out()
        count += 1
    return count


def _lazy_imports(old: Source, new: Source, context: Context) -> Iterator[Written]:
    for statement in old.tree.body:
        if isinstance(statement, Import) and not any(same(statement, other) for other in new.tree.body):
            name = (
                statement.names[0].name
                if isinstance(statement, ast.Import)
                else imported_from(statement, context.package)
            )
            if name.rpartition(".")[2] in new.text:
                yield {"lazy_import": {"module": name}}


def _scoped(written: Written, difference: Difference) -> Iterator[Written]:
    """As little `in` as makes it unique."""
    ((name, values),) = written.items()
    yield written
    for depth in range(1, len(difference.scopes) + 1) if "in" not in values and name != "add_import" else ():
        yield {name: {"in": ".".join(difference.scopes[:depth]), **values}}


def _code(source: Source, statements: Block) -> str:
    """As it was typed, with its comments, at no indentation."""
    first, last = statements[0], statements[-1]
    start = source.start(first)
    if begins_line(source, first):
        start = min(start, above_comments(source, first) + len(indent_of(source, first)))
    end = source.end(last)
    end = source.line_end(end) if source.text[end : source.line_end(end)].lstrip().startswith("#") else end
    return moved(source, start, end, statements, "")


def _pattern(statements: Block) -> str:
    return "\n".join(map(ast.unparse, statements))


def _anchor(statement: ast.stmt) -> str:
    return ast.unparse(header(statement, "$$$_"))


def _candidates(difference: Difference, new: Source) -> Iterator[Written]:
    old, block, start, end = difference.old, difference.block, difference.start, difference.end
    above, below = block[:start][-1:], block[end:][:1]
    if not old:
        code, scope = _code(new, difference.new), {"in": ".".join(difference.scopes)} if difference.scopes else {}
        yield {"add_import": {"code": code}}
        yield {"insert": {**scope, "at": "start", "code": code}}
        yield from ({"insert": {"after": _anchor(statement), "code": code}} for statement in above)
        yield from ({"insert": {"before": _anchor(statement), "code": code}} for statement in below)
        yield {"insert": {**scope, "at": "end", "code": code}}
    elif not difference.new or same(difference.new, [ast.Pass()]):
        yield {"delete": {"find": _pattern(old)}}
    elif len(old) == len(difference.new) == 1:
        yield from _within_a_statement(old[0], difference.new[0], difference, new)
    if not difference.header_only:
        code = _code(new, difference.new) if difference.new else ""
        for before, after in (([], []), (above, []), ([], below), (above, below)):  # more context makes it unique
            if (old or before or after) and not any(map(blocks_of, before + after)):
                lines = filter(None, [_pattern(before), code, _pattern(after)])
                yield {"replace": {"find": _pattern([*before, *old, *after]), "with": "\n".join(lines)}}


def _within_a_statement(old: ast.stmt, new: ast.stmt, difference: Difference, source: Source) -> Iterator[Written]:
    def text(node: ast.expr) -> str:
        return (
            moved(source, source.start(node), source.end(node), [node], "")
            if node.lineno == node.end_lineno
            else ast.unparse(node)
        )

    pairs = narrowing(header(old), header(new))
    if (
        isinstance(old, ast.Assign | ast.AnnAssign)
        and isinstance(new, ast.Assign | ast.AnnAssign)
        and old.value
        and new.value
    ):
        name = dotted_name(old.targets[0] if isinstance(old, ast.Assign) else old.target)
        if name and not any(isinstance(node, ast.Call) for node in ast.walk(old.value)):
            yield {"set_value": {"name": name, "from": ast.unparse(old.value), "to": text(new.value)}}
    if isinstance(old, Function) and len(pairs) > 2 and isinstance(pairs[2][0], ast.expr):
        for parameter in (node.arg for node in ast.walk(old.args) if isinstance(node, ast.arg)):
            values = {"name": parameter, "from": ast.unparse(pairs[2][0]), "to": text(pairs[2][1])}
            yield {"set_value": {"in": ".".join([*difference.scopes, old.name]), **values}}
    for before, after in reversed(pairs):
        if isinstance(before, ast.Call) and isinstance(after, ast.Call) and (callee := dotted_name(before.func)):
            had = {keyword.arg: keyword.value for keyword in before.keywords}
            for keyword in (k for k in after.keywords if k.arg and not same(had.get(k.arg), k.value)):
                was = {"from": ast.unparse(had[keyword.arg])} if keyword.arg in had else {}
                yield {"set_argument": {"call": callee, "name": keyword.arg, **was, "to": text(keyword.value)}}
    expressions = [pair for pair in reversed(pairs) if all(isinstance(node, ast.expr) for node in pair)]
    # A bare name or number is unique only by luck, so it comes last.
    for before, after in sorted(
        expressions, key=lambda pair: isinstance(pair[0], ast.Constant | ast.Name | ast.Attribute)
    ):
        if difference.header_only or not isinstance(before, ast.Constant | ast.Name):
            yield {"replace": {"find": ast.unparse(before), "with": text(after)}}
