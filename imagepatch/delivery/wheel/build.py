"""Plans a spec on a wheel, writes the patched copy, and verifies that before it gets its name."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.delivery.wheel.contents import SIGNATURES, patched_contents
from imagepatch.delivery.wheel.output import remove_superseded, staged_wheel
from imagepatch.delivery.wheel.plan import plan_wheel
from imagepatch.delivery.wheel.upstream import read_upstream
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.model import Spec
from imagepatch.targets.wheel import open_archive, open_wheel, wheel_view


class Built(NamedTuple):
    """There is no wheel if the result is not ok, or changes nothing."""

    result: Result
    path: Path | None = None
    version: str | None = None


def build_wheel(spec: Spec, source: str, folder: Path, policy: Policy) -> Built:
    with open_archive(source) as archive:
        view = wheel_view(archive, source)
        upstream = read_upstream(source, archive)
        result, changes, _ = plan_wheel(spec, view, policy)
        if not result.ok or not result.changes:
            return Built(result)
        contents = patched_contents(upstream, changes, spec.patches)
        path = folder / contents.file_name
        delivered = {patch.id for patch in result.patches if patch.state == "pending"}
        with staged_wheel(path, upstream, contents) as staged:
            _verify(staged, spec, delivered)
    notes = [
        f"left out {name}, since that signature is of upstream's files"
        for name in SIGNATURES
        if f"{upstream.dist_info}/{name}" in upstream.members
    ]
    notes += remove_superseded(path, delivered)
    return Built(replace(result, notes=(*result.notes, *notes)), path, contents.version)


def _verify(wheel: str, spec: Spec, delivered: set[str]) -> None:
    patches = tuple(patch for patch in spec.patches if patch.id in delivered)
    with open_wheel(wheel) as view:
        installed = replace(view, name="the patched wheel", pristine=False)
        result = plan_run(replace(spec, patches=patches, goals=()), installed, Policy(must_be_in_place=True)).result
    for patch in result.patches:
        if patch.state in ("pending", "drifted"):
            message = f"nothing was written, since {patch.id} would fail `verify` in the new wheel: {patch.message}"
            raise UsageError(message, patch.hint)
