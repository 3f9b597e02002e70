import click

import imagepatch
from imagepatch.building.build import build
from imagepatch.building.fragment import Overlay
from imagepatch.cli.options import build_options, format_option, with_spec
from imagepatch.cli.output import finish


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
    copies = [Overlay.parse(text) for text in overlays]
    result = build(
        spec,
        image,
        tag,
        overlays=copies,
        pythons=pythons,
        mounts=mounts,
        strict=strict,
        progress=lambda line: click.echo(line, err=True),
    )
    if result is None:
        raise BuildStopped(
            f"{tag} was not built: a patch has drifted or a goal is unmet", "the report is in the build's output above"
        )
    click.echo(
        f"built {tag}" if result.ok else f"{tag} was not tagged: the new image fails `verify`", err=format_ != "text"
    )
    finish(result, format_=format_)


class BuildStopped(imagepatch.ImagepatchError):
    exit_code = 1
