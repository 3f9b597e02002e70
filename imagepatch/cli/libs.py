"""`imagepatch libs`."""

import os
import posixpath
from typing import NoReturn

import click

from imagepatch.cli.options import System, format_option, one_image_option, with_access, with_system
from imagepatch.cli.output import print_notes
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.tree import Tree
from imagepatch.node.doctor.loads import Loaders
from imagepatch.node.loader.search import Search
from imagepatch.report.json import document
from imagepatch.report.libraries import library_fields, library_lines, loads
from imagepatch.report.text import printable
from imagepatch.targets.reference import Access, Reference


@click.command("libs")
@click.argument("files", metavar="FILE...", type=click.Path(), nargs=-1, required=True)
@with_system
@one_image_option
@with_access
@format_option("text", "json")
def command(files: tuple[str, ...], system: System, image: str | None, access: Access, format_: str) -> None:
    """Show which copy of each library the loader picks, and why. Runs nothing.

    FILE is a path, or a library's name to look up.

    \b
    Example:
      imagepatch libs /opt/amazon/ofi-nccl/lib/libnccl-net-ofi.so
    """
    if not image:
        folder = system.tree
        search = Search(folder, system.variables, os.getcwd() if folder.live else "/")
        _show([(file, folder.inner_path(file)) for file in files], folder, search, format_)
    if not system.tree.live:
        raise UsageError("--root and --image each name what to look at", "give one of them")
    from imagepatch.targets.open import open_view

    with open_view(Reference("image", image, access=access)) as view:
        print_notes(view.notes)
        search = Search(view.tree, {**(view.config.variables or {}), **system.overrides})
        _show([(file, posixpath.join("/", file)) for file in files], view.tree, search, format_)


def _show(paths: list[tuple[str, str]], tree: Tree, search: Search, format_: str) -> NoReturn:
    """`paths` has each file as it was given, and as a path in the tree."""
    loaders = Loaders(search)
    located = [_located(file, path, tree, search) for file, path in paths]
    loaded = [loaders.loader_of(path).load_alone(path) for path in located]
    if search.cache_problem:
        click.echo(f"warning: /etc/ld.so.cache is ignored: {search.cache_problem}", err=True)
    if format_ == "json":
        click.echo(document(files=[library_fields(load) for load in loaded]))
    else:
        click.echo(printable("\n".join(line for load in loaded for line in library_lines(load))))
    raise SystemExit(0 if all(map(loads, loaded)) else 1)


def _located(file: str, path: str, tree: Tree, search: Search) -> str:
    if tree.is_file(path):
        return path
    copies = [] if "/" in file else search.plain_copies(file)
    if not copies:
        raise UsageError(f"there is no file {tree.shown(path)}", "give the path of a library or a program")
    return copies[0].path
