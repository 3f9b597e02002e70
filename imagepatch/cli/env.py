"""`imagepatch env`."""

import json

import click

import imagepatch
from imagepatch.cli.options import format_option, python_option, with_access, with_spec
from imagepatch.cli.output import print_notes
from imagepatch.delivery.launchers import runtime_env_for, shell_lines
from imagepatch.node.loader.path import VARIABLE
from imagepatch.spec.config import config_change
from imagepatch.targets.reference import Access, Reference


@click.command("env")
@with_spec
@format_option("shell", "json", "ray", "env-file")
@click.option("--from", "image", metavar="IMAGE", help="The job's image, for its loader path; or for ray, its code.")
@python_option
@with_access
def command(spec: imagepatch.Spec, format_: str, image: str | None, pythons: tuple[str, ...], access: Access) -> None:
    """Print a spec's environment for a launcher.

    \b
    Example:
      eval "$(imagepatch env efa)"
    """
    if format_ == "shell":
        click.echo(shell_lines(spec), nl=False)
    elif format_ == "ray":
        workers = Reference("image" if image else "folder", image or "/", pythons=pythons, access=access)
        click.echo(json.dumps(runtime_env_for(spec, None, workers), indent=2))
    elif format_ == "json":
        click.echo(json.dumps(_variables(spec, image, access), indent=2))
    else:
        for name, value in _variables(spec, image, access).items():
            click.echo(f"{name}={value}")
    if format_ != "ray" and any(patch.file_steps for patch in spec.patches):
        print_notes(["this has none of the spec's patches to files; `imagepatch run` gives a command both"])
    if config_change(spec.patches).entrypoint:
        click.echo("note: the rest is decided on each node, by the runtime in the patched image", err=True)


def _variables(spec: imagepatch.Spec, image: str | None, access: Access) -> dict[str, str]:
    """Never from our own environment: these values are for another machine, or for a container."""
    change = config_change(spec.patches)
    if image:
        from imagepatch.targets.image import image_config

        inherited = image_config(Reference("image", image, access=access)).variables or {}
        return {**change.environment(inherited), **change.variables}
    variables = change.environment({})
    if variables.get(VARIABLE):
        print_notes([f"this {VARIABLE} has only the spec's folders, and replaces the image's; --from keeps those"])
    elif change.path:
        del variables[VARIABLE]  # an empty value would remove every folder
        print_notes([f"{VARIABLE} is left out: to remove folders from it, name the image with --from"])
    return variables
