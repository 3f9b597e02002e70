"""`imagepatch verify`."""

import click

import imagepatch
from imagepatch.cli.options import (
    format_option,
    image_option,
    with_access,
    with_policy,
    with_spec,
    with_target,
)
from imagepatch.cli.output import FORMATS, finish
from imagepatch.cli.targets import results_for
from imagepatch.plan.policy import Policy
from imagepatch.targets.reference import Access


@click.command("verify")
@with_spec
@with_target
@image_option
@with_access
@with_policy
@format_option(*FORMATS)
def command(
    spec: imagepatch.Spec,
    target: imagepatch.Target,
    image: tuple[str, ...],
    access: Access,
    after_overlay: bool,
    strict: bool,
    format_: str,
) -> None:
    """Say whether every patch is in place. Never writes.

    \b
    Example:
      imagepatch verify --image trainer:patched
    """
    policy = Policy(after_overlay=after_overlay, strict=strict, must_be_in_place=True)
    finish(*results_for(spec, target, access, policy, {"image": image}), format_=format_)
