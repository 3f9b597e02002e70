"""Starts an update, or continues one, and writes its result."""

import contextlib
from collections.abc import Sequence

from imagepatch.authoring.draft import Draft, locked_specs
from imagepatch.authoring.update import conflict_folder
from imagepatch.authoring.update.conflict_folder import Session
from imagepatch.authoring.update.patch_conflict import PatchConflict, keys_of_all
from imagepatch.authoring.update.rebase import RebasedSpec, rebase_spec
from imagepatch.authoring.update.result import Update
from imagepatch.authoring.update.verdict import patch_updates
from imagepatch.authoring.update.versions import open_unpatched, refuse_other_project
from imagepatch.code.merge.markers import count_blocks
from imagepatch.core.errors import UsageError
from imagepatch.spec.choice import without
from imagepatch.spec.load import load
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Reference


def start(spec: Spec, old: Reference, new: Reference, *, dry_run: bool) -> Update:
    draft, folder = Draft.of(spec), conflict_folder.folder_for(spec.sources)
    earlier = conflict_folder.read_session(folder)
    conflicts = earlier.conflicts if earlier else []
    edited = [copy.file for conflict in conflicts for copy in conflict.copies if copy.is_edited]
    if edited and not dry_run:
        hint = f"finish that update with `imagepatch update --continue`, or remove {folder}"
        raise UsageError(f"{edited[0]} has edits that no update has taken up", hint)
    with contextlib.ExitStack() as stack:
        old_view, new_view = (stack.enter_context(open_unpatched(reference, spec)) for reference in (old, new))
        refuse_other_project(old_view, spec)
        rebased = rebase_spec(draft, old_view, new_view)
    session = Session(spec.sources, dict(spec.params), old_view.name, new, rebased.conflicts, skipped=spec.skipped_ids)
    return finish(rebased, session, folder, conflicts, dry_run=dry_run)


def resume(sources: Sequence[str], new: Reference | None = None, *, dry_run: bool) -> Update:
    """The spec is for the new version by now, but for its conflicts. So it is rebased from there to there."""
    folder = conflict_folder.folder_for(sources) if sources else conflict_folder.last_folder()
    session = conflict_folder.read_session(folder)
    if not session:
        raise UsageError(
            f"there is no update to continue in {folder}", "name its SPEC, or start one with --from and --to"
        )
    if new and new._replace(access=session.new.access) != session.new:
        raise UsageError(f"the update in {folder} is to another version", "leave out --to when you use --continue")
    draft = Draft.of(without(load(session.sources, session.params), session.skipped))
    with open_unpatched(session.new, draft.spec) as view:
        conflict_folder.adopt_added_files(session.conflicts, view.tree)
        rebased = rebase_spec(draft, view, view, session.conflicts, only=session.only)
    return finish(rebased, session._replace(conflicts=rebased.conflicts), folder, session.conflicts, dry_run=dry_run)


def finish(
    rebased: RebasedSpec, session: Session, folder: str, earlier: Sequence[PatchConflict], *, dry_run: bool
) -> Update:
    still_open = {copy.file for conflict in session.conflicts for copy in conflict.copies}
    ended = [conflict for conflict in earlier if still_open.isdisjoint(copy.file for copy in conflict.copies)]
    unused = [
        conflict for conflict in ended if conflict.is_edited and keys_of_all(rebased.resolved).isdisjoint(conflict.keys)
    ]
    notes = [f"{conflict.copies[0].file} was not used, since its part of the spec has changed" for conflict in unused]
    changes = rebased.draft.changes()
    if not dry_run:
        conflict_folder.name_copies(folder, session.conflicts, ended)
        with locked_specs(rebased.draft.spec.files):
            rebased.draft.write()
            conflict_folder.save(folder, session, done=[conflict for conflict in ended if conflict not in unused])
    return Update(
        old=session.old,
        new=rebased.proof.target,
        patches=tuple(patch_updates(rebased, session.only)),
        goals=rebased.proof.goals,
        changes=tuple(changes),
        notes=(*rebased.proof.notes, *([] if dry_run else notes)),
        blocks=_blocks(session.conflicts),
        spec=rebased.draft.spec,
        reference=session.new,
    )


def _blocks(conflicts: Sequence[PatchConflict]) -> dict[str, int]:
    """A copy that has failed its proof has none, and still needs an edit."""
    blocks = {}
    for conflict in conflicts:
        marked = [copy for copy in conflict.copies if copy.has_markers]
        named = [copy for copy in conflict.copies if copy.path == conflict.findings[0].file]
        blocks.update({copy.file or copy.path: count_blocks(copy.content) for copy in marked or named})
    return blocks
