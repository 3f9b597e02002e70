import json
import os
from pathlib import Path

import click

import imagepatch
from imagepatch.building.fragment import DEFAULT_BUNDLE, Overlay, Recipe, caveats, inside, render_fragment, with_block
from imagepatch.cli.options import build_options, with_spec
from imagepatch.core.errors import UsageError
from imagepatch.targets import engine


def _words(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    try:
        words = None if text is None else json.loads(text)
    except ValueError:
        words = text
    if words is not None and not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise click.BadParameter("""write a JSON list, such as '["/start.sh"]'""")
    return words


@click.command("dockerfile")
@with_spec
@build_options
@click.option("--from", "image", metavar="IMAGE", help="Read the base's user, entrypoint, command and loader path.")
@click.option("--user", help="The base's user, if it is not root.")
@click.option("--entrypoint", metavar="JSON", callback=_words, help="The base's entrypoint; [] for none.")
@click.option("--cmd", metavar="JSON", callback=_words, help="The base's command.")
@click.option(
    "--context", metavar="DIR", type=click.Path(), help="The build context; by default that of --update, or here."
)
@click.option(
    "--bundle",
    metavar="DIR",
    type=click.Path(),
    help=f"Where the bundle is; by default {DEFAULT_BUNDLE} in the context.",
)
@click.option("--update", metavar="FILE", type=click.Path(), help="Keep the marked block of this Dockerfile current.")
@click.option("--check", is_flag=True, help="With --update: write nothing, and fail if the block is stale.")
def command(
    spec: imagepatch.Spec,
    overlays: tuple[str, ...],
    pythons: tuple[str, ...],
    mounts: bool | None,
    strict: bool,
    image: str | None,
    user: str | None,
    entrypoint: list[str] | None,
    cmd: list[str] | None,
    context: str | None,
    bundle: str | None,
    update: str | None,
    check: bool,
) -> None:
    """Print the Dockerfile lines that apply a spec.

    \b
    Example:
      imagepatch dockerfile efa miles --overlay miles:/root/miles --update Dockerfile
    """
    if check and not update:
        raise UsageError("--check needs the Dockerfile to look at", "add --update Dockerfile")
    context = context or os.path.dirname(update or "") or "."
    base, patches = engine.Base(), list(spec.patches)
    if image:
        from imagepatch.building.build import survey

        base, patches, *_ = survey(spec, image, pythons)
    base = base._replace(
        user=user or base.user,
        owner="" if user else base.owner,
        entrypoint=base.entrypoint if entrypoint is None else entrypoint,
        command=base.command if cmd is None else cmd,
    )
    names = [inside(path, context) for path in spec.files]
    copies = [Overlay(inside(source, context), destination) for source, destination in map(Overlay.parse, overlays)]
    tool = inside(bundle, context) if bundle else DEFAULT_BUNDLE
    recipe = Recipe(
        spec,
        patches,
        context,
        [(name, name) for name in names],
        base,
        tool,
        copies,
        mounts is not False,
        strict,
        pythons,
    )
    fragment = render_fragment(recipe)
    missing = [
        f"there is no {source} to overlay yet"
        for source, _ in map(Overlay.parse, overlays)
        if not os.path.exists(source)
    ]
    for caveat in missing + caveats(recipe):
        click.echo(f"warning: {caveat}", err=True)
    if update:
        _update(Path(update), fragment, check)
    else:
        click.echo(fragment, nl=False)


def _update(file: Path, fragment: str, check: bool) -> None:
    if not file.is_file():
        raise UsageError(f"there is no Dockerfile at {file}", "start one with its FROM line")
    old = file.read_bytes().decode(errors="surrogateescape")
    new = with_block(old, fragment, str(file))
    if new == old:
        click.echo(f"{file} is current")
    elif check:
        click.echo(f"{file} is stale; run this command without --check")
        raise SystemExit(1)
    else:
        from imagepatch.writing.folder import replace_file

        replace_file(str(file), new.encode(errors="surrogateescape"))
        click.echo(f"updated {file}")
