"""`imagepatch capture`."""

import dataclasses

import click

from imagepatch.authoring.capture.destination import Destination
from imagepatch.authoring.capture.edits import from_checkout, from_diff
from imagepatch.authoring.capture.installed import from_package
from imagepatch.authoring.capture.run import write_captured
from imagepatch.authoring.draft import locked_specs
from imagepatch.cli.options import root_option
from imagepatch.core.codes import ACCEPTABLE
from imagepatch.core.errors import UsageError
from imagepatch.report.text import printable
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference

_OUTPUT = "captured.yaml"


@click.command("capture")
@click.argument("checkout", type=click.Path(), required=False)
@click.option(
    "--base", metavar="REF", default="HEAD", show_default=True, help="The commit that the checkout was edited from."
)
@click.option("--package", metavar="NAME", help="Capture the edits to this installed distribution.")
@click.option("--wheel", metavar="FILE", type=click.Path(), help="Its original, if that can't be downloaded.")
@click.option("--diff", metavar="FILE", type=click.Path(), help="Capture what this diff would do.")
@click.option("--strip", type=click.IntRange(0), help="Leading folders to drop from the diff's paths.")
@root_option
@click.option(
    "--python", metavar="PATH", type=click.Path(), help="Where the package, or the diff's target, is installed."
)
@click.option("--path", metavar="DIR", type=click.Path(), help="Or its import root.")
@click.option(
    "--state",
    metavar="DIR",
    type=click.Path(),
    envvar="IMAGEPATCH_STATE",
    help="Its state folder, if you gave `apply` one.",
)
@click.option("--id", "patch_id", help="The patch's id. With --into, a patch that has it is brought up to date.")
@click.option("--why", help="The reason to give in the patch.")
@click.option(
    "--accept",
    metavar="CODE",
    type=click.Choice(list(ACCEPTABLE)),
    multiple=True,
    help="A drift that the patch accepts.",
)
@click.option("--output", "-o", metavar="FILE", type=click.Path(), help=f"The spec to write.  [default: {_OUTPUT}]")
@click.option("--into", metavar="SPEC", type=click.Path(), help="Or a spec to add to. What it has applied is left out.")
def command(
    checkout: str | None,
    base: str,
    package: str | None,
    wheel: str | None,
    diff: str | None,
    strip: int | None,
    root: str,
    python: str | None,
    path: str | None,
    state: str | None,
    patch_id: str | None,
    why: str | None,
    accept: tuple[str, ...],
    output: str | None,
    into: str | None,
) -> None:
    """Write a patch from an edited git checkout, an edited installed package, or a diff.

    \b
    Example:
      imagepatch capture ~/src/trainer --output trainer.yaml
    """
    if (package and diff) or (checkout and package):
        raise UsageError("a checkout, --package and --diff each name the edits", "give one of them")
    if into and output:
        raise UsageError("--output and --into each name the spec", "give one of them")
    click.get_current_context().with_resource(locked_specs([into or output or _OUTPUT]))
    if into:
        destination = Destination.existing(into, patch_id, why)
    else:
        destination = Destination.new(output or _OUTPUT, patch_id, why)
    destination = dataclasses.replace(destination, accept=accept)
    if package or diff:
        folder = path or checkout
        pythons, paths = (python,) if python else (), (folder,) if folder else ()
        installed = Reference("folder", root, pythons=pythons, paths=paths, state=state)
        with open_view(installed) as view:
            if diff:
                edits = from_diff(view, diff, strip, accept)
            else:
                edits = from_package(view, package or "", wheel, destination)
            notes = write_captured(edits, destination)
    else:
        with from_checkout(checkout or path or ".", base) as edits:
            notes = write_captured(edits, destination)
    summary = f"wrote {destination.path}; applied to the original, it gives the edited code"
    click.echo(printable("\n".join([*notes, summary])))
