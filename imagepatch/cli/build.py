"""`imagepatch build`."""

import click

import imagepatch
from imagepatch.cli.options import build_options, format_option, with_access, with_spec
from imagepatch.cli.output import finish, print_error
from imagepatch.delivery.build import build
from imagepatch.delivery.build_request import Order
from imagepatch.delivery.overlay import parse_overlay, read_overlay
from imagepatch.report import json
from imagepatch.targets.reference import Access


@click.command("build")
@with_spec
@click.option("--from", "image", metavar="IMAGE", required=True, help="The image to patch.")
@click.option("--tag", "-t", metavar="IMAGE", required=True, help="The new image's name.")
@with_access
@build_options
@format_option("text", "json")
def command(
    spec: imagepatch.Spec,
    image: str,
    tag: str,
    access: Access,
    overlays: tuple[str, ...],
    pythons: tuple[str, ...],
    mounts: bool | None,
    strict: bool,
    prune: bool,
    format_: str,
) -> None:
    """Build a patched image, and verify it.

    With docker://HOST/NAME:TAG, oci:DIR or an archive, it adds one layer and needs no engine. Plain names mean Docker.

    \b
    Example:
      imagepatch build efa miles --from docker://example.org/miles:latest --tag docker://example.org/miles:patched
      imagepatch build efa miles --from miles:latest --overlay ./miles:/root/miles --tag miles:patched
    """
    order = Order(
        spec=spec,
        base=image,
        tag=tag,
        overlays=[read_overlay(parse_overlay(text)) for text in overlays],
        pythons=pythons,
        mounts=mounts,
        strict=strict,
        prune=prune,
        access=access,
    )
    built = build(order, progress=lambda line: click.echo(line, err=True))
    if built.was_stopped:
        (result,) = built.results
        message = f"{result.target} was not built: a patch has drifted or a goal is unmet"
        print_error(imagepatch.ImagepatchError(message, "follow the report's hints, then build again"), result)
        raise SystemExit(1)
    if not built.ok:
        is_broken = any(patch.verdict == "broken" for result in built.results for patch in result.patches)
        outcome = f"{tag} was not tagged: the new image fails {'a test' if is_broken else '`verify`'}"
    else:
        outcome = f"built {tag} ({built.digest})" if built.digest else f"built {tag}"
    click.echo(outcome, err=format_ != "text")
    if format_ == "json" and built.digest:
        click.echo(json.render(built.results, digest=built.digest))
    else:
        finish(*built.results, format_=format_)
