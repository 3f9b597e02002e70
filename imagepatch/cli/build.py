"""`imagepatch build`."""

import click

import imagepatch
from imagepatch.building.build import Order, build
from imagepatch.building.recipe import parse_overlay
from imagepatch.cli.options import build_options, format_option, with_spec
from imagepatch.cli.output import finish, print_error


@click.command("build")
@with_spec
@click.option("--from", "image", metavar="IMAGE", required=True, help="The image to patch.")
@click.option("--tag", "-t", metavar="NAME", required=True, help="The new image's name.")
@build_options
@format_option("text", "json")
def command(
    spec: imagepatch.Spec,
    image: str,
    tag: str,
    overlays: tuple[str, ...],
    pythons: tuple[str, ...],
    mounts: bool | None,
    strict: bool,
    format_: str,
) -> None:
    """Build a patched image, and verify it.

    \b
    Example:
      imagepatch build efa miles --from miles:latest --overlay ./miles:/root/miles --tag miles:patched
    """
    copies = [parse_overlay(text) for text in overlays]
    order = Order(spec=spec, base=image, tag=tag, overlays=copies, pythons=pythons, mounts=mounts, strict=strict)
    result, was_stopped = build(order, progress=lambda line: click.echo(line, err=True))
    if was_stopped:
        message = f"{tag} was not built: a patch has drifted or a goal is unmet"
        print_error(imagepatch.ImagepatchError(message, "follow the report's hints, then build again"), result)
        raise SystemExit(1)
    outcome = f"built {tag}" if result.ok else f"{tag} was not tagged: the new image fails `verify`"
    click.echo(outcome, err=format_ != "text")
    finish(result, format_=format_)
