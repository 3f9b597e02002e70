import click

from imagepatch.cli.options import System, format_option, with_system
from imagepatch.core.errors import UsageError
from imagepatch.node.doctor.examine import examine
from imagepatch.node.doctor.findings import Diagnosis
from imagepatch.report.json import document


@click.command("doctor")
@with_system
@click.option("--image", metavar="NAME", help="Look at this Docker image.")
@click.option("--ray", "address", metavar="ADDRESS", help="Look at every node of this Ray cluster.")
@format_option("text", "json")
def command(system: System, image: str | None, address: str | None, format_: str) -> None:
    """Diagnose this machine, an image or a cluster.

    \b
    Example:
      imagepatch doctor --ray auto
    """
    if sum(map(bool, (image, address, system.tree.root))) > 1:
        raise UsageError("--root, --image and --ray each name what to look at", "give one of them")
    if address:
        from imagepatch.diagnose.remote import examine_cluster

        groups = examine_cluster(address, system.overrides)
        click.echo(_cluster_json(groups) if format_ == "json" else _cluster_text(groups))
        raise SystemExit(0 if all(diagnosis.ok for _, diagnosis in groups) else 1)
    if image:
        from imagepatch.diagnose.remote import examine_image

        diagnosis = examine_image(image, system.overrides)
    else:
        diagnosis = examine(system.tree, system.variables)
    click.echo(diagnosis.as_json() if format_ == "json" else diagnosis.as_text())
    raise SystemExit(0 if diagnosis.ok else 1)


def _cluster_json(groups: list[tuple[list[str], Diagnosis]]) -> str:
    findings = [{**finding._asdict(), "nodes": nodes} for nodes, diagnosis in groups for finding in diagnosis.findings]
    return document(
        findings=findings, groups=[{"nodes": nodes, **diagnosis.as_fields()} for nodes, diagnosis in groups]
    )


def _cluster_text(groups: list[tuple[list[str], Diagnosis]]) -> str:
    """With several groups, each shows only the facts that set it apart."""
    names = dict.fromkeys(name for _, diagnosis in groups for name in diagnosis.facts)
    differing = [name for name in names if len(groups) == 1 or len({d.facts.get(name) for _, d in groups}) > 1]
    return "\n\n".join(
        f"== {len(nodes)} node{'s' * (len(nodes) > 1)}: {', '.join(nodes)}\n"
        + diagnosis._replace(facts={name: diagnosis.facts.get(name, "none") for name in differing}).as_text()
        for nodes, diagnosis in groups
    )
