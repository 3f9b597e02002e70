"""Proposes steps that might make one difference between two modules, those that last longest first."""

import ast
from collections.abc import Iterator
from typing import Any

from imagepatch.authoring.derive.as_patterns import Written, code_of, is_near_the_edit, pattern_of, with_captured_blocks
from imagepatch.authoring.derive.differences import Difference
from imagepatch.authoring.derive.neighbours import anchor_for
from imagepatch.authoring.derive.statement_edits import Positional, edits_inside
from imagepatch.code.match.matcher import same
from imagepatch.code.rewrite.layout import indent_unit, start_with_comments
from imagepatch.code.syntax.extra_nodes import Clause, is_elif
from imagepatch.code.syntax.imports import Import, imported_from
from imagepatch.code.syntax.text import Edit, Source
from imagepatch.code.syntax.walk import Block, Definition, Function, blocks_in, blocks_of, last_part, preamble_length


def lazy_imports(old: Source, new: Source, package: str) -> Iterator[Written]:
    """A step for each import that has left the top level, but whose module is still mentioned."""
    kept = {ast.dump(statement) for statement in new.tree.body if isinstance(statement, Import)}
    for statement in old.tree.body:
        if not isinstance(statement, Import) or ast.dump(statement) in kept:
            continue
        module = statement.names[0].name if isinstance(statement, ast.Import) else imported_from(statement, package)
        if last_part(module) in new.text:
            yield {"lazy_import": {"module": module}}


def candidates_for(difference: Difference, old: Source, new: Source, positional: Positional) -> Iterator[Written]:
    """Each looks only in the definition that was edited, so that like code elsewhere is never taken for ours."""
    for written in _unscoped(difference, old, new, positional):
        [(name, values)] = written.items()
        if difference.scopes and "in" not in values and name != "add_import":
            values = {"in": ".".join(difference.scopes), **values}
        yield {name: values}


def _unscoped(difference: Difference, old: Source, new: Source, positional: Positional) -> Iterator[Written]:
    before: Any = difference.old
    after: Any = difference.new
    if difference.kind == "rename":
        yield {"rename": {"name": before[0].name, "to": after[0].name}}
        return
    if difference.kind == "wrap":
        yield from _wraps(difference, old, new)
    elif difference.kind == "edit":
        yield from edits_inside(difference, old, new, positional)
        if blocks_of(before[0]):
            return
    elif not before:
        yield from _insertions(difference, old, new)
    elif not after or same(after, [ast.Pass()]):
        yield {"delete": {"find": pattern_of(before)}}
    yield from _replacements(difference, old, new)


def _insertions(difference: Difference, old: Source, new: Source) -> Iterator[Written]:
    code = code_of(new, difference.new)
    owner, scopes = difference.owner, difference.scopes
    is_definitions_own = isinstance(owner, ast.Module | Definition)
    is_at_start = isinstance(owner, ast.Module | Definition) and difference.start == preamble_length(owner)
    neighbours = {"after": None if is_at_start else difference.above, "before": difference.below}
    anchors = {key: anchor_for(old, statement, scopes) for key, statement in neighbours.items() if statement}
    if is_at_start and not scopes:
        yield {"add_import": {"code": code}}
    if isinstance(owner, Function) and (is_at_start or not difference.below):
        yield {"insert": {"at": "start" if is_at_start else "end", "code": code}}
    yield {"insert": {"between": anchors, "code": code}}
    for key, anchor in anchors.items():
        yield {"insert": {key: anchor, "code": code}}
    if is_definitions_own:
        yield {"insert": {"at": "start" if is_at_start else "end", "code": code}}


def _wraps(difference: Difference, old: Source, new: Source) -> Iterator[Written]:
    wrapper = _wrapper(new, difference.new[0], difference.inner)
    owner, statements = difference.owner, difference.old
    if isinstance(owner, Function) and statements == owner.body[preamble_length(owner) :]:
        yield {"wrap": {"with": wrapper}}
    first, last = (anchor_for(old, statement, difference.scopes) for statement in (statements[0], statements[-1]))
    yield {"wrap": {"first": first, "last": last, "with": wrapper}}
    if not difference.below:
        yield {"wrap": {"first": first, "with": wrapper}}
    if not difference.above:
        yield {"wrap": {"last": last, "with": wrapper}}


def _wrapper(source: Source, statement: ast.stmt, inner: Block) -> str:
    """The statement's code, with a metavariable for some of what it holds."""
    number, block = next(each for each in enumerate(blocks_in(statement)) if inner[0] in each[1])
    start = block.index(inner[0])
    alone = Source(code_of(source, [statement]))
    inner = list(blocks_in(alone.tree.body[0]))[number][start : start + len(inner)]
    metavariable = "$$$BODY"
    if is_elif(alone, inner[0]):
        metavariable = f"else:\n{alone.indent_at(alone.start(inner[0]))}{indent_unit(alone)}{metavariable}"
    return alone.edited(
        [Edit(start_with_comments(alone, inner[0]), alone.line_end(alone.end(inner[-1])), metavariable)]
    ).text


def _replacements(difference: Difference, old: Source, new: Source) -> Iterator[Written]:
    """With more and more of what surrounds the difference, which may make it unique."""
    before, after = difference.old, difference.new
    if before and after and not is_near_the_edit(old.text_of(before), new.text_of(after)):
        return
    code = code_of(new, after) if after else ""
    above = [difference.above] if difference.above else []
    below = [difference.below] if difference.below else []
    surroundings: list[tuple[Block, Block]] = [([], []), (above, []), ([], below), (above, below)]
    for upper, lower in surroundings:
        if any(blocks_of(statement) for statement in upper + lower) or not (upper or before or lower):
            continue
        parts = [pattern_of(upper), code, pattern_of(lower)]
        yield {"replace": {"find": pattern_of([*upper, *before, *lower]), "with": "\n".join(filter(None, parts))}}
    yield from _within_owner(difference, code)


def _within_owner(difference: Difference, code: str) -> Iterator[Written]:
    """The header above the block may be all that tells it from another."""
    owner: Any = difference.owner
    if not isinstance(owner, Clause | ast.If | ast.For | ast.While | ast.With) or difference.block is not owner.body:
        return
    if not difference.old or not code or difference.above:
        return
    outline = pattern_of([with_captured_blocks(owner)])
    rest = "\n$$$REST" if difference.below else ""

    def with_body(body: str) -> str:
        return outline.replace("$$$BODY", f"{body}{rest}".replace("\n", "\n    "), 1)

    yield {"replace": {"find": with_body(pattern_of(difference.old)), "with": with_body(code)}}
