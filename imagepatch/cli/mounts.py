"""`imagepatch mounts`."""

from pathlib import Path

import click

import imagepatch
from imagepatch.api import as_done
from imagepatch.cli.options import IMAGE_FORMS, format_option, image_python_option, with_access, with_spec
from imagepatch.cli.output import print_notes
from imagepatch.delivery.mounts.formats import FORMATS, Launch, render
from imagepatch.delivery.mounts.output import ROOT, Output
from imagepatch.delivery.mounts.plan import MountPlan, plan_mounts
from imagepatch.plan.policy import Policy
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
@click.option("--check", is_flag=True, help="Write nothing, and fail unless DIR has the files for this image and spec.")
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
        result, plan = plan_mounts(spec, view, Policy(strict=strict))
    if plan is None:
        click.echo(text.render(result, tried_to_write=not check), err=True)
        raise SystemExit(1)
    folders = Output(output, plan.content)
    _arguments(plan, folders.usual_place, format_)  # a name that the launcher can't take fails before we write
    place = folders.find() if check else folders.write()
    if place is None:
        problem = f"{folders.usual_place} is missing or damaged"
        click.echo(text.printable(f"{output} is stale for {image}: {problem}; run this without --check"), err=True)
        raise SystemExit(1)
    click.echo(text.render(as_done(result, "applied")), err=True)
    print_notes(plan.notes)
    click.echo(_arguments(plan, place, format_))


def _arguments(plan: MountPlan, place: Path, format_: str) -> str:
    sources = {target: f"{place / ROOT}{target}" for target in plan.targets_for(format_)}
    return render(Launch(sources, plan.variables), format_)
