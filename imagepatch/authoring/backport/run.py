"""Carries one upstream change to a target, and writes it into a spec."""

import dataclasses
import os
from collections.abc import Mapping, Sequence

from imagepatch.authoring.backport.change import Change, open_change
from imagepatch.authoring.backport.commits import Commits
from imagepatch.authoring.backport.description import name_of, release_with, subjects_of, upstream_of, why_of
from imagepatch.authoring.backport.layout import Layout, layout_of
from imagepatch.authoring.backport.new_patch import NewPatch
from imagepatch.authoring.backport.prerequisites import Prerequisites
from imagepatch.authoring.backport.selection import Selection
from imagepatch.authoring.capture.destination import check_flag
from imagepatch.authoring.draft import Draft
from imagepatch.authoring.update import conflict_folder
from imagepatch.authoring.update.rebase import RebasedSpec, rebase_spec, with_patches
from imagepatch.authoring.update.result import Finding, PatchUpdate, Update
from imagepatch.authoring.update.run import finish
from imagepatch.authoring.update.versions import open_unpatched
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Origin
from imagepatch.core.trees.listed import ListedTree
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.choice import choose
from imagepatch.spec.load import load
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View


@dataclasses.dataclass(frozen=True, kw_only=True)
class Request:
    change: str  # REPO@COMMIT
    target: Reference
    spec: str
    id: str
    reverse: bool
    excluded: Sequence[str]
    params: Mapping[str, str]
    only: Sequence[str]  # these two choose the spec's patches that the new one builds on
    skip: Sequence[str]
    dry_run: bool


def backport(request: Request) -> Update:
    draft = _draft_of(request)
    with open_change(request.change, reverse=request.reverse) as change:
        with open_unpatched(request.target, draft.spec) as target:
            _refuse_drift(draft.spec, target)
            patched = with_patches(target, draft.spec.patches)
            selection = Selection(change, layout_of(change, patched), request.excluded)
            if not selection.carried:
                message = "; ".join([f"{name_of(change.commits)} changes no code of {target.name}", *selection.notes])
                raise UsageError(message, "check the commit, and that --to has the package which it changes")
            rebased = _rebased(request, change, selection, draft, target)
        update = _written(request, change, rebased) if rebased else _nothing_to_write(request, change, target, draft)
        return dataclasses.replace(update, notes=(*_extent(change.commits), *selection.notes, *update.notes))


def _rebased(request: Request, change: Change, selection: Selection, draft: Draft, target: View) -> RebasedSpec | None:
    """None if the target has all of the change."""
    why = why_of(change.commits, reverse=request.reverse)
    patch = NewPatch(request.spec, {"id": request.id, "why": why, "upstream": upstream_of(change.commits)})
    patch.add_files(selection.carried, change, selection.layout)
    if not patch.steps:
        return None
    start, parent = patch.added_to(draft), _parent_as_installed(change, selection.layout)
    rebased = rebase_spec(dataclasses.replace(start, original=start.spec), parent, target, only=request.id)
    if all(each.id != request.id for each in rebased.draft.spec.patches):
        return None
    prerequisites = Prerequisites(change, selection.layout, parent.tree)
    for file in selection.carried:
        for note in prerequisites.notes(file, rebased.conflicts):
            rebased.patches[request.id].state.findings.append(note)
    if rebased.conflicts and not request.reverse and (tag := release_with(change.commits, target.name)):
        words = f"the release {tag} has this commit in its history, so the conflicts may only be later changes to it"
        rebased.patches[request.id].state.findings.append(Finding("note", words))
    return rebased


def _written(request: Request, change: Change, rebased: RebasedSpec) -> Update:
    if not request.dry_run:
        os.makedirs(os.path.dirname(request.spec) or ".", exist_ok=True)
    session = conflict_folder.Session(
        sources=[request.spec],
        params=dict(request.params),
        old=name_of(change.commits),
        new=request.target,
        conflicts=rebased.conflicts,
        only=request.id,
        skipped=rebased.draft.spec.skipped_ids,
    )
    return finish(rebased, session, conflict_folder.folder_beside(request.spec), (), dry_run=request.dry_run)


def _draft_of(request: Request) -> Draft:
    check_flag("id", request.id)
    folder = conflict_folder.folder_beside(request.spec)
    if conflict_folder.read_session(folder):
        raise UsageError(f"{folder} has conflicts", "settle them and run `imagepatch update --continue`, or remove it")
    if not os.path.lexists(request.spec):
        blank = Spec(patches=(), goals=(), sources=(request.spec,), params=dict(request.params), files=())
        return Draft.of(choose(blank, request.only, request.skip))
    if not os.path.isfile(request.spec):
        raise UsageError(f"--into {request.spec} is not a file", "name a spec's file, which need not exist yet")
    draft = Draft.of(choose(load([request.spec], request.params), request.only, request.skip))
    for patch in draft.spec.all_patches:
        if patch.id == request.id:
            raise UsageError(f"the id `{request.id}` is taken, at {patch.origin}", "give another --id")
    return draft


def _refuse_drift(spec: Spec, target: View) -> None:
    """The change is merged into what the spec's patches make of the target."""
    results = plan_run(spec, target, Policy()).result.patches if spec.patches else ()
    for patch in results:
        if patch.state == "drifted" and patch.severity == "error":
            hint = "name a target that it applies to, run `imagepatch update` first, or leave it out with --skip"
            raise UsageError(f"{patch.id} ({patch.origin}) doesn't apply to {target.name}: {patch.message}", hint)


def _parent_as_installed(change: Change, layout: Layout) -> View:
    """The parent commit, as an import root that has only the target's packages."""
    before = change.before
    paths = {f"/{installed}": f"/{path}" for installed, path in layout.origins.items() if before.is_file(f"/{path}")}
    modes = {installed: before.mode(path) for installed, path in paths.items()}
    tree = ListedTree(modes, lambda installed, limit: before.read(paths[installed], limit))
    return View(tree=tree, name=name_of(change.commits), paths=("/",), pristine=True)


def _extent(commits: Commits) -> list[str]:
    count = len(subjects_of(commits))
    return [f"the change is {count} commits, from {commits.base[:12]} to {commits.head[:12]}"] if count > 1 else []


def _nothing_to_write(request: Request, change: Change, target: View, draft: Draft) -> Update:
    others = ", with the spec's patches," if draft.spec.patches else ""
    finding = Finding("dropped", f"{target.name}{others} has this change already")
    return Update(
        old=name_of(change.commits),
        new=target.name,
        patches=(PatchUpdate(request.id, "dropped", (finding,), Origin(request.spec, 0)),),
        goals=(),
        changes=(),
        blocks={},
        spec=draft.spec,
        reference=request.target,
    )
