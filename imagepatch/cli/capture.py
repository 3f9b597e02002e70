"""`imagepatch capture`."""

import click

from imagepatch.authoring import edits
from imagepatch.authoring.capture import write_captured
from imagepatch.cli.options import root_option
from imagepatch.core.errors import UsageError
from imagepatch.report.text import printable
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference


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
    "--why", default="Captured from an edit; say here why it is needed.", help="The reason to give in each patch."
)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(),
    default="captured.yaml",
    show_default=True,
    help="The spec to write.",
)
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
    why: str,
    output: str,
) -> None:
    """Write a spec from an edited git checkout, an edited installed package, or a diff.

    \b
    Example:
      imagepatch capture ~/src/trainer --output trainer.yaml
    """
    if (package and diff) or (checkout and package):
        raise UsageError("a checkout, --package and --diff each name the edits", "give one of them")
    if package or diff:
        folder = path or checkout
        installed = Reference("folder", root, pythons=(python,) if python else (), paths=(folder,) if folder else ())
        with open_view(installed) as view:
            edited = edits.from_diff(view, diff, strip) if diff else edits.from_package(view, package or "", wheel)
    else:
        edited = edits.from_checkout(checkout or path or ".", base)
    notes = write_captured(edited, output, why)
    click.echo(printable("\n".join([*notes, f"wrote {output}; applied to the original, it gives the edited code"])))
