"""`imagepatch libs`."""

import os

import click

from imagepatch.cli.options import System, format_option, with_system
from imagepatch.core.errors import UsageError
from imagepatch.fs.folder import Folder
from imagepatch.loader.graph import Graph
from imagepatch.loader.search import Search
from imagepatch.report.json import document
from imagepatch.report.libraries import library_fields, library_lines, loads
from imagepatch.report.text import printable


@click.command("libs")
@click.argument("files", metavar="FILE...", type=click.Path(), nargs=-1, required=True)
@with_system
@format_option("text", "json")
def command(files: tuple[str, ...], system: System, format_: str) -> None:
    """Show which copy of each library the loader picks, and why. Runs nothing.

    FILE is a path, or a library's name to look up.

    \b
    Example:
      imagepatch libs /opt/amazon/ofi-nccl/lib/libnccl-net-ofi.so
    """
    tree = system.tree
    search = Search(tree, system.variables, os.getcwd() if tree.live else "/")
    graphs = [Graph(search, _located(file, tree, search)) for file in files]
    if search.cache_problem:
        click.echo(f"warning: /etc/ld.so.cache is ignored: {search.cache_problem}", err=True)
    if format_ == "json":
        click.echo(document(files=[library_fields(graph) for graph in graphs]))
    else:
        click.echo(printable("\n".join(line for graph in graphs for line in library_lines(graph))))
    raise SystemExit(0 if all(map(loads, graphs)) else 1)


def _located(file: str, tree: Folder, search: Search) -> str:
    path = tree.inner_path(file)
    if tree.is_file(path):
        return path
    copies = [] if "/" in file else search.plain_copies(file)
    if not copies:
        raise UsageError(f"there is no file {tree.shown(path)}", "give the path of a library or a program")
    return copies[0].path
