"""Proposes steps for an edit inside one statement, or inside the header of one that holds others."""

import ast
import copy
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from imagepatch.authoring.derive.as_patterns import (
    Written,
    expression_of,
    header,
    is_near_the_edit,
    pattern_of,
    with_captured_blocks,
)
from imagepatch.authoring.derive.comma_lists import added_items, item_windows, pair_items
from imagepatch.authoring.derive.differences import Difference
from imagepatch.code.align.comments import comments_in
from imagepatch.code.match.matcher import same
from imagepatch.code.rewrite.items import Container
from imagepatch.code.rewrite.layout import start_with_comments
from imagepatch.code.syntax.parameters import Parameter, parameters_in
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Function, blocks_of, dotted_name, last_name, targets_of

Positional = Mapping[str, float]  # for a callee's last name, the most arguments that a call passes by position
_LINES_OF_A_SHORT_HEADER = 6
_Trivial = ast.Constant | ast.Name | ast.Attribute


class _Change(NamedTuple):
    before: Any
    after: Any


def positional_arguments(source: Source) -> Positional:
    most: dict[str, float] = {}
    for call in ast.walk(source.tree):
        if isinstance(call, ast.Call):
            is_open = any(isinstance(argument, ast.Starred) for argument in call.args)
            most[last_name(call)] = max(most.get(last_name(call), 0), math.inf if is_open else len(call.args))
    return most


def edits_inside(difference: Difference, old: Source, new: Source, positional: Positional) -> Iterator[Written]:
    """Each may make only the first of several edits to the statement."""
    [before], [after] = difference.old, difference.new
    if isinstance(before, Function) and isinstance(after, Function):
        yield from _parameters(difference, before, after, new, positional)
    chain = _path_to_first_change(before, after)
    innermost = chain[-1]
    if isinstance(innermost.before, Container) and type(innermost.before) is type(innermost.after):
        yield from added_items([change.before for change in chain], innermost.after, new)
    yield from _new_values(difference, chain, old, new)
    yield from _replacements(chain, old, new)
    if blocks_of(before):
        yield from _new_header(before, after, new)
    for change in reversed(chain):
        if isinstance(change.before, Container) and type(change.before) is type(change.after):
            yield from item_windows(change.before, change.after, new)


def _path_to_first_change(old: ast.stmt, new: ast.stmt) -> list[_Change]:
    """Pairs of nodes, each inside the last, down to the first that has more to it than edited children."""
    chain = [_Change(header(old), header(new)) if blocks_of(old) else _Change(old, new)]
    while differing := [change for change in _children(*chain[-1]) if not same(*change)]:
        chain.append(differing[0])
    return chain


def _children(old: Any, new: Any) -> list[_Change]:
    """Empty unless the two have the same shape."""
    if type(old) is not type(new) or isinstance(old, ast.JoinedStr):
        return []
    if isinstance(old, Container):
        callees = [_Change(old.func, new.func)] if isinstance(old, ast.Call) else []
        items = pair_items(old, new)
        return [] if items is None else [*callees, *(_Change(*pair) for pair in items)]
    before, after = list(ast.iter_child_nodes(old)), list(ast.iter_child_nodes(new))
    changes = [_Change(*pair) for pair in zip(before, after, strict=False)]
    has_new_operator = any(not same(*change) and not change.before._fields for change in changes)
    return [] if len(before) != len(after) or has_new_operator else changes


def _parameters(
    difference: Difference, old: Function, new: Function, source: Source, positional: Positional
) -> Iterator[Written]:
    function = ".".join([*difference.scopes, old.name])
    ours = {parameter.name: parameter for parameter in parameters_in(old)}
    theirs = parameters_in(new)
    for index, parameter in enumerate(theirs):
        earlier = ours.get(parameter.name)
        if earlier and earlier.default and parameter.default and not same(earlier.default, parameter.default):
            values = {"from": ast.unparse(earlier.default), "to": expression_of(source, parameter.default)}
            yield {"set_value": {"in": function, "name": parameter.name, **values}}
        elif not earlier:
            keys: dict[str, Any] = {"in": function, "code": _declaration(source, parameter)}
            is_last = all(later.name not in ours or later.node is new.args.kwarg for later in theirs[index:])
            if index and not (is_last and parameter.default):
                keys["after"] = theirs[index - 1].name
            if parameter.node not in new.args.kwonlyargs and _is_passed(difference, new, index, positional):
                keys["position"] = index
            yield {"add_parameter": keys}
            return


def _declaration(source: Source, parameter: Parameter) -> str:
    if not parameter.default:
        return ast.unparse(parameter.node)
    equals = " = " if parameter.node.annotation else "="
    return f"{ast.unparse(parameter.node)}{equals}{expression_of(source, parameter.default)}"


def _is_passed(difference: Difference, function: Function, index: int, positional: Positional) -> bool:
    """Whether some call in the edited files may pass the parameter at this index by position."""
    owner = difference.owner
    if not isinstance(owner, ast.ClassDef):
        return positional.get(function.name, 0) > index
    names = [function.name, owner.name] if function.name == "__init__" else [function.name]
    is_static = any(last_name(decorator) == "staticmethod" for decorator in function.decorator_list)
    return any(positional.get(name, 0) + (not is_static) > index for name in names)


def _new_values(difference: Difference, chain: list[_Change], old: Source, new: Source) -> Iterator[Written]:
    """For a constant, or a keyword argument."""
    before, after = chain[0]
    if isinstance(before, ast.Assign | ast.AnnAssign) and not isinstance(difference.owner, Function):
        name = dotted_name(targets_of(before)[0])
        has_call = any(isinstance(node, ast.Call) for node in ast.walk(before))
        if name and before.value and after.value and not has_call and _is_near(_Change(before, after), old, new):
            yield {"set_value": {"name": name, **_from_and_to(before.value, after.value, new)}}
    for call, argument in reversed(list(itertools.pairwise(chain))):
        if not isinstance(argument.before, ast.keyword) or not isinstance(call.before, ast.Call):
            continue
        callee = dotted_name(call.before.func)
        if callee and argument.before.arg and _is_near(argument, old, new):
            values = _from_and_to(argument.before.value, argument.after.value, new)
            yield {"set_argument": {"call": callee, "name": argument.before.arg, **values}}


def _from_and_to(old: ast.expr, new: ast.expr, source: Source) -> dict[str, str]:
    return {"from": ast.unparse(old), "to": expression_of(source, new)}


def _is_near(change: _Change, old: Source, new: Source) -> bool:
    return is_near_the_edit(old.segment(change.before), new.segment(change.after))


def _replacements(chain: list[_Change], old: Source, new: Source) -> Iterator[Written]:
    """First the most that the edited lines hold: it is the likeliest to stay unique."""
    placed = [change for change in chain if isinstance(change.before, ast.expr) and isinstance(change.after, ast.expr)]
    if not blocks_of(chain[0].before):
        placed.insert(0, chain[0])
    usable = [change for change in placed if _is_near(change, old, new) and not isinstance(change.before, ast.Starred)]
    all_edited = [change for change in usable if _is_all_edited(change, old, new)]
    others = [change for change in reversed(usable) if change not in all_edited]
    # A bare name or number is unique only by luck, so it comes last, and only where there is no more to a header.
    for change in sorted([*all_edited, *others], key=lambda change: isinstance(change.before, _Trivial)):
        if isinstance(change.before, ast.stmt):
            return  # the replacements of whole statements come later, with their comments
        if blocks_of(chain[0].before) or not isinstance(change.before, ast.Constant | ast.Name):
            yield {"replace": {"find": ast.unparse(change.before), "with": expression_of(new, change.after)}}


def _is_all_edited(change: _Change, old: Source, new: Source) -> bool:
    lines = [
        [line.strip() for line in source.segment(node).splitlines()]
        for source, node in zip((old, new), change, strict=True)
    ]
    return set(lines[0]).isdisjoint(lines[1])


def _new_header(old: Any, new: Any, source: Source) -> Iterator[Written]:
    """With the blocks captured, and the parameters too if they have stayed."""
    above = source.text[start_with_comments(source, new) : source.start(new)]
    inside = comments_in(
        source.text, source.start(new), source.line_start(start_with_comments(source, blocks_of(new)[0][0]))
    )
    if any(not source.text[: each.start()].rstrip().endswith(":") for each in inside):
        return  # its comments belong to lines that a pattern doesn't have
    if isinstance(old, ast.If):
        new = copy.copy(new)
        new.orelse = old.orelse
    before, after = with_captured_blocks(old), with_captured_blocks(new)
    if isinstance(old, Function) and same(old.args, new.args):
        before.args = after.args = ast.arguments([], [ast.arg("$$$PARAMETERS")], None, [], [], None, [])
    elif isinstance(old, Function) and old.body[0].lineno - old.lineno > _LINES_OF_A_SHORT_HEADER:
        return  # a diff would spell out less of it
    yield {"replace": {"find": pattern_of([before]), "with": pattern_of([after])}}
    if above or inside:
        first, *others = pattern_of([after]).split("\n")
        lines = [
            *filter(None, map(str.strip, above.splitlines())),
            "  ".join([first, *(each.group() for each in inside)]),
        ]
        yield {"replace": {"find": pattern_of([before]), "with": "\n".join([*lines, *others])}}
