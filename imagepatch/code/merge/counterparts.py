"""Finds what has become of a base file's statements in the new version."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set

from imagepatch.code.align.outline import Statement, Text, is_distinctive
from imagepatch.code.align.pairing import kind_of, pair_statements, target_of
from imagepatch.code.align.sequences import ALIKE, gaps, likeness, matches
from imagepatch.code.align.syntax_keys import Key, block_shingles, head_nodes, key_of, shingles_of
from imagepatch.code.merge.changes import Change, Gap, Rewrite, Splice, owners_of
from imagepatch.code.merge.inlined_functions import host_of
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.syntax.walk import last_name

Pairs = dict[Statement, Statement]


class Counterparts:
    """`theirs` is the new version of the file, wherever that is now. It may have the names that `changes` give."""

    def __init__(self, theirs: Text | None, upstream: Upstream, changes: Sequence[Change] = ()) -> None:
        self._theirs, self.upstream = theirs, upstream
        self._changes = changes
        self._our_names = {change.base: change.ours.name for change in changes if isinstance(change, Rewrite)}
        self._scopes: dict[Statement, Statement | None] = {}
        self._pairs: dict[Statement, Pairs] = {}

    def of(self, statement: Statement) -> Statement | None:
        if statement.name or not statement.parent:
            if statement not in self._scopes:
                self._scopes[statement] = self._of_scope(statement)
            return self._scopes[statement]
        return self.in_same_scope(statement)

    def in_same_scope(self, statement: Statement) -> Statement | None:
        """Like `of`, but a definition that has left its scope is not looked for."""
        return self._pairs_in(statement.scope).get(statement)

    def new_in(self, scope: Statement) -> list[Statement]:
        """What upstream has added to the counterpart of one of the base's scopes."""
        theirs = self.of(scope)
        known = set(self._pairs_in(scope).values())
        return [statement for statement in theirs.beneath() if statement not in known] if theirs else []

    def gap_for(self, gap: Gap, *, is_loose: bool = False) -> Gap | None:
        """Between the counterparts of its neighbours. A loose one reaches to the nearest that are still there."""
        parent = self.of(gap.parent)
        if not parent:
            return None
        bounds = []
        for neighbour, step, edge in ((gap.above, -1, -1), (gap.below, 1, len(parent.children))):
            found = self._in_block(neighbour, parent)
            while is_loose and neighbour and not found:
                neighbour = neighbour.sibling(step)
                found = self._in_block(neighbour, parent)
            if neighbour and not found:
                return None
            bounds.append(found.position if found else edge)
        return Gap(parent, range(bounds[0] + 1, bounds[1])) if bounds[0] < bounds[1] else None

    def _in_block(self, statement: Statement | None, parent: Statement) -> Statement | None:
        found = self.in_same_scope(statement) if statement else None
        return found if found and found.parent is parent else None

    def reordered(self, statement: Statement) -> Statement | None:
        """An assignment that upstream has both changed and moved in its block. No other there may set that name."""
        parent, name = statement.parent, target_of(statement.node)
        if not parent or not name or sum(target_of(each.node) == name for each in statement.scope.beneath()) > 1:
            return None
        rivals = [each for each in self.new_in(statement.scope) if target_of(each.node) == name]
        if len(rivals) != 1 or rivals[0].parent is not self.of(parent):
            return None
        return rivals[0] if likeness(shingles_of(statement.key), shingles_of(rivals[0].key)) >= ALIKE else None

    def statement_with_calls(self, change: Rewrite) -> Statement | None:
        """For a change to the arguments of calls: the one new statement that makes them, however it differs."""
        ours = {key_of(node) for node in head_nodes(change.ours.node)}
        calls = [node for node in head_nodes(change.base.node) if isinstance(node, ast.Call)]
        callees = {key_of(call.func) for call in calls if key_of(call) not in ours}

        def makers(statements: Iterable[Statement]) -> list[Statement]:
            return [
                each
                for each in statements
                if callees & {key_of(node.func) for node in head_nodes(each.node) if isinstance(node, ast.Call)}
            ]

        scope = change.base.scope
        if any(not self.of(each) for each in makers(scope.beneath()) if each is not change.base):
            return None
        heirs = makers(self.new_in(scope))
        return heirs[0] if len(heirs) == 1 else None

    def has_left(self, statement: Statement) -> bool:
        """Whether another file has gained this statement."""
        scope = self.of(statement.scope)
        others = self.upstream.files_gaining(statement)
        return not statement.is_import and any(not scope or other.path != scope.text.path for other in others)

    def _pairs_in(self, scope: Statement) -> Pairs:
        if scope not in self._pairs:
            theirs = self.of(scope)
            self._pairs[scope] = _pair_scopes(scope, theirs, self._added_in(scope)) if theirs else {}
        return self._pairs[scope]

    def _added_in(self, scope: Statement) -> set[Key]:
        """If upstream has one of ours' new statements too, that is no new version of another."""
        gaps = [change.ours for change in self._changes if isinstance(change, Splice) and change.scope is scope]
        added = {_identity(each) for gap in gaps for each in gap.statements}
        return added - set(map(_identity, scope.beneath())) if added else added

    def _of_scope(self, definition: Statement) -> Statement | None:
        if not definition.parent:
            return self._theirs.top if self._theirs else None
        scope = self.of(definition.scope)
        namesake = _namesake(definition, scope) if scope else None
        if namesake and (not _may_only_forward(definition, namesake) or self._is_as_in_ours(definition, namesake)):
            return namesake
        if scope and not namesake and (renamed := scope.named(self._our_names.get(definition) or definition.name)):
            return renamed if renamed.name != definition.name else None
        home = self.upstream.home_of_definition(definition, scope) or namesake
        if home or not scope:
            return home
        return host_of(definition, scope, self._changes, self.upstream.old)

    def _is_as_in_ours(self, definition: Statement, namesake: Statement) -> bool:
        """The patch itself may have moved most of its code away."""
        owners = [pair for change in self._changes for pair in owners_of(change)]
        return any(base is definition and namesake.has_code_of(ours) for base, ours in owners)


def _identity(statement: Statement) -> Key:
    return (statement.name,) if statement.name else statement.whole_key


def _namesake(definition: Statement, scope: Statement) -> Statement | None:
    """A property and its setter share a name, and so do overloads."""
    before = [each for each in definition.scope.definitions[definition.name] if _role(each) == _role(definition)]
    now = [each for each in scope.definitions.get(definition.name, ()) if _role(each) == _role(definition)]
    if len(now) == len(before) == 1:
        return now[0]
    same_head = [each for each in now if each.key == definition.key]
    if len(same_head) == 1 and sum(each.key == definition.key for each in before) == 1:
        return same_head[0]
    return now[before.index(definition)] if len(now) == len(before) else None


def _role(definition: Statement) -> str:
    if definition.is_class:
        return "class"
    return "overload" if "overload" in map(last_name, definition.node.decorator_list) else "function"


def _may_only_forward(definition: Statement, namesake: Statement) -> bool:
    """Whether a function has kept its name and lost most of its code, which may then be elsewhere."""
    if definition.is_class:
        return False
    before, now = block_shingles(definition.node), block_shingles(namesake.node)
    return now.total() < before.total() and likeness(before, now) < ALIKE


def _pair_scopes(old: Statement, new: Statement, unpaired: Set[Key]) -> Pairs:
    """The statements of two versions of a function, class or module. One may have moved into another block."""
    pairs = {old: new, **_unique_pairs(old, new)}
    paired = set(pairs.values())
    for parent in (old, *old.beneath()):
        if parent not in pairs or (parent.name and parent is not old):
            continue
        # Those that have left the block would only confuse the order.
        children = [each for each in parent.children if each not in pairs or pairs[each].parent is pairs[parent]]
        staying = {pairs[each] for each in children if each in pairs}
        new_children = [each for each in pairs[parent].children if each not in paired or each in staying]
        new_children = [each for each in new_children if each in staying or _identity(each) not in unpaired]
        for one, other in _pairs_between(children, new_children, pairs):
            if one not in pairs and other not in paired:
                pairs[one] = other
                paired.add(other)
    return pairs


def _pairs_between(old: list[Statement], new: list[Statement], known: Pairs) -> list[tuple[Statement, Statement]]:
    """In the gaps that the known pairs leave."""
    kept = matches([known.get(each, each) for each in old], new)
    found = []
    for run in gaps(kept, len(old), len(new)):
        some, others = old[run.old.start : run.old.stop], new[run.new.start : run.new.stop]
        before, now = Counter(map(_identity, some)), Counter(map(_identity, others))
        for one, other in pair_statements([each.node for each in some], [each.node for each in others]).items():
            # Where twins have become more or fewer, nothing says which is which.
            identity = _identity(some[one])
            is_same = not some[one].name and identity == _identity(others[other])
            if not is_same or len(some) == len(others) or before[identity] == now[identity]:
                found.append((some[one], others[other]))
    return found


def _unique_pairs(old: Statement, new: Statement) -> Pairs:
    ours, theirs = _by_head(old), _by_head(new)
    return {found[0]: theirs[key][0] for key, found in ours.items() if len(found) == len(theirs.get(key, ())) == 1}


def _by_head(scope: Statement) -> dict[Hashable, list[Statement]]:
    """A scope's statements, apart from those that say too little to be told from others, such as `else:`."""
    found: dict[Hashable, list[Statement]] = {}
    for statement in scope.beneath():
        if statement.name:
            found.setdefault((kind_of(statement.node), statement.name), []).append(statement)
        elif is_distinctive(statement):
            found.setdefault(statement.key, []).append(statement)
    return found
