"""`imagepatch dockerfile`."""

import contextlib
import copy
import json
import os

import click

import imagepatch
from imagepatch.cli.options import build_options, with_access, with_spec
from imagepatch.cli.output import print_notes
from imagepatch.core.errors import UsageError
from imagepatch.core.results import PatchResult
from imagepatch.delivery.dockerfile.base_image import Survey, survey
from imagepatch.delivery.dockerfile.block import Block
from imagepatch.delivery.dockerfile.caveats import caveats, refuse_blind_entrypoint, refuse_folder_over_link
from imagepatch.delivery.dockerfile.context_credentials import MissingLines, missing_lines
from imagepatch.delivery.dockerfile.fragment import render_fragment
from imagepatch.delivery.dockerfile.overriding_lines import undone_patches
from imagepatch.delivery.dockerfile.recipe import DEFAULT_BUNDLE, Copy, Recipe, inside, mountable_folders
from imagepatch.delivery.dockerfile.stage_state import Start
from imagepatch.delivery.label import Inherited, is_sure_to_apply, with_label
from imagepatch.delivery.operations import operations
from imagepatch.delivery.overlay import Overlay, parse_overlay
from imagepatch.report.text import patch_lines
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import ConfigChange
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Access, Reference


def _words(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    try:
        words = json.loads(text)
    except ValueError:
        words = text
    if words is None or (isinstance(words, list) and all(isinstance(word, str) for word in words)):
        return words
    raise click.BadParameter("""write a JSON list, such as '["/start.sh"]'""")


@click.command("dockerfile")
@with_spec
@build_options
@click.option("--from", "image", metavar="IMAGE", help="Read the base's user, entrypoint, command and loader path.")
@with_access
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
@click.option("--stage", metavar="NAME", help="With --update: the stage for the block, by its name or number.")
@click.option("--check", is_flag=True, help="With --update: write nothing, and fail if the block is stale.")
def command(
    spec: imagepatch.Spec,
    overlays: tuple[str, ...],
    pythons: tuple[str, ...],
    mounts: bool | None,
    strict: bool,
    prune: bool,
    image: str | None,
    access: Access,
    user: str | None,
    entrypoint: list[str] | None,
    cmd: list[str] | None,
    context: str | None,
    bundle: str | None,
    update: str | None,
    stage: str | None,
    check: bool,
) -> None:
    """Print the Dockerfile lines that apply a spec.

    \b
    Example:
      imagepatch dockerfile efa miles --overlay miles:/root/miles --update Dockerfile
    """
    if (check or stage) and not update:
        flag = "--check" if check else "--stage"
        raise UsageError(f"{flag} needs the Dockerfile to look at", "add --update Dockerfile")
    context = context or os.path.dirname(update or "") or "."
    copies = [parse_overlay(text) for text in overlays]
    block = Block(update, stage) if update else None
    base = open_view(Reference("image", image, pythons=pythons, access=access)) if image else contextlib.nullcontext()
    with base as view:
        start = Start.of_image(view.config) if view else Start()
        start.assume(user=user, entrypoint=entrypoint, command=cmd)
        final = copy.deepcopy(start)
        if block:
            start.follow(block)
            final.follow(block, to_the_end=True)
        change, owner, inherited = survey(spec, view, start) if view else Survey(config_change(spec.patches), owner="")
        print_notes(view.notes if view else ())
        for overlay in copies:
            if view and os.path.isdir(overlay.source):
                refuse_folder_over_link(overlay, view.tree)
    folders = mountable_folders(spec, context) if mounts is not False else []
    spec_files = [inside(path, context) for path in (*folders, *spec.files)]
    recipe = Recipe(
        spec=spec,
        change=_labelled(change, spec, inherited, is_result_known=not copies and not (prune and inherited.ids)),
        prune=prune,
        final=final.config,
        spec_root=context,
        inputs=[Copy(name, name) for name in spec_files],
        start=start,
        owner=owner,
        bundle=inside(bundle, context) if bundle else DEFAULT_BUNDLE,
        operations=operations(spec, [Overlay(inside(each.source, context), each.destination) for each in copies]),
        mounts=mounts is not False,
        strict=strict,
        pythons=pythons,
    )
    refuse_blind_entrypoint(recipe)
    fragment = render_fragment(recipe)
    missing = [f"there is no {each.source} to overlay yet" for each in copies if not os.path.exists(each.source)]
    unseen = [
        f"these lines name each diff in {os.path.abspath(folder)}, so write them again when you add one"
        for folder in spec.globbed_folders
        if folder not in folders
    ]
    for warning in (*missing, *unseen, *caveats(recipe, cure="give --from")):
        click.echo(f"warning: {warning}", err=True)
    leaks = missing_lines(copies, context, update)
    if block:
        _stop_if_undone(undone_patches(recipe, block, context), block)
        _ignore(leaks, check)
        _update(block, fragment, check)
    elif leaks:
        raise leaks[0].refusal()
    else:
        click.echo(fragment, nl=False)


def _labelled(
    change: ConfigChange, spec: imagepatch.Spec, inherited: Inherited, *, is_result_known: bool
) -> ConfigChange:
    """Lines that can't know which patches will be in place list none. They only clear a list that the base has."""
    if is_result_known and all(map(is_sure_to_apply, spec.patches)):
        return with_label(change, [*inherited.ids, *(patch.id for patch in spec.patches)])
    return with_label(change, []) if inherited.ids else change


def _stop_if_undone(undone: list[PatchResult], block: Block) -> None:
    for patch in undone:
        click.echo("\n".join(patch_lines(patch)), err=True)
    if any(patch.severity == "error" for patch in undone):
        click.echo(f"{block.path} would undo a patch; nothing was written", err=True)
        raise SystemExit(1)


def _ignore(leaks: list[MissingLines], check: bool) -> None:
    for leak in leaks:
        files = f"untracked files with credentials: {', '.join(leak.lines)}"
        if check:
            click.echo(f"{leak.path} lets in {files}; run this command without --check")
            raise SystemExit(1)
        leak.add()
        click.echo(f"{leak.path} now leaves out {files}; a leading ! includes one")


def _update(block: Block, fragment: str, check: bool) -> None:
    path = block.path
    if not block.update(fragment, write=not check):
        click.echo(f"{path} is current")
    elif check:
        click.echo(f"{path} is stale; run this command without --check")
        raise SystemExit(1)
    else:
        click.echo(f"updated {path}")
