import click

import imagepatch
from imagepatch.cli.options import format_option, with_policy, with_spec, with_target
from imagepatch.cli.output import FORMATS, finish


@click.command("check")
@with_spec
@with_target
@with_policy
@format_option(*FORMATS)
def command(spec: imagepatch.Spec, target: imagepatch.Target, format_: str, **policy: bool) -> None:
    """Say whether the patches would apply. Never writes.

    \b
    Example:
      imagepatch check --path ~/src/trainer
    """
    finish(imagepatch.plan(spec, target, **policy), format_)
