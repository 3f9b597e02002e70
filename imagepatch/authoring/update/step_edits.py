"""The edit to a step that the two versions call for: the names that upstream has changed, and its code's new place."""

import contextlib
import posixpath
from collections.abc import Sequence

from imagepatch.authoring.update.rebase_state import RebaseState
from imagepatch.code.environments.modules import Module
from imagepatch.code.match.pattern import PatternError
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.fields import Invalid
from imagepatch.plan.advice import as_advice, joined, moved_to
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.plan.outcome import Advice
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.mends import with_new_name, with_value


def shown_fix(state: RebaseState, placed: Placed, merges: Sequence[Merge]) -> Advice | None:
    """None if the step needs none of them. It has not been tried."""
    edits: list[Advice] = []

    def latest() -> tuple[Patch, Placed]:
        patch = edits[-1].patch if edits else state.patch
        return patch, next(each for each in patch.file_steps if each.number == placed.number)

    with contextlib.suppress(Invalid, PatternError):
        for merge in merges:
            for old, new in merge.renames.items():
                if (mend := with_new_name(latest()[1].step, old, new)).edits:
                    edits.append(as_advice(mend._replace(news=f"{old} is {new} now"), *latest(), mend.edits[0].key))
            for piece in merge.pieces:
                scopes = getattr(latest()[1].step, "in_", ())
                old, new = (each.qualified_name if each else "" for each in (piece.scope, piece.home))
                if scopes and new and new != old and new not in scopes:
                    mend = with_value(latest()[1].step, "in", new)._replace(news=f"{old} is {new} now")
                    edits.append(as_advice(mend, *latest(), "in"))
            if module := _new_module(state, merge, latest()[1]):
                edits.append(moved_to(*latest(), module, state.applier.modules))
    return joined(edits) if edits else None


def _new_module(state: RebaseState, merge: Merge, placed: Placed) -> Module | None:
    texts = [piece.home.text if piece.home else merge.theirs for piece in merge.pieces]
    paths = {text.path for text in texts if text} - {merge.base.path}
    if len(paths) != 1:
        return None
    (path,) = paths
    whole = posixpath.join(merge.upstream.new.root, path)
    name = state.applier.modules.name_of(whole)
    is_named = name in placed.location.module or path in placed.location.file
    return None if is_named else Module(name, whole)
