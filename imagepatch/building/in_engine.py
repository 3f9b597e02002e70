"""Builds a patched image in a Docker engine, verifies it, and only then tags it."""

import dataclasses
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from imagepatch.building import report
from imagepatch.building.bundle import MACHINES, pythons_for, write_bundle
from imagepatch.building.context import copy_overlay, copy_spec, spec_root
from imagepatch.building.dockerfile import render_fragment
from imagepatch.building.label import with_label
from imagepatch.building.order import Built, Order
from imagepatch.building.recipe import Copy, Recipe
from imagepatch.building.start import Start
from imagepatch.building.survey import Survey, survey
from imagepatch.building.verification import verify_built
from imagepatch.core.errors import ImagepatchError, MachineError
from imagepatch.core.results import Result
from imagepatch.targets import engine
from imagepatch.targets.container import ContainerTree
from imagepatch.targets.open import open_view


class _Base(NamedTuple):
    start: Start
    survey: Survey
    python: str  # such as 3.12
    machine: str


def build_in_engine(order: Order, progress: Callable[[str], None]) -> Built:
    """`progress` gets each line of the builder's output."""
    base = _engine_base(order)
    if base.machine not in MACHINES:
        hint = f"imagepatch covers {' and '.join(MACHINES)}"
        raise MachineError(f"the image {order.base} is for {base.machine}", hint)
    buildkit = engine.has_buildkit() if order.mounts is None else order.mounts
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        context, id_file = Path(scratch, "context"), Path(scratch, "id")
        recipe = _write_context(context, order, base, mounts=buildkit)
        # Only the finished image shows what its label must say. If we guess wrong, a second build changes just that.
        ours = [patch.id for patch in order.spec.patches]
        label = [*(patch for patch in base.survey.inherited.ids if patch not in ours), *ours]
        for _ in range(2):
            fragment = render_fragment(dataclasses.replace(recipe, change=with_label(recipe.change, label)))
            (context / "Dockerfile").write_text(f"FROM {order.base}\n{fragment}", encoding="utf-8")
            if failure := _docker_build(context, id_file, buildkit, progress):
                return Built([dataclasses.replace(failure, target=order.tag)], was_stopped=True)
            image = id_file.read_text().strip()
            with open_view(order.reference(image)) as view:
                result, in_place = verify_built(view, order, base.survey.inherited)
            if not result.ok or in_place == label:
                break
            label = in_place
    if result.ok:
        tagging = engine.docker("tag", image, order.tag)
        if tagging.returncode:
            raise MachineError(f"can't tag {image} as {order.tag}: {tagging.stderr.strip()}")
    return Built([dataclasses.replace(result, target=order.tag)])


def _engine_base(order: Order) -> _Base:
    with open_view(order.reference(order.base)) as view:
        assert isinstance(view.tree, ContainerTree)
        start = Start.of_image(view.config)
        return _Base(start, survey(order.spec, view, start), view.tree.python_version, view.tree.machine)


def _write_context(context: Path, order: Order, base: _Base, *, mounts: bool) -> Recipe:
    write_bundle(str(context / "tool"), pythons_for(base.python), [base.machine])
    copy_spec(order.spec, str(context / "spec"))
    overlays = []
    for number, overlay in enumerate(order.overlays):
        name = f"overlay-{number}"
        if os.path.isfile(overlay.source):
            name += f"/{os.path.basename(overlay.source)}"
        copy_overlay(overlay.source, str(context / name))
        overlays.append(Copy(name, overlay.destination))
    return Recipe(
        spec=order.spec,
        change=base.survey.change,
        spec_root=spec_root(order.spec),
        inputs=[Copy("spec", ".")] if order.spec.files else [],
        start=base.start,
        owner=base.survey.owner,
        bundle="tool",
        overlays=overlays,
        mounts=mounts,
        strict=order.strict,
        prune=order.prune,
        final=base.start.config,
        pythons=order.pythons,
        apply_flags=[report.FLAG],
    )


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
