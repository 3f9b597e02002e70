import click

import imagepatch
from imagepatch.cli.options import format_option, image_option, with_policy, with_spec, with_target
from imagepatch.cli.output import FORMATS, finish
from imagepatch.cli.targets import results_for
from imagepatch.planning.verdict import Policy


@click.command("verify")
@with_spec
@with_target
@image_option
@with_policy
@format_option(*FORMATS)
def command(
    spec: imagepatch.Spec,
    target: imagepatch.Target,
    image: tuple[str, ...],
    after_overlay: bool,
    strict: bool,
    format_: str,
) -> None:
    """Say whether every patch is in place. Never writes.

    \b
    Example:
      imagepatch verify --image trainer:patched
    """
    finish(
        *results_for(spec, target, Policy(after_overlay, strict, must_be_in_place=True), {"image": image}),
        format_=format_,
    )
