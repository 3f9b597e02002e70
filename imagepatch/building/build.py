"""Builds a patched image, verifies it, and only then tags it."""

import dataclasses
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from imagepatch.building.bundle import MACHINES, PYTHONS, write_bundle
from imagepatch.building.context import copy_overlay, copy_spec, spec_root
from imagepatch.building.fragment import Overlay, Recipe, render_fragment
from imagepatch.core.errors import MachineError, UsageError
from imagepatch.core.results import Result
from imagepatch.fs.tree import Tree
from imagepatch.planning.patches import PatchPlanner
from imagepatch.planning.run import plan_run
from imagepatch.planning.verdict import Policy
from imagepatch.planning.view import View
from imagepatch.planning.workspace import Workspace
from imagepatch.record.store import Store
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets import engine
from imagepatch.targets.container import ContainerTree, open_image
from imagepatch.targets.git import import_roots


class Survey(NamedTuple):
    base: engine.Base
    patches: list[Patch]  # those that apply to it
    python: str
    machine: str


def survey(spec: Spec, image: str, pythons: Sequence[str]) -> Survey:
    base = engine.inspect(image)
    with open_image(image, pythons) as (view, store):
        assert isinstance(view.tree, ContainerTree)
        patches = PatchPlanner(view, Workspace(view.tree, store), spec.patches).applicable
        # Given only a name, the classic builder's --chown wants a group of that name too.
        account = re.search(rf"^{re.escape(base.user)}:[^:]*:(\d+:\d+):", view.tree.text("/etc/passwd"), re.MULTILINE)
        return Survey(
            base._replace(owner=account[1] if account else ""), patches, view.tree.python_version, view.tree.machine
        )


def build(
    spec: Spec,
    image: str,
    tag: str,
    *,
    overlays: Sequence[Overlay],
    pythons: Sequence[str],
    mounts: bool | None,
    strict: bool,
    progress: Callable[[str], None],
) -> Result | None:
    """Returns what `verify` says of the new image, or None if a patch stopped the build."""
    if not re.fullmatch(r"(?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*(?::\w[\w.-]{0,127})?", tag):
        raise UsageError(f"--tag {tag} is not a valid image name", "use lower case, as in team/trainer:patched")
    base, patches, python, machine = survey(spec, image, pythons)
    if machine not in MACHINES:
        raise MachineError(f"the image {image} is for {machine}", f"imagepatch covers {' and '.join(MACHINES)}")
    mounts = engine.has_buildkit() if mounts is None else mounts
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        context = Path(scratch, "context")
        # If the first Python is too old, the launcher looks for another in the image.
        write_bundle(str(context / "tool"), [python] if int(python.split(".")[1]) >= 10 else PYTHONS, [machine])
        copy_spec(spec, str(context / "spec"))
        staged = []
        for number, overlay in enumerate(overlays):
            name = f"overlay-{number}" + f"/{os.path.basename(overlay.source)}" * os.path.isfile(overlay.source)
            copy_overlay(overlay.source, str(context / name))
            staged.append(Overlay(name, overlay.destination))
        inputs = [("spec", ".")] * bool(spec.files)
        recipe = Recipe(spec, patches, spec_root(spec), inputs, base, "tool", staged, mounts, strict, pythons)
        (context / "Dockerfile").write_text(f"FROM {image}\n{render_fragment(recipe)}", encoding="utf-8")
        built = _docker_build(context, Path(scratch, "id"), mounts, progress)
    if not built:
        return None
    with open_image(built, pythons) as (view, store):
        policy = Policy(bool(overlays), strict, must_be_in_place=True)
        result = plan_run(spec, view, store, policy).result
        for overlay in (overlay for overlay in overlays if result.ok and view.tree.is_dir(overlay.destination)):
            result = _with_unpatched_copies(result, spec, view.tree, overlay.destination, policy)
    if result.ok and (tagged := engine.docker("tag", built, tag)).returncode:
        raise MachineError(f"can't tag {built} as {tag}: {tagged.stderr.strip()}")
    return dataclasses.replace(result, target=tag)


def _with_unpatched_copies(result: Result, spec: Spec, tree: Tree, folder: str, policy: Policy) -> Result:
    """An overlay off the import path isn't patched, yet a job that starts in its folder imports it."""
    view = View(tree, paths=import_roots(tree, folder))
    copies = plan_run(dataclasses.replace(spec, goals=()), view, Store(tree, None, tree), Policy()).result.patches
    patches = []
    for patch, copy in zip(result.patches, copies, strict=True):
        if copy.state in ("pending", "drifted") and (
            unpatched := [file for file in copy.files if file not in patch.files and tree.is_file(file)]
        ):
            warning = (
                f"the overlay's {unpatched[0]} is not patched, since Python doesn't import from there; overlay "
                f"the installed copy, or put {folder} on the base's PYTHONPATH"
            )
            patch = dataclasses.replace(patch, severity=policy.warning, warnings=(*patch.warnings, warning))
        patches.append(patch)
    return dataclasses.replace(result, patches=tuple(patches))


def _docker_build(context: Path, id_file: Path, buildkit: bool, progress: Callable[[str], None]) -> str | None:
    lines: list[str] = []

    def on_line(line: str) -> None:
        lines.append(line)
        progress(line)

    style = ["--progress", "plain"] if buildkit else ["--force-rm"]
    arguments = ["build", "--network", "none", *style, "--iidfile", str(id_file), str(context)]
    if engine.stream(arguments, {**os.environ, "DOCKER_BUILDKIT": str(int(buildkit))}, on_line) == 0:
        return id_file.read_text().strip()
    if any(line.endswith("; nothing was written") for line in lines):
        return None
    reason = next((line.partition("error: ")[2] for line in lines if "error: " in line), "".join(lines[-1:]))
    raise MachineError(f"the build failed: {reason}", "Docker's output is above")
