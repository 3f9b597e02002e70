import click

import imagepatch
from imagepatch.cli.options import format_option, with_policy, with_spec, with_target
from imagepatch.cli.output import FORMATS, finish


@click.command("verify")
@with_spec
@with_target
@with_policy
@format_option(*FORMATS)
def command(spec: imagepatch.Spec, target: imagepatch.Target, format_: str, **policy: bool) -> None:
    """Say whether every patch is in place. Never writes.

    \b
    Example:
      imagepatch verify --python /opt/venv
    """
    finish(imagepatch.verify(spec, target, **policy), format_)
