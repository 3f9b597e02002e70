"""`imagepatch test`."""

import click

from imagepatch.cli.options import (
    build_report_option,
    format_option,
    path_option,
    python_option,
    state_option,
    with_image_start,
    with_policy,
    with_spec,
)
from imagepatch.cli.output import finish
from imagepatch.delivery.dockerfile.failure_report import report_line
from imagepatch.delivery.testing.targets import run_tests_on
from imagepatch.delivery.testing.verdicts import Options
from imagepatch.plan.policy import Policy
from imagepatch.report.progress import ShownProgress
from imagepatch.spec.image_config import ImageConfig
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Reference


@click.command("test")
@with_spec
@python_option
@path_option
@state_option
@click.option("--image", metavar="IMAGE", help="Run them in a container of this image, in Docker.")
@with_policy
@format_option("text", "json", "github", "markdown", "junit")
@build_report_option
@with_image_start
@click.option("--only-declared", is_flag=True, hidden=True)
@click.option("--report-always", is_flag=True, hidden=True)
def command(
    spec: Spec,
    pythons: tuple[str, ...],
    paths: tuple[str, ...],
    state: str | None,
    image: str | None,
    building: ImageConfig | None,
    only_declared: bool,
    report_always: bool,
    format_: str,
    **flags: bool,
) -> None:
    """Run each patch's test, without the patch and with it.

    It runs the target's code, and writes nothing to the target.

    \b
    Example:
      imagepatch test --python .venv
    """
    reference = Reference("folder", "/", pythons=pythons, paths=paths, state=state, building=building)
    if image:
        reference = reference._replace(kind="image", name=image)
    options = Options(policy=Policy(**flags), only_declared=only_declared, progress=ShownProgress())
    result = run_tests_on(spec, reference, options)
    if report_always:
        click.echo(report_line(result))
    else:
        finish(result, format_=format_)
