"""Runs `imagepatch test` in a container of an image, from a bundle."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from imagepatch.core.errors import ImagepatchError, MachineError
from imagepatch.core.results import Result
from imagepatch.delivery.build_context import copy_spec, spec_root
from imagepatch.delivery.bundle import pythons_for, write_bundle
from imagepatch.delivery.dockerfile import failure_report
from imagepatch.delivery.dockerfile.recipe import Recipe
from imagepatch.delivery.testing.runner import has_gpu
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Spec
from imagepatch.targets import engine
from imagepatch.targets.container import ContainerTree
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference


def run_tests_in_image(spec: Spec, reference: Reference, flags: list[str], progress: Callable[[str], None]) -> Result:
    """The image must be in the engine. `flags` are those of `test`, and `progress` gets each line that it prints."""
    with open_view(reference) as view:
        assert isinstance(view.tree, ContainerTree)
        python, machine = view.tree.python_version, view.tree.machine
    recipe = Recipe(
        spec=spec,
        change=ConfigChange(),
        operations=[],
        spec_root=spec_root(spec),
        mounts=False,
        final=view.config,
        pythons=reference.pythons,
    )
    command = [*recipe.command_for("test"), *flags, failure_report.FLAG, "--report-always"]
    command += [f"--path={path}" for path in reference.paths]
    if reference.state:
        command.append(f"--state={reference.state}")
    needs_gpu = has_gpu() and any(patch.test and patch.test.gpu for patch in spec.patches)
    reports: list[Result | ImagepatchError] = []

    def on_line(line: str) -> None:
        if report := failure_report.read_report(line):
            reports.append(report)
        else:
            progress(line)

    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        write_bundle(str(Path(scratch, "tool")), pythons_for(python), [machine])
        copy_spec(spec, str(Path(scratch, "spec")))
        engine.run_with_folder(reference.name, command, (scratch, recipe.home), on_line, gpus=needs_gpu)
    problem = f"the tests could not run in {reference.name}"
    if not reports:
        raise MachineError(problem, "Docker's output is above")
    if isinstance(reports[-1], ImagepatchError):
        raise MachineError(f"{problem}: {reports[-1].message}", reports[-1].hint)
    return reports[-1]
