"""What matched code has beyond its pattern: `async`, decorators and annotations. A rewrite must keep those."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.code.match.matcher import Match, captures_of, is_of_kind, mentioned_decorators, same
from imagepatch.code.match.metavariables import metavariable_name, parameters_name, run_name
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.rewrite.commas import closing_bracket
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.text import Edit, Source
from imagepatch.code.syntax.walk import Definition, Function, blocks_of, position

_MAY_HAVE_MORE = (Definition, ast.For, ast.With, ast.Assign)


def unmentioned(patterns: Sequence[ast.stmt], matched: Sequence[ast.stmt]) -> list[tuple[Any, Any]]:
    """Each statement of a pattern with its match, where that has more than the pattern says."""
    return [(ours, theirs) for ours, theirs in _pairs(patterns, matched) if _has_more(ours, theirs)]


def _pairs(patterns: Sequence[ast.stmt], matched: Sequence[ast.stmt]) -> Iterator[tuple[Any, Any]]:
    remaining = iter(matched)
    for ours in patterns:
        if metavariable_name(ours) or run_name(ours):
            continue
        theirs = next((node for node in remaining if captures_of([ours], [node]) is not None), None)
        if theirs is None:
            return
        if isinstance(ours, _MAY_HAVE_MORE):
            yield ours, theirs
        for our_block, their_block in zip(blocks_of(ours), blocks_of(theirs), strict=False):
            yield from _pairs(our_block, their_block)


def _has_more(ours: Any, theirs: Any) -> bool:
    if type(ours) is not type(theirs):
        return True
    if isinstance(ours, Definition) and len(ours.decorator_list) != len(theirs.decorator_list):
        return True
    return isinstance(ours, Function) and bool(_annotations(theirs).keys() - _annotations(ours).keys())


def _annotations(function: Function) -> dict[str, ast.expr]:
    """By the parameter's name, or by `return`."""
    found = {parameter.arg: parameter.annotation for parameter in parameters_of(function.args)}
    found["return"] = function.returns
    return {name: annotation for name, annotation in found.items() if annotation}


def with_unmentioned(source: Source, match: Match, old: Pattern, new: Pattern) -> Pattern:
    """`new`, with what the match has beyond `old` given to each statement's counterpart."""
    pairs = unmentioned(old.body, match.nodes)
    if not pairs:
        return new
    template = Source(new.code)
    edits: list[Edit] = []
    for ours, theirs in pairs:
        if counterpart := _counterpart(ours, old, template):
            edits += _additions(source, ours, theirs, template, counterpart)
    code = template.edited(edits).text
    return Pattern(code.partition("\n")[2] if new.family else code)  # a clause comes with a line of scaffold


def _counterpart(ours: Any, old: Pattern, template: Source) -> Any | None:
    """The statement of the new code with the same name or header, or else the only one of its kind."""
    alike = [node for node in ast.walk(template.tree) if is_of_kind(node, ours) or is_of_kind(ours, node)]
    for node in alike:
        if same(_identity(node), _identity(ours)):
            return node
    is_alone = sum(type(node) is type(ours) for node in old.nodes()) == 1
    return alike[0] if is_alone and len(alike) == 1 and not isinstance(ours, ast.Assign) else None


def _identity(statement: Any) -> object:
    if isinstance(statement, Definition):
        return statement.name
    if isinstance(statement, ast.With | ast.AsyncWith):
        return statement.items
    return statement.targets if isinstance(statement, ast.Assign) else [statement.target]


def _additions(source: Source, ours: Any, theirs: Any, template: Source, new: Any) -> Iterator[Edit]:
    if isinstance(theirs, Definition):
        yield from _decorators(source, ours, theirs, template, new)
    if type(theirs) is not type(ours) and type(new) is type(ours):
        if isinstance(theirs, ast.AnnAssign):
            yield _insertion(template.end(new.targets[0]), f": {source.segment(theirs.annotation)}")
        else:
            yield _insertion(template.offset(*position(new)), "async ")
    if isinstance(theirs, Function):
        yield from _annotation_edits(source, ours, theirs, template, new)


def _decorators(source: Source, ours: Any, theirs: Any, template: Source, new: Any) -> Iterator[Edit]:
    """They go on top, where `staticmethod` and its like belong, unless they stood below one that is mentioned."""
    mentioned = mentioned_decorators(ours, theirs)
    offset = template.start(new)
    for decorator in theirs.decorator_list:
        if decorator in mentioned:
            offset = template.offset(*position(new))
        elif not any(same(decorator, other) for other in new.decorator_list):
            yield _insertion(offset, f"@{source.segment(decorator)}\n{template.indent_at(offset)}")


def _annotation_edits(source: Source, ours: Function, theirs: Function, template: Source, new: Any) -> Iterator[Edit]:
    spoken_for = {*_annotations(ours), *_annotations(new)}
    missing = {name: source.segment(node) for name, node in _annotations(theirs).items() if name not in spoken_for}
    spelt_out = [] if parameters_name(new) else parameters_of(new.args)
    for parameter in spelt_out:
        if parameter.arg in missing:
            yield _insertion(template.end(parameter), f": {missing[parameter.arg]}")
    if "return" in missing:
        opening = template.text.index("(", template.offset(*position(new)))
        yield _insertion(closing_bracket(template, opening) + 1, f" -> {missing['return']}")


def _insertion(offset: int, text: str) -> Edit:
    return Edit(offset, offset, text)
