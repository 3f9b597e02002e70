"""The public functions. They return data and print nothing; the command line is built on them."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from imagepatch.core.errors import MachineError, UsageError, machine_errors
from imagepatch.core.results import PatchResult, Result, State
from imagepatch.plan.policy import Policy
from imagepatch.plan.result import Plan
from imagepatch.plan.run import plan_run
from imagepatch.spec import load as spec_loader
from imagepatch.spec.choice import choose
from imagepatch.spec.model import Spec
from imagepatch.targets.folder import state_folder
from imagepatch.targets.open import each_view, open_view
from imagepatch.targets.reference import Access, Reference
from imagepatch.targets.view import View

if TYPE_CHECKING:
    from imagepatch.delivery.folder.state import StateWriter

StrPath = str | os.PathLike[str]
_Planner = Callable[[View], Plan]
_MOST_RETRIES = 20


@dataclass(frozen=True, kw_only=True)
class Target:
    """A folder to patch. The default is this machine, with the `python3` on PATH.

    `root` is the image's `/`. `pythons` picks environments in it. `paths` names import roots instead, and then only
    steps on files run. `state` is the folder of the record.

    `image` names an image instead of `root`, as `--image` does, for `plan` and `verify`. Those look at each of its
    platforms, or at `platform`, and return the result of the first that fails, or else of the first.
    """

    root: StrPath = "/"
    pythons: Sequence[StrPath] = ()
    paths: Sequence[StrPath] = ()
    state: StrPath | None = None
    image: StrPath | None = None
    platform: str | None = None
    insecure: bool = False


def load(
    *sources: StrPath, params: Mapping[str, object] | None = None, only: Sequence[str] = (), skip: Sequence[str] = ()
) -> Spec:
    """Read spec files, folders of them, or packs by name; without any, `imagepatch.yaml`.

    `only` and `skip` choose among the patches, by ids or globs.
    """
    texts = {name: str(value) for name, value in (params or {}).items()}
    with machine_errors():
        return choose(spec_loader.load(_texts(sources), texts), _texts(only), _texts(skip))


def plan(
    spec: Spec, target: Target | None = None, *, after_overlay: bool = False, strict: bool = False, prune: bool = False
) -> Result:
    """What `apply` would do. Never writes."""
    policy = Policy(after_overlay=after_overlay, strict=strict, prune=prune)
    return _worst(review(spec, reference_to(target), policy))


def verify(spec: Spec, target: Target | None = None, *, after_overlay: bool = False, strict: bool = False) -> Result:
    """Like `plan`, but a patch that is not in place yet fails too."""
    policy = Policy(after_overlay=after_overlay, strict=strict, must_be_in_place=True)
    return _worst(review(spec, reference_to(target), policy))


def apply(
    spec: Spec, target: Target | None = None, *, after_overlay: bool = False, strict: bool = False, prune: bool = False
) -> Result:
    """Put the patches in place. If the result is not `ok`, nothing was written.

    `prune` takes out the patches that this spec applied once, and no longer has.
    """
    policy = Policy(after_overlay=after_overlay, strict=strict, prune=prune)
    return apply_to(spec, reference_to(target), policy)


def apply_to(spec: Spec, reference: Reference, policy: Policy) -> Result:
    """For the command line; it is not public."""
    return as_done(_carry_out(reference, lambda view: plan_run(spec, view, policy)), "applied")


def revert(*ids: str, target: Target | None = None, keep_changed: bool = False, dry_run: bool = False) -> Result:
    """Take the patches with these ids out again; without any, all that are recorded.

    A file that has changed since stops the run, unless `keep_changed` says to leave it and forget it.
    """
    from imagepatch.plan.revert import plan_revert

    def planner(view: View) -> Plan:
        return plan_revert(ids, view, keep_changed=keep_changed)

    if dry_run:
        return _plan(reference_to(target), planner).result
    return as_done(_carry_out(reference_to(target), planner), "reverted")


def review(spec: Spec, reference: Reference, policy: Policy) -> list[Result]:
    """Plan a spec on each platform of any kind of target. For the command line; it is not public."""
    with machine_errors():
        return [plan_run(spec, view, policy).result for view in each_view(reference)]


def reference_to(target: Target | None) -> Reference:
    target = target or Target()
    folder = Reference(
        "folder",
        os.fspath(target.root),
        pythons=_texts(target.pythons),
        paths=_texts(target.paths),
        state=os.fspath(target.state) if target.state else None,
    )
    if target.image is None:
        if target.platform:
            raise UsageError("a Target has a platform, but no image", "give its image too")
        return folder
    if folder.name != "/":
        raise UsageError("a Target has both a root and an image", "give one of them")
    access = Access(platforms=(target.platform,) if target.platform else (), insecure=target.insecure)
    return folder._replace(kind="image", name=os.fspath(target.image), access=access)


def _worst(results: Sequence[Result]) -> Result:
    return next((result for result in results if not result.ok), results[0])


def _texts(paths: Sequence[StrPath] | StrPath) -> tuple[str, ...]:
    if isinstance(paths, str | os.PathLike):
        return (os.fspath(paths),)
    return tuple(os.fspath(path) for path in paths)


def _plan(reference: Reference, planner: _Planner) -> Plan:
    with machine_errors(), open_view(reference) as view:
        return planner(view)


def _carry_out(reference: Reference, planner: _Planner) -> Result:
    """A run with another state folder may write to the same files first. Then we plan again."""
    from imagepatch.delivery.destination import Outdated

    if reference.kind == "image":
        message = f"{reference.name} is an image, which can't be changed in place"
        raise UsageError(message, "use `imagepatch build` or `imagepatch mounts`")
    with machine_errors():
        for _ in range(_MOST_RETRIES):
            with contextlib.suppress(Outdated):
                return _plan_and_write(reference, planner)
        return _plan_and_write(reference, planner)


def _plan_and_write(reference: Reference, planner: _Planner) -> Result:
    """Under the state folder's lock. That folder is made only if there is something to write."""
    from imagepatch.delivery.folder.state import StateWriter

    state = StateWriter(state_folder(reference))
    planned = _plan_without_lock(reference, planner, state)
    if planned and not planned.changes.record:
        return planned.result
    with state.locked():
        if not planned or not state.is_empty():
            planned = _plan(reference, planner)
        if planned.changes.record:
            from imagepatch.delivery.folder.destination import FolderDestination

            try:
                FolderDestination(reference.name, state).write(planned.changes)
            except OSError:
                if not planned.changes.is_optional:
                    raise
    return planned.result


def _plan_without_lock(reference: Reference, planner: _Planner, state: "StateWriter") -> Plan | None:
    """None if there is a state folder, or one appears meanwhile: then another run may have written while we read."""
    if state.exists():
        return None
    try:
        planned = _plan(reference, planner)
    except MachineError:
        if state.exists():
            return None
        raise
    return None if state.exists() else planned


def as_done(result: Result, done: State) -> Result:
    """A plan's result, once it has been carried out. It is not public."""
    if not result.ok:
        return result
    return dataclasses.replace(
        result,
        patches=tuple(_patch_as_done(patch, done) for patch in result.patches),
        leftovers=tuple(_patch_as_done(patch, "reverted") for patch in result.leftovers),
    )


def _patch_as_done(patch: PatchResult, done: State) -> PatchResult:
    # A pending patch without files waits for an environment that we can't set.
    if patch.state != "pending" or not patch.files:
        return patch
    message = patch.message if done == "applied" else ""
    return dataclasses.replace(patch, state=done, impact="", message=message)
