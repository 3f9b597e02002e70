"""`imagepatch doctor`."""

import click

from imagepatch.cli.options import System, format_option, one_image_option, with_access, with_system
from imagepatch.cli.output import print_notes
from imagepatch.core.errors import UsageError
from imagepatch.node.doctor.examine import examine
from imagepatch.report.cluster import cluster_json, cluster_text
from imagepatch.targets.reference import Access, Reference


@click.command("doctor")
@with_system
@one_image_option
@with_access
@click.option("--ray", "address", metavar="ADDRESS", help="Look at every node of this Ray cluster.")
@format_option("text", "json")
def command(system: System, image: str | None, access: Access, address: str | None, format_: str) -> None:
    """Diagnose this machine, an image or a cluster.

    \b
    Example:
      imagepatch doctor --ray auto
    """
    named = [name for name in (image, address, system.tree.root) if name]
    if len(named) > 1:
        raise UsageError("--root, --image and --ray each name what to look at", "give one of them")
    if address:
        from imagepatch.diagnose.remote import examine_cluster

        groups = examine_cluster(address, system.overrides)
        click.echo(cluster_json(groups) if format_ == "json" else cluster_text(groups))
        raise SystemExit(0 if all(diagnosis.ok for _, diagnosis in groups) else 1)
    if image:
        from imagepatch.diagnose.image import examine_image

        diagnosis, notes = examine_image(Reference("image", image, access=access), system.overrides)
        print_notes(notes)
    else:
        diagnosis = examine(system.tree, system.variables)
    click.echo(diagnosis.as_json() if format_ == "json" else diagnosis.as_text())
    raise SystemExit(0 if diagnosis.ok else 1)
