"""Finds where an added statement clashes with upstream: both claim one thing, or it reads what may now be unset."""

import ast
from collections.abc import Iterator, Sequence

from imagepatch.code.align.ordering import is_log_call
from imagepatch.code.align.outline import Statement, is_distinctive
from imagepatch.code.align.pairing import call_of, kind_of, subject_of, target_of
from imagepatch.code.align.sequences import ALIKE, NEARLY_SAME, likeness
from imagepatch.code.align.syntax_keys import block_shingles, is_docstring, key_of, shingles_of
from imagepatch.code.merge.changes import Splice
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.renames import mentions_in
from imagepatch.code.merge.verdicts import Clash
from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.walk import dotted_name, last_name


def refuse_rivals(statement: Statement, change: Splice, counterparts: Counterparts, new: Sequence[Statement]) -> None:
    """Raises Clash where upstream claims what an added statement does, or one of its `new` ones does the same job."""
    parent, ours = counterparts.of(change.base.parent), set(_claims(statement))
    for other in new:
        is_in_same_block = other.parent is parent
        for claim in ours.intersection(_claims(other)):
            if is_in_same_block or not (target_of(statement.node) or statement.children) or statement.name:
                raise Clash(f"upstream has added its own {claim}")
        runs_with_it = not parent or parent in other.and_parents() or other.parent in list(parent.and_parents())
        if (
            runs_with_it
            and not statement.name
            and not other.name
            and _does_the_same(statement, other, is_in_same_block)
        ):
            line = other.head.start + 1
            raise Clash(f"upstream has added much the same code, on line {line}; it may have taken the patch")
    for before in change.base.parent.children:
        now = counterparts.in_same_scope(before)
        if not ours or not now or now.key == before.key:
            continue
        if shared := ours.intersection(_claims(now)).difference(_claims(before)):
            raise Clash(f"upstream has its own {min(shared)} now")
    _refuse_second_attribute(statement, change, counterparts)
    if parent and change.scope.is_function:
        _refuse_unset_locals(statement, change.base.parent, parent)


def _refuse_unset_locals(statement: Statement, before: Statement, now: Statement) -> None:
    """`before` and `now` are the block that the statement goes into."""
    mentions = [each for line in statement.and_beneath() for each in mentions_in(line)]
    own = {each.spelling for each in mentions if each.defines}
    for name in sorted({each.spelling for each in mentions if each.spelling.isidentifier()} - own):
        if _is_always_set(name, before) and _is_always_set(name, now) is False:
            raise Clash(f"upstream now sets {name} only in a branch, and the patch reads it outside of that")


def _is_always_set(name: str, block: Statement) -> bool | None:
    """For a local that one statement sets, as seen from a block. None for any other name."""
    setters = [each for each in block.own_scope.beneath() if name in each.key and target_of(each.node) == name]
    if len(setters) != 1:
        return None
    around = list(block.and_parents())
    return not any(kind_of(each.node) in ("if", "else") for each in setters[0].and_parents() if each not in around)


def _refuse_second_attribute(statement: Statement, change: Splice, counterparts: Counterparts) -> None:
    """A class's attributes are one set of names, whichever method or line of its body gives them."""
    base = next((each for each in change.base.parent.and_parents() if each.is_class), None)
    theirs = counterparts.of(base) if base else None
    if not base or not theirs or not _attributes_set_by(statement):
        return
    names = _attributes_set_by(statement).keys() - _attributes_set_by(base).keys()
    ours = {each.key for each in statement.text.top.and_beneath()}
    for name, setters in _attributes_set_by(theirs).items():
        if name in names and not any(each.key in ours for each in setters):
            raise Clash(f"upstream has added its own {name}")


def _attributes_set_by(owner: Statement) -> dict[str, list[Statement]]:
    found: dict[str, list[Statement]] = {}
    for statement in owner.and_beneath():
        if not statement.scope.is_class and not target_of(statement.node).startswith(("self.", "cls.")):
            continue
        for mention in mentions_in(statement):
            if mention.defines and "." in mention.spelling:
                found.setdefault(mention.spelling, []).append(statement)
    return found


def _claims(statement: Statement) -> Iterator[str]:
    """What only one statement can have: a name, a flag, a route, a member's value or a branch's."""
    node = statement.node
    if name := statement.name or target_of(node):
        yield name
    if is_docstring(node) and not statement.position:
        yield "docstring"
    for call in (call_of(node), *getattr(node, "decorator_list", ())):
        if isinstance(call, ast.Call):
            yield from _entries_named(call)
    if _is_member(statement):
        yield f"member with the value {node.value.value!r}"
    if (
        isinstance(node, Clause)
        and isinstance(node.test, ast.Compare)
        and isinstance(node.test.ops[0], ast.Eq | ast.In)
    ):
        right = node.test.comparators[0]
        for value in getattr(right, "elts", [right]):
            yield f"branch for {ast.unparse(node.test.left)} == {ast.unparse(value)}"


def _is_member(statement: Statement) -> bool:
    """Of an enum, with a value that is written out."""
    bases = statement.scope.node.bases if statement.scope.is_class else ()
    is_enum = any(last_name(base).endswith(("Enum", "Flag")) for base in bases)
    return is_enum and bool(target_of(statement.node)) and isinstance(statement.node.value, ast.Constant)


def _entries_named(call: ast.Call) -> Iterator[str]:
    """A call whose first argument is a string most often adds an entry of that name, to a registry or a parser."""
    if is_log_call(call) or last_name(call) == "parametrize":
        return
    callee, names = dotted_name(call.func) or last_name(call), call.args[:1]
    if last_name(call) == "add_argument":  # a flag has several names, which all of a parser's groups share
        callee, names = last_name(call), call.args
    for name in names:
        if isinstance(name, ast.Constant) and isinstance(name.value, str):
            yield f"{callee}({name.value!r})"


def _does_the_same(ours: Statement, theirs: Statement, is_in_same_block: bool) -> bool:
    if ours.whole_key == theirs.whole_key:
        return is_distinctive(ours) and not isinstance(ours.node, ast.Return | ast.Raise)
    if not is_in_same_block or kind_of(ours.node) != kind_of(theirs.node):
        return False
    if ours.children:
        has_like_block = likeness(block_shingles(ours.node), block_shingles(theirs.node)) >= ALIKE
        return ours.key == theirs.key and (is_distinctive(ours) or has_like_block)
    calls = call_of(ours.node), call_of(theirs.node)
    if calls[0] and calls[1] and key_of(calls[0].args[:1]) != key_of(calls[1].args[:1]):
        return False  # the first argument tells one entry of a table from the next
    is_alike = likeness(shingles_of(ours.key), shingles_of(theirs.key)) >= NEARLY_SAME
    return is_alike and subject_of(ours.node) == subject_of(theirs.node)
