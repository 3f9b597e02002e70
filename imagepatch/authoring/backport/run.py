"""Carries one upstream change to a target, and writes it into a spec."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from imagepatch.authoring.backport.changed_files import ChangedFile, Sides, changed_files, paths_in
from imagepatch.authoring.backport.commits import Commits, open_commits
from imagepatch.authoring.backport.description import name_of, subjects_of, upstream_of, why_of
from imagepatch.authoring.backport.layout import Layout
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
from imagepatch.code.environments.modules import Modules
from imagepatch.code.merge.package_versions import Release, Upstream
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Origin
from imagepatch.core.trees.listed import ListedTree
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.load import load
from imagepatch.spec.model import Spec
from imagepatch.targets.git import open_commit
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
    dry_run: bool


class _Change(NamedTuple):
    """In the direction that was asked for."""

    commits: Commits
    parent: str
    sides: Sides
    files: list[ChangedFile]
    old_paths: list[str]


def backport(request: Request) -> Update:
    draft = _draft_of(request)
    with _open_change(request) as change, open_unpatched(request.target, draft.spec) as target:
        _refuse_drift(draft.spec, target)
        patched = with_patches(target, draft.spec.patches).tree
        layout = _layout(change, target, patched)
        selection = Selection(change.files, change.sides, layout, patched, request.excluded)
        if not selection.carried:
            message = "; ".join([f"{name_of(change.commits)} changes no code of {target.name}", *selection.notes])
            raise UsageError(message, "check the commit, and that --to has the package which it changes")
        why = why_of(change.commits, reverse=request.reverse)
        patch = NewPatch(request.spec, {"id": request.id, "why": why, "upstream": upstream_of(change.commits)})
        patch.add_files(selection.carried, change.sides, layout, patched)
        notes = (*_extent(change.commits), *selection.notes)
        if not patch.steps:
            return _nothing_to_write(request, change, target, draft, notes)
        start = patch.added_to(draft)
        origins = {layout.installed(path): path for path in change.old_paths if layout.installed(path)}
        parent = _as_installed(change, origins)
        rebased = rebase_spec(dataclasses.replace(start, original=start.spec), parent, target, only=request.id)
        if all(each.id != request.id for each in rebased.draft.spec.patches):
            return _nothing_to_write(request, change, target, draft, notes)
        for file in selection.carried:
            _note_prerequisites(rebased, request.id, change, file, layout, Release(parent.tree, "/"), origins, patched)
    if not request.dry_run:
        os.makedirs(os.path.dirname(request.spec) or ".", exist_ok=True)
    session = conflict_folder.Session(
        [request.spec], dict(request.params), parent.name, request.target, rebased.conflicts, only=request.id
    )
    update = finish(rebased, session, conflict_folder.folder_beside(request.spec), (), dry_run=request.dry_run)
    return dataclasses.replace(update, notes=(*notes, *update.notes))


def _draft_of(request: Request) -> Draft:
    check_flag("id", request.id)
    folder = conflict_folder.folder_beside(request.spec)
    if conflict_folder.read_session(folder):
        raise UsageError(f"{folder} has conflicts", "settle them and run `imagepatch update --continue`, or remove it")
    if not os.path.lexists(request.spec):
        blank = Spec(patches=(), goals=(), sources=(request.spec,), params=dict(request.params), files=())
        return Draft(blank, blank, {})
    if not os.path.isfile(request.spec):
        raise UsageError(f"--into {request.spec} is not a file", "name a spec's file, which need not exist yet")
    draft = Draft.of(load([request.spec], request.params))
    for patch in draft.spec.patches:
        if patch.id == request.id:
            raise UsageError(f"the id `{request.id}` is taken, at {patch.origin}", "give another --id")
    return draft


@contextlib.contextmanager
def _open_change(request: Request) -> Iterator[_Change]:
    with open_commits(request.change) as commits:
        repository = commits.repository
        old, new = (commits.head, commits.base) if request.reverse else (commits.base, commits.head)
        with open_commit(repository.folder, old) as before, open_commit(repository.folder, new) as after:
            files = changed_files(repository, old, new)
            yield _Change(commits, old, Sides(before, after), files, paths_in(repository, old))


def _refuse_drift(spec: Spec, target: View) -> None:
    """The change is merged into what the spec's patches make of the target."""
    results = plan_run(spec, target, Policy()).result.patches if spec.patches else ()
    for patch in results:
        if patch.state == "drifted" and patch.severity == "error":
            hint = "run `imagepatch update` first, or name a new spec with --into"
            raise UsageError(f"{patch.id} ({patch.origin}) doesn't apply to {target.name}: {patch.message}", hint)


def _layout(change: _Change, target: View, tree: Tree) -> Layout:
    """In the environment that has the most of the changed files."""
    paths = [*change.old_paths, *(file.path for file in change.files)]
    layouts = [Layout(paths, Modules(tree, environment)) for environment in target.environments]
    return max(layouts, key=lambda layout: sum(bool(layout.installed(file.path)) for file in change.files))


def _as_installed(change: _Change, origins: Mapping[str, str]) -> View:
    """The parent commit, as an import root that has only the target's packages."""
    before = change.sides.before
    paths = {f"/{installed}": f"/{path}" for installed, path in origins.items() if before.is_file(f"/{path}")}
    modes = {installed: before.mode(path) for installed, path in paths.items()}
    tree = ListedTree(modes, lambda installed, limit: before.read(paths[installed], limit))
    return View(tree=tree, name=name_of(change.commits), paths=("/",), pristine=True)


def _extent(commits: Commits) -> list[str]:
    count = len(subjects_of(commits))
    return [f"the change is {count} commits, from {commits.base[:12]} to {commits.head[:12]}"] if count > 1 else []


def _note_prerequisites(
    rebased: RebasedSpec,
    patch: str,
    change: _Change,
    file: ChangedFile,
    layout: Layout,
    parent: Release,
    origins: dict[str, str],
    target: Tree,
) -> None:
    path = layout.installed(file.path)
    versions = Upstream(parent, Release(target, layout.root_of(path)))
    prerequisites = Prerequisites(change.commits.repository, change.parent, versions, origins)
    for note in prerequisites.notes(path, change.sides.of(file)[1].data or b"", rebased.conflicts):
        rebased.patches[patch].state.findings.append(note)


def _nothing_to_write(request: Request, change: _Change, target: View, draft: Draft, notes: Sequence[str]) -> Update:
    others = ", with the spec's patches," if draft.spec.patches else ""
    finding = Finding("dropped", f"{target.name}{others} has this change already, so nothing was written")
    return Update(
        old=name_of(change.commits),
        new=target.name,
        patches=(PatchUpdate(request.id, "dropped", (finding,), Origin(request.spec, 0)),),
        goals=(),
        changes=(),
        notes=tuple(notes),
        blocks={},
        spec=draft.spec,
        reference=request.target,
    )
