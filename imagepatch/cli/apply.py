"""`imagepatch apply`."""

import click

import imagepatch
from imagepatch.api import apply_to, reference_to, review
from imagepatch.changes.config import ImageConfig
from imagepatch.cli.options import (
    build_report_option,
    format_option,
    with_image_start,
    with_policy,
    with_spec,
    with_target,
)
from imagepatch.cli.output import FORMATS, finish
from imagepatch.planning.policy import Policy


@click.command("apply")
@with_spec
@with_target
@with_policy
@click.option("--prune", is_flag=True, help="Take out the patches that this spec applied once, and no longer has.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
@format_option(*FORMATS)
@build_report_option
@with_image_start
def command(
    spec: imagepatch.Spec,
    target: imagepatch.Target,
    building: ImageConfig | None,
    dry_run: bool,
    format_: str,
    **flags: bool,
) -> None:
    """Put the patches in place.

    If one fails or a goal is unmet, nothing is written.

    \b
    Example:
      imagepatch apply miles --set router_timeout=900 --path ~/src/miles
    """
    reference, policy = reference_to(target)._replace(building=building), Policy(**flags)
    result = review(spec, reference, policy)[0] if dry_run else apply_to(spec, reference, policy)
    finish(result, format_=format_, show_diff=dry_run, tried_to_write=not dry_run)
