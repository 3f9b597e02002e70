"""`imagepatch list`."""

from typing import NamedTuple

import click

import imagepatch
from imagepatch.cli.options import format_option
from imagepatch.report.json import document
from imagepatch.report.text import detail, printable
from imagepatch.spec.load import load, read_document
from imagepatch.spec.packs import pack_paths
from imagepatch.spec.yaml_nodes import Scalar, Table


@click.command("list")
@click.argument("sources", metavar="[SPEC]...", nargs=-1)
@format_option("text", "json")
def command(sources: tuple[str, ...], format_: str) -> None:
    """List the built-in packs, or the patches of a spec.

    \b
    Example:
      imagepatch list miles
    """
    if sources:
        _list_patches(load(sources, {}), format_)
    else:
        _list_packs(format_)


def _list_patches(spec: imagepatch.Spec, format_: str) -> None:
    patches = [{"id": p.id, "why": p.why, "impact": p.impact, "upstream": p.upstream} for p in spec.patches]
    if format_ == "json":
        click.echo(document(patches=patches))
        return
    for patch in patches:
        click.secho(patch.pop("id"), bold=True)
        click.echo("\n".join(detail(label, text) for label, text in patch.items() if text))


def _list_packs(format_: str) -> None:
    packs = [_describe_pack(name, path) for name, path in pack_paths().items()]
    if format_ == "json":
        click.echo(document(packs=[pack._asdict() for pack in packs]))
        return
    for pack in packs:
        name = click.style(f"{pack.name:<15}", bold=True)
        line = f"{name} {printable(pack.description)}"
        if pack.params:
            line += f" ({', '.join(f'{param}={value}' for param, value in pack.params.items())})"
        click.echo(line)


class _Pack(NamedTuple):
    name: str
    description: str
    params: dict[str, str]


def _describe_pack(name: str, path: str) -> _Pack:
    header, table = read_document(path)
    declared = table.values.get("params")
    nodes = declared.values if isinstance(declared, Table) else {}
    params = {param: node.text if isinstance(node, Scalar) else "[...]" for param, node in nodes.items()}
    return _Pack(name, header.description, params)
