"""`imagepatch env`."""

import json
import os

import click

import imagepatch
from imagepatch.building.launchers import shell_lines
from imagepatch.cli.options import format_option, with_spec
from imagepatch.node.layout import RUNTIME
from imagepatch.spec.config import config_change


@click.command("env")
@with_spec
@format_option("shell", "json", "ray", "env-file")
@click.option(
    "--from", "image", metavar="IMAGE", help="For json and env-file: start from this image's variables, not ours."
)
def command(spec: imagepatch.Spec, format_: str, image: str | None) -> None:
    """Print a spec's environment for a launcher.

    \b
    Example:
      eval "$(imagepatch env efa)"
    """
    if format_ == "shell":
        click.echo(shell_lines(spec), nl=False)
    elif format_ == "ray":
        click.echo(json.dumps(imagepatch.ray_runtime_env(spec), indent=2))
    elif format_ == "json":
        click.echo(json.dumps(_variables(spec, image), indent=2))
    else:
        for name, value in _variables(spec, image).items():
            click.echo(f"{name}={value}")
    if config_change(spec.patches).entrypoint:
        click.echo(f"note: the rest is decided on each node; start the job there with `{RUNTIME} exec --`", err=True)


def _variables(spec: imagepatch.Spec, image: str | None) -> dict[str, str]:
    from imagepatch.targets.engine import inspect

    return imagepatch.environment(spec, inspect(image).config.variables if image else os.environ)
