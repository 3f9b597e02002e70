import os

import click

from imagepatch.cli.options import System, format_option, with_system
from imagepatch.core.errors import UsageError
from imagepatch.loader.graph import Graph
from imagepatch.loader.search import Search
from imagepatch.planning.view import path_in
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
    graphs = []
    for file in files:
        path = path_in(tree, file)
        named = [] if "/" in file or tree.is_file(path) else search.plain_copies(file)
        if not named and not tree.is_file(path):
            raise UsageError(f"there is no file {tree.shown(path)}", "give the path of a library or a program")
        graphs.append(Graph(search, named[0].path if named else path))
    if search.cache_problem:
        click.echo(f"warning: /etc/ld.so.cache is ignored: {search.cache_problem}", err=True)
    if format_ == "json":
        click.echo(document(files=[*map(library_fields, graphs)]))
    else:
        click.echo(printable("\n".join(line for graph in graphs for line in library_lines(graph))))
    raise SystemExit(0 if all(map(loads, graphs)) else 1)
