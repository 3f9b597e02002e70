"""The public functions. They return data and print nothing; the command line is built on them."""

import contextlib
import dataclasses
import errno
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from imagepatch.core.errors import MachineError, machine_errors
from imagepatch.core.results import Result, State
from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import is_inside
from imagepatch.planning.run import Plan, plan_run
from imagepatch.planning.verdict import Policy
from imagepatch.planning.view import DEFAULT_STATE, View, folder_view
from imagepatch.record.store import RECORD, Store
from imagepatch.spec import load as spec_loader
from imagepatch.spec.model import Spec

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Target:
    """A folder to patch. The default is this machine, with the `python3` on PATH.

    `root` is the image's `/`. `pythons` picks environments in it. `paths` names import roots instead, and then only
    steps on files run. `state` is the folder of the record.
    """

    root: StrPath = "/"
    pythons: Sequence[StrPath] = ()
    paths: Sequence[StrPath] = ()
    state: StrPath | None = None


def load(*sources: StrPath, params: Mapping[str, object] | None = None) -> Spec:
    """Read spec files, folders of them, or packs by name; without any, `imagepatch.yaml`."""
    with machine_errors():
        return spec_loader.load(_texts(sources), {name: str(value) for name, value in (params or {}).items()})


def plan(spec: Spec, target: Target | None = None, *, after_overlay: bool = False, strict: bool = False) -> Result:
    """What `apply` would do. Never writes."""
    return _read_only(spec, target or Target(), Policy(after_overlay, strict))


def verify(spec: Spec, target: Target | None = None, *, after_overlay: bool = False, strict: bool = False) -> Result:
    """Like `plan`, but a patch that is not in place yet fails too."""
    return _read_only(spec, target or Target(), Policy(after_overlay, strict, must_be_in_place=True))


def apply(spec: Spec, target: Target | None = None, *, after_overlay: bool = False, strict: bool = False) -> Result:
    """Put the patches in place. If the result is not `ok`, nothing was written."""
    policy = Policy(after_overlay, strict)
    return _carry_out(target or Target(), lambda view, store: plan_run(spec, view, store, policy), "applied")


def revert(*ids: str, target: Target | None = None, keep_changed: bool = False, dry_run: bool = False) -> Result:
    """Take the patches with these ids out again; without any, all that are recorded.

    A file that has changed since stops the run, unless `keep_changed` says to leave it and forget it.
    """
    from imagepatch.planning.revert import plan_revert

    def planner(view: View, store: Store) -> Plan:
        return plan_revert(ids, view, store, keep_changed=keep_changed)

    if dry_run:
        with machine_errors():
            return planner(*_open(target or Target())).result
    return _carry_out(target or Target(), planner, "reverted")


def _texts(paths: Sequence[StrPath] | StrPath) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _view(target: Target) -> View:
    return folder_view(os.fspath(target.root), _texts(target.pythons), _texts(target.paths))


def _state_folder(target: Target, view: View) -> str:
    default = f"{view.paths[0]}/.imagepatch" if view.paths else DEFAULT_STATE
    return os.path.realpath(target.state) if target.state else Folder(os.fspath(target.root)).on_disk(default)


def _open(target: Target) -> tuple[View, Store]:
    view = _view(target)
    state = _state_folder(target, view)
    moves_with_checkout = view.paths and is_inside(state, view.tree.shown(view.paths[0]))
    return view, Store(Folder(), state, view.tree, view.paths[0] if moves_with_checkout else "")


def _read_only(spec: Spec, target: Target, policy: Policy) -> Result:
    with machine_errors():
        return plan_run(spec, *_open(target), policy).result


def _carry_out(target: Target, planner: Callable[[View, Store], Plan], done: State) -> Result:
    """Plan and commit under the state folder's lock. The folder is made only if there is something to write."""
    from imagepatch.writing.folder import commit, locked, needs_recovery, recover

    root = os.fspath(target.root)
    with machine_errors():
        state = _state_folder(target, _view(target))
        planned = None
        if not os.path.isdir(state):
            planned = planner(*_open(target))
            # If the folder has appeared meanwhile, another run was writing while we read.
            if not planned.writes and not os.path.isdir(state):
                return planned.result
        with _state_errors(state), locked(state):
            view, store = _open(target)
            if needs_recovery(state, store):
                recover(root, state, store)
                planned = None
            elif not planned or os.path.exists(os.path.join(state, RECORD)):
                planned = planner(view, store)
            if planned:
                forgets = done == "reverted" and planned.workspace.histories != store.record.files
                if not (planned.writes or (planned.result.ok and forgets)):
                    return planned.result
                commit(root, state, planned.workspace)
                return _as_done(planned.result, done)
    return _carry_out(target, planner, done)  # recovery may have removed the folder that was locked


@contextlib.contextmanager
def _state_errors(state: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        path = os.fsdecode(error.filename or "")
        if (
            error.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
            and path
            and (is_inside(path, state) or is_inside(state, path))
        ):
            message = f"can't keep the record in {state}: {error.strerror}"
            raise MachineError(message, "run as root, or name a folder that you can write with --state") from error
        raise


def _as_done(result: Result, done: State) -> Result:
    # A pending patch without files waits for an environment that we can't set.
    patches = (
        dataclasses.replace(p, state=done, impact="", message=p.message * (done == "applied"))
        if p.state == "pending" and p.files
        else p
        for p in result.patches
    )
    return dataclasses.replace(result, patches=tuple(patches))
