"""`imagepatch apply`."""

import click

import imagepatch
from imagepatch.api import apply_to, reference_to, review
from imagepatch.cli.options import (
    build_report_option,
    format_option,
    with_image_start,
    with_policy,
    with_spec,
    with_target,
)
from imagepatch.cli.output import FORMATS, finish
from imagepatch.plan.policy import Policy
from imagepatch.spec.image_config import ImageConfig


@click.command("apply")
@with_spec
@with_target
@with_policy
@click.option("--prune", is_flag=True, help="Take out the patches that this spec applied once, and no longer has.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
@format_option(*FORMATS)
@build_report_option
@with_image_start
@click.option("--overlaid", multiple=True, hidden=True)
@click.option("--then-verify", is_flag=True, hidden=True)
def command(
    spec: imagepatch.Spec,
    target: imagepatch.Target,
    building: ImageConfig | None,
    overlaid: tuple[str, ...],
    then_verify: bool,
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
    if dry_run:
        result = review(spec, reference, policy)[0]
    elif building:
        from imagepatch.delivery.dockerfile.run_step import downloads_left_out, remove_stale_bytecode, verified

        remove_stale_bytecode(overlaid)
        with downloads_left_out(spec):
            result = apply_to(spec, reference, policy)
            if result.ok and then_verify:
                result = verified(result, spec, reference, policy, overlaid)
    else:
        result = apply_to(spec, reference, policy)
    finish(result, format_=format_, show_diff=dry_run, tried_to_write=not dry_run)
