import click

import imagepatch
from imagepatch.cli.options import format_option
from imagepatch.report.json import document
from imagepatch.report.text import detail, printable
from imagepatch.spec.load import read_document
from imagepatch.spec.nodes import Scalar, Table
from imagepatch.spec.packs import pack_paths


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
        _list_patches(imagepatch.load(*sources), format_)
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
    packs = []
    for name, path in pack_paths().items():
        header, table = read_document(path)
        declared = table.values.get("params")
        values = declared.values if isinstance(declared, Table) else {}
        params = {param: node.text if isinstance(node, Scalar) else "[...]" for param, node in values.items()}
        packs.append((name, header.description, params))
    if format_ == "json":
        click.echo(document(packs=[{"name": n, "description": d, "params": p} for n, d, p in packs]))
        return
    for name, description, params in packs:
        settings = ", ".join(f"{param}={value}" for param, value in params.items())
        click.echo(
            f"{click.style(f'{name:<15}', bold=True)} {printable(description)}" + f" ({settings})" * bool(settings)
        )
