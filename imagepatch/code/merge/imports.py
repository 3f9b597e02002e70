"""Merges imports by the names that they bind, and brings those that an edit needs into the file it has moved to."""

import ast
import itertools
import posixpath
from collections.abc import Iterable, Iterator

from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.align.pairing import clear_best
from imagepatch.code.align.syntax_keys import is_docstring
from imagepatch.code.merge.changes import Rewrite
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.verdicts import Clash, MergedChange
from imagepatch.code.syntax.imports import aliases_in, import_code
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.text import Edit

Bindings = dict[str, str]  # each imported name, with an import of it alone


def bindings_of(statements: Iterable[Statement]) -> Bindings:
    found = {}
    for node, alias in aliases_in(statement.node for statement in statements):
        code = import_code(node, [alias])
        found[code if alias.name == "*" else alias.asname or alias.name] = code
    return found


def lacking_imports(wanted: Bindings, before: Statement, block: Statement) -> Bindings:
    """Those that a block of theirs lacks. `before` is that block in the base. Raises Clash if a name is taken."""
    there, earlier = bindings_of(block.children), bindings_of(before.children)
    for name, code in wanted.items():
        is_new_import = there.get(name, code) not in (code, earlier.get(name))
        if is_new_import or (name in block.definitions and name not in before.definitions):
            raise Clash(f"upstream has its own {name} now")
    return {name: code for name, code in wanted.items() if there.get(name) != code}


def import_with_its_names(base: Statement, counterparts: Counterparts) -> Statement | None:
    """Of several imports from one module, the one that lists most of this one's names, wherever that stands now."""
    block = base.parent and base.is_import and counterparts.of(base.parent)
    if not block:
        return None
    wanted = set(bindings_of([base]).values())
    shared = {each: len(wanted.intersection(bindings_of([each]).values())) for each in block.children if each.is_import}
    return clear_best(shared, least=1)


def merge_import(change: Rewrite, theirs: Statement | None, counterparts: Counterparts) -> MergedChange | None:
    """Upstream may have the names in other statements. None if the change is for `theirs` like any other."""
    assert change.base.parent
    block = counterparts.of(change.base.parent)
    if not block:
        return None
    before, after = bindings_of([change.base]), bindings_of([change.ours])
    added = {name: code for name, code in after.items() if before.get(name) != code}
    removed = set(before.values()) - set(after.values())
    lacking = lacking_imports(added, change.base.parent, block)
    if removed & set(bindings_of(block.children).values()):
        return None
    is_same_module = theirs and getattr(theirs.node, "module", "") == getattr(change.ours.node, "module", None)
    if lacking == added and is_same_module:
        return None
    if removed and lacking:
        raise Clash(f"upstream has removed `{min(removed)}`, which the patch replaces")
    edits = [import_edit(block, lacking.values(), theirs)] if lacking else []
    return MergedChange(block.text.path, edits)


def import_edit(block: Statement, codes: Iterable[str], after: Statement | None = None) -> Edit:
    """By default after the imports that open the block, or else after its docstring or header."""
    opening = list(itertools.takewhile(lambda each: each.is_import or is_docstring(each.node), block.children))
    if opening and not after:
        after = opening[-1]
    number = after.lines.stop if after else block.head.stop
    indent = (after or block.children[0]).indent if block.children else ""
    return block.text.line_edit(range(number, number), "".join(f"{indent}{code}\n" for code in codes))


def imports_for(names: set[str], ours: Text, target: Text) -> Iterator[str]:
    """Those of ours that bind one of the names."""
    is_beside = posixpath.dirname(ours.path) == posixpath.dirname(target.path)
    for node, alias in aliases_in(statement.node for statement in ours.top.children):
        is_relative = isinstance(node, ast.ImportFrom) and node.level
        if bound_name(alias) in names and (is_beside or not is_relative):
            yield import_code(node, [alias])
