"""Builds a patched image in a Docker engine, verifies it, and only then tags it."""

import dataclasses
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.errors import ImagepatchError, MachineError
from imagepatch.core.results import PatchResult, Result
from imagepatch.delivery.build_context import copy_overlay, copy_spec, spec_root
from imagepatch.delivery.build_request import Built, Order
from imagepatch.delivery.bundle import MACHINES, pythons_for, write_bundle
from imagepatch.delivery.dockerfile import failure_report
from imagepatch.delivery.dockerfile.base_image import Survey, survey
from imagepatch.delivery.dockerfile.fragment import render_fragment
from imagepatch.delivery.dockerfile.recipe import Copy, Recipe, flags_for_tests
from imagepatch.delivery.dockerfile.stage_state import Start
from imagepatch.delivery.label import with_label
from imagepatch.delivery.operations import RunTests, Verify, operations
from imagepatch.delivery.overlay import Overlay, split_at_links
from imagepatch.delivery.testing.container import run_tests_in_image
from imagepatch.delivery.verification import verify_built
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.plan.trial import wheels_to_download
from imagepatch.targets import engine
from imagepatch.targets.container import ContainerTree
from imagepatch.targets.open import open_view
from imagepatch.targets.view import View
from imagepatch.targets.wanted_wheel import add_to_bundle


class _Base(NamedTuple):
    start: Start
    survey: Survey
    python: str  # such as 3.12
    machine: str
    overlays: list[Overlay]  # split at its links
    wheels: list[str]  # that the build will need from the package index
    as_built: Result | None  # what `verify` says of it, if there is nothing to do


def build_in_engine(order: Order, progress: Callable[[str], None]) -> Built:
    """`progress` gets each line of the builder's output."""
    base = _engine_base(order)
    if base.as_built:
        return tag_if_sound(order.base, base.as_built, order, progress)
    if base.machine not in MACHINES:
        hint = f"imagepatch covers {' and '.join(MACHINES)}"
        raise MachineError(f"the image {order.base} is for {base.machine}", hint)
    buildkit = engine.has_buildkit() if order.mounts is None else order.mounts
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch, engine.temporary_tag() as image:
        context = Path(scratch, "context")
        recipe = _write_context(context, order, base, mounts=buildkit)
        # Only the finished image shows what its label must say. If we guess wrong, a second build changes just that.
        ours = [patch.id for patch in order.spec.patches]
        label = [*(patch for patch in base.survey.inherited.ids if patch not in ours), *ours]
        for _ in range(2):
            fragment = render_fragment(dataclasses.replace(recipe, change=with_label(recipe.change, label)))
            (context / "Dockerfile").write_text(f"FROM {order.base}\n{fragment}", encoding="utf-8")
            if failure := _docker_build(context, image, buildkit, progress):
                return Built([dataclasses.replace(failure, target=order.tag)], was_stopped=True)
            with open_view(order.reference(image)) as view:
                result, in_place = verify_built(view, order, base.survey.inherited)
            if not result.ok or in_place == label:
                break
            label = in_place
        return tag_if_sound(image, result, order, progress)


def tag_if_sound(image: str, verified: Result, order: Order, progress: Callable[[str], None]) -> Built:
    """`image` is in the engine, and gets the order's tag if it has passed `verify` and passes its tests."""
    result = verified
    if result.ok and order.spec.has_tests:
        flags = flags_for_tests(after_overlay=bool(order.overlays))
        tested = run_tests_in_image(order.spec, order.reference(image), flags, progress)
        result = dataclasses.replace(result, patches=tuple(map(_with_verdict, result.patches, tested.patches)))
    if result.ok:
        engine.tag(image, order.tag)
    return Built([dataclasses.replace(result, target=order.tag)])


def _with_verdict(verified: PatchResult, tested: PatchResult) -> PatchResult:
    if tested.verdict == "untested":
        return verified
    severity = verified.severity if tested.severity == "ok" else tested.severity
    return dataclasses.replace(
        verified, severity=severity, verdict=tested.verdict, message=tested.message, output=tested.output
    )


def _engine_base(order: Order) -> _Base:
    with open_view(order.reference(order.base)) as view:
        assert isinstance(view.tree, ContainerTree)
        start = Start.of_image(view.config)
        found = survey(order.spec, view, start)
        return _Base(
            start=start,
            survey=found,
            python=view.tree.python_version,
            machine=view.tree.machine,
            overlays=[part for overlay in order.overlays for part in split_at_links(overlay, view.tree)],
            wheels=wheels_to_download(order.spec, view),
            as_built=_as_built(order, view, found),
        )


def _as_built(order: Order, view: View, found: Survey) -> Result | None:
    if order.overlays or not found.inherited.ids or not found.change.is_made_in(view.config):
        return None
    plan = plan_run(order.spec, dataclasses.replace(view, is_being_built=True), Policy(prune=order.prune))
    if plan.changes.record:
        return None
    result, in_place = verify_built(view, order, found.inherited)
    return result if result.ok and with_label(found.change, in_place).is_made_in(view.config) else None


def _write_context(context: Path, order: Order, base: _Base, *, mounts: bool) -> Recipe:
    write_bundle(str(context / "tool"), pythons_for(base.python), [base.machine])
    add_to_bundle(base.wheels, str(context / "tool"))
    copy_spec(order.spec, str(context / "spec"))
    overlays = []
    for number, overlay in enumerate(base.overlays):
        name = f"overlay-{number}"
        if os.path.isfile(overlay.source):
            name += f"/{os.path.basename(overlay.source)}"
        copy_overlay(overlay, str(context / name))
        overlays.append(Overlay(name, overlay.destination))
    return Recipe(
        spec=order.spec,
        change=base.survey.change,
        spec_root=spec_root(order.spec),
        inputs=[Copy("spec", ".")] if order.spec.files else [],
        start=base.start,
        owner=base.survey.owner,
        bundle="tool",
        # Those two are done on the finished image, where they leave no trace.
        operations=[each for each in operations(order.spec, overlays) if each not in (Verify(), RunTests())],
        mounts=mounts,
        strict=order.strict,
        prune=order.prune,
        final=base.start.config,
        pythons=order.pythons,
        apply_flags=[failure_report.FLAG],
    )


def _docker_build(context: Path, tag: str, buildkit: bool, progress: Callable[[str], None]) -> Result | None:
    """Returns the result of the `apply` that stopped the build, if one did."""
    failure: Result | ImagepatchError | None = None
    last_line = ""

    def on_line(line: str) -> None:
        nonlocal failure, last_line
        if reported := failure_report.read_report(line):
            failure = reported
        else:
            last_line = line.strip() or last_line
            progress(line)

    if engine.build(str(context), tag, on_line, buildkit=buildkit):
        return None
    if isinstance(failure, Result):
        return failure
    if failure:
        raise MachineError(f"the build failed: {failure.message}", failure.hint or "Docker's output is above")
    raise MachineError(f"the build failed: {last_line}", "Docker's output is above")
