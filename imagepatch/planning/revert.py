"""Plans taking patches out again, from the record alone."""

from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.errors import MachineError, UsageError, choose_from
from imagepatch.core.results import PatchResult, Result
from imagepatch.fs.tree import is_inside
from imagepatch.planning.run import Plan
from imagepatch.planning.view import View
from imagepatch.planning.workspace import Workspace
from imagepatch.record.store import Store
from imagepatch.source.proof import prove


def plan_revert(ids: Sequence[str], view: View, store: Store, *, keep_changed: bool) -> Plan:
    if store.problem:
        fix = (
            "upgrade imagepatch"
            if store.is_newer
            else "reinstall the patched packages; the copies in `originals` beside it are named by their hash"
        )
        raise MachineError(f"can't revert: {store.problem}", fix)
    workspace = Workspace(view.tree, store)
    histories = {
        path: history
        for path, history in store.record.files.items()
        if not view.is_narrowed or view.covers(history.root, path)
    }
    known = list(dict.fromkeys(id for history in histories.values() for id in history.patches))
    for id in ids:
        if id not in known:
            hint = choose_from(id, known) if known else "give the same --root, --path and --state as to `apply`"
            raise UsageError(f"no patch `{id}` is recorded in {store.tree.shown(store.folder or '')}", hint)
    chosen = set(ids or known)
    refusals: dict[str, Drift] = {}
    for path, history in histories.items():
        if here := chosen.intersection(history.patches):
            try:
                if (
                    view.paths
                    and not any(is_inside(path, folder) for folder in view.paths)
                    and not history.latest.sha256
                ):
                    raise Drift("a file under --path", "a path elsewhere", fix="revert without --path")
                _revert_file(workspace, path, here, keep_changed)
            except Drift as drift:
                drift.path = path
                refusals.update(dict.fromkeys(here, drift))
    results = []
    for id in (id for id in known if id in chosen):
        files = tuple(view.tree.shown(path) for path, history in histories.items() if id in history.patches)
        if refusal := refusals.get(id):
            files = (view.tree.shown(refusal.path or ""),)
            results.append(
                PatchResult(
                    id,
                    "drifted",
                    "error",
                    files,
                    message=str(refusal),
                    expected=refusal.expected,
                    found=refusal.found,
                    hint=refusal.fix,
                )
            )
        elif any(id in history.patches and path in workspace.files for path, history in histories.items()):
            results.append(PatchResult(id, "pending", files=files, message="it would be reverted"))
        else:
            results.append(
                PatchResult(
                    id,
                    "skipped",
                    files=files,
                    message=(
                        "the file has changed since, so it is left as it is, with or without the patch, and forgotten"
                    ),
                )
            )
    changes = tuple(change._replace(path=view.tree.shown(change.path)) for change in workspace.changes())
    notes = () if known else (f"nothing is recorded in {store.tree.shown(store.folder or '')}",)
    return Plan(Result(tuple(results), (), changes, notes), workspace)


def _revert_file(workspace: Workspace, path: str, ids: set[str], keep_changed: bool) -> None:
    history = workspace.histories[path]
    current = history.latest.read(workspace, path)
    if history.latest.is_(current) and ids.isdisjoint(history.displaced):
        workspace.take_out(path, ids)
        result = workspace.files[path].data
        if workspace.histories[path].layers and path.endswith(".py") and result is not None:
            _check_the_rest_works(workspace, path, current.data, result)
    elif keep_changed or history.original.is_(current):
        if history.latest.is_(current) and any(layer.patch in ids for layer in history.layers):
            workspace.take_out(path, ids)
        history = workspace.histories[path]
        others = tuple(id for id in history.patches if id not in ids)
        layers = history.layers if workspace.is_as_recorded(path) else ()
        displaced = tuple(id for id in others if all(layer.patch != id for layer in layers))
        workspace.histories[path] = history._replace(layers=layers, displaced=displaced)
    else:
        fix = "add --keep-changed to leave this file as it is, and revert the rest"
        raise Drift("the file as imagepatch wrote it", "that it has changed since, by an overlay or by hand", fix=fix)


def _check_the_rest_works(workspace: Workspace, path: str, before: bytes | None, after: bytes) -> None:
    try:
        prove(before, after)
    except Drift as drift:
        others = " ".join(workspace.histories[path].patches)
        raise Drift(f"{others} to work without it", drift.found, fix=f"revert {others} too") from None
