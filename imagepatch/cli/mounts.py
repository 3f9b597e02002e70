"""`imagepatch mounts`."""

import click

import imagepatch
from imagepatch.api import as_done
from imagepatch.cli.options import IMAGE_FORMS, format_option, image_python_option, with_access, with_spec
from imagepatch.cli.output import print_notes
from imagepatch.mounts.formats import FORMATS, caveats, render
from imagepatch.mounts.output import Output
from imagepatch.mounts.plan import plan_mounts
from imagepatch.planning.policy import Policy
from imagepatch.report import text
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Access, Reference


@click.command("mounts")
@with_spec
@click.option("--image", metavar="IMAGE", required=True, help=f"Patch {IMAGE_FORMS}.")
@click.option("--output", metavar="DIR", type=click.Path(), required=True, help="Where the changed files go.")
@with_access
@image_python_option
@click.option("--strict", is_flag=True, help="Warnings fail.")
@click.option("--check", is_flag=True, help="Write nothing, and fail unless DIR is right for this image and spec.")
@format_option(*FORMATS)
def command(
    spec: imagepatch.Spec,
    image: str,
    output: str,
    access: Access,
    pythons: tuple[str, ...],
    strict: bool,
    check: bool,
    format_: str,
) -> None:
    """Patch without a rebuild: write the changed files, and print what mounts them.

    \b
    Example:
      imagepatch mounts miles --image miles.sqsh --output ~/miles-mounts --format pyxis
    """
    with open_view(Reference("image", image, pythons=pythons, access=access)) as view:
        result, mounts, variables = plan_mounts(spec, view, Policy(strict=strict))
    if mounts is None:
        click.echo(text.render(result, tried_to_write=not check), err=True)
        raise SystemExit(1)
    folder = Output(output, mounts, variables)
    arguments = render(folder.launch, format_)
    if check and (path := folder.first_difference()):
        click.echo(text.printable(f"{output} is stale for {image}: {path} differs; run this without --check"), err=True)
        raise SystemExit(1)
    if not check:
        folder.write()
    click.echo(text.render(as_done(result, "applied")), err=True)
    print_notes([*mounts.notes, *caveats(folder.launch, format_)])
    click.echo(arguments)
