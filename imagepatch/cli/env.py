import json
import os

import click

import imagepatch
from imagepatch.building.render import render
from imagepatch.cli.options import format_option, with_spec
from imagepatch.node.layout import RUNTIME
from imagepatch.spec.settings import settings_of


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
    settings = settings_of(spec.patches)
    if format_ == "shell":
        click.echo(render("environment.sh.j2", rule=settings.path, variables=settings.variables), nl=False)
    elif format_ == "ray":
        click.echo(json.dumps(imagepatch.ray_runtime_env(spec), indent=2))
    else:
        from imagepatch.targets.engine import inspect

        variables = imagepatch.environment(spec, inspect(image).variables if image else os.environ)
        lines = "".join(f"{name}={value}\n" for name, value in variables.items())
        click.echo(json.dumps(variables, indent=2) + "\n" if format_ == "json" else lines, nl=False)
    if settings.needs_node:
        click.echo(f"note: the rest is decided on each node; start the job there with `{RUNTIME} exec --`", err=True)
