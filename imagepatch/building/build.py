"""Builds a patched image in a Docker engine, verifies it, and only then tags it."""

import dataclasses
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from imagepatch.building import report
from imagepatch.building.bundle import MACHINES, PYTHONS, write_bundle
from imagepatch.building.context import copy_overlay, copy_spec, spec_root
from imagepatch.building.dockerfile import render_fragment
from imagepatch.building.recipe import Copy, Recipe
from imagepatch.building.survey import Survey, survey
from imagepatch.core.errors import ImagepatchError, MachineError, UsageError
from imagepatch.core.results import PatchResult, Result
from imagepatch.fs.tree import Tree
from imagepatch.planning.policy import Policy
from imagepatch.planning.run import plan_run
from imagepatch.planning.view import View
from imagepatch.spec.model import Spec
from imagepatch.targets import engine
from imagepatch.targets.git import import_roots
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference

_TAG = re.compile(r"(?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*(?::\w[\w.-]{0,127})?")
_OLDEST_MINOR = 10  # of the Pythons that can run the tool


@dataclass(frozen=True, kw_only=True)
class Order:
    """What the user asked to have built."""

    spec: Spec
    base: str
    tag: str
    overlays: Sequence[Copy] = ()
    pythons: Sequence[str] = ()
    mounts: bool | None = None  # None: if the engine can
    strict: bool = False


class Built(NamedTuple):
    """`result` is what `verify` says of the new image, or what the `apply` that stopped the build said."""

    result: Result
    was_stopped: bool = False


def build(order: Order, progress: Callable[[str], None]) -> Built:
    """`progress` gets each line of the builder's output."""
    if not _TAG.fullmatch(order.tag):
        raise UsageError(f"--tag {order.tag} is not a valid image name", "use lower case, as in team/trainer:patched")
    base = survey(order.spec, order.base, order.pythons)
    if base.machine not in MACHINES:
        hint = f"imagepatch covers {' and '.join(MACHINES)}"
        raise MachineError(f"the image {order.base} is for {base.machine}", hint)
    buildkit = engine.has_buildkit() if order.mounts is None else order.mounts
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        context, id_file = Path(scratch, "context"), Path(scratch, "id")
        _write_context(context, order, base, mounts=buildkit)
        if failure := _docker_build(context, id_file, buildkit, progress):
            return Built(dataclasses.replace(failure, target=order.tag), was_stopped=True)
        image = id_file.read_text().strip()
    result = _verify(image, order)
    if result.ok:
        tagging = engine.docker("tag", image, order.tag)
        if tagging.returncode:
            raise MachineError(f"can't tag {image} as {order.tag}: {tagging.stderr.strip()}")
    return Built(dataclasses.replace(result, target=order.tag))


def _write_context(context: Path, order: Order, base: Survey, *, mounts: bool) -> None:
    # If the image's first Python is too old, the launcher looks for another.
    can_run_tool = int(base.python.partition(".")[2]) >= _OLDEST_MINOR
    write_bundle(str(context / "tool"), [base.python] if can_run_tool else PYTHONS, [base.machine])
    copy_spec(order.spec, str(context / "spec"))
    overlays = []
    for number, overlay in enumerate(order.overlays):
        name = f"overlay-{number}"
        if os.path.isfile(overlay.source):
            name += f"/{os.path.basename(overlay.source)}"
        copy_overlay(overlay.source, str(context / name))
        overlays.append(Copy(name, overlay.destination))
    recipe = Recipe(
        spec=order.spec,
        change=base.change,
        spec_root=spec_root(order.spec),
        inputs=[Copy("spec", ".")] if order.spec.files else [],
        base=base.config,
        owner=base.owner,
        bundle="tool",
        overlays=overlays,
        mounts=mounts,
        strict=order.strict,
        pythons=order.pythons,
        apply_flags=[report.FLAG],
    )
    (context / "Dockerfile").write_text(f"FROM {order.base}\n{render_fragment(recipe)}", encoding="utf-8")


def _docker_build(context: Path, id_file: Path, buildkit: bool, progress: Callable[[str], None]) -> Result | None:
    """Returns the result of the `apply` that stopped the build, if one did."""
    failure: Result | ImagepatchError | None = None
    last_line = ""

    def on_line(line: str) -> None:
        nonlocal failure, last_line
        if reported := report.read_report(line):
            failure = reported
        else:
            last_line = line.strip() or last_line
            progress(line)

    style = ["--progress", "plain"] if buildkit else ["--force-rm"]
    arguments = ["build", "--network", "none", *style, "--iidfile", str(id_file), str(context)]
    if engine.stream(arguments, {**os.environ, "DOCKER_BUILDKIT": str(int(buildkit))}, on_line) == 0:
        return None
    if isinstance(failure, Result):
        return failure
    if failure:
        raise MachineError(f"the build failed: {failure.message}", failure.hint or "Docker's output is above")
    raise MachineError(f"the build failed: {last_line}", "Docker's output is above")


def _verify(image: str, order: Order) -> Result:
    policy = Policy(after_overlay=bool(order.overlays), strict=order.strict, must_be_in_place=True)
    with open_view(Reference("image", image, pythons=tuple(order.pythons))) as view:
        result = plan_run(order.spec, view, policy).result
        for overlay in order.overlays:
            if result.ok and view.tree.is_dir(overlay.destination):
                result = _with_unpatched_copies(result, order.spec, view.tree, overlay.destination, policy)
    return result


def _with_unpatched_copies(result: Result, spec: Spec, tree: Tree, folder: str, policy: Policy) -> Result:
    """An overlay off the import path isn't patched, yet a job that starts in its folder imports it."""
    view = View(tree=tree, paths=tuple(map(tree.real, import_roots(tree, folder))))
    copies = plan_run(dataclasses.replace(spec, goals=()), view, Policy()).result.patches
    patches = []
    for patch, copy in zip(result.patches, copies, strict=True):
        if unpatched := _unpatched_files(tree, patch, copy):
            warning = (
                f"the overlay's {unpatched[0]} is not patched, since Python doesn't import from there; overlay "
                f"the installed copy, or put {folder} on the base's PYTHONPATH"
            )
            patch = dataclasses.replace(patch, severity=policy.warning, warnings=(*patch.warnings, warning))
        patches.append(patch)
    return dataclasses.replace(result, patches=tuple(patches))


def _unpatched_files(tree: Tree, installed: PatchResult, copy: PatchResult) -> list[str]:
    if copy.state not in ("pending", "drifted"):
        return []
    return [file for file in copy.files if file not in installed.files and tree.is_file(file)]
