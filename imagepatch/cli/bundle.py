"""`imagepatch bundle`."""

import click

from imagepatch.delivery.bundle import MACHINES, PYTHONS, write_bundle
from imagepatch.delivery.dockerfile.recipe import DEFAULT_BUNDLE


@click.command("bundle")
@click.argument("folder", type=click.Path(), default=DEFAULT_BUNDLE)
@click.option(
    "--python-version",
    "pythons",
    metavar="3.X",
    multiple=True,
    help=f"Cover only these; the default is {', '.join(PYTHONS)}.",
)
@click.option("--arch", "machines", type=click.Choice(MACHINES), multiple=True, help="Cover only these.")
def command(folder: str, pythons: tuple[str, ...], machines: tuple[str, ...]) -> None:
    """Write the tool as a folder that runs in any image with Python.

    The lines of `imagepatch dockerfile` expect it in the build context.

    \b
    Example:
      imagepatch bundle && .imagepatch-bundle/imagepatch list
    """
    write_bundle(folder, pythons, machines)
    click.echo(f"wrote {folder}")
