"""`imagepatch cache`."""

import click

from imagepatch.core.limits import MIB


@click.command("cache")
@click.argument("action", metavar="[clear]", type=click.Choice(["clear"]), required=False)
def command(action: str | None) -> None:
    """Show or clear what is kept of images' layers.

    \b
    Example:
      imagepatch cache clear
    """
    from imagepatch.targets.oci.layers.cache import LayerCache

    cache = LayerCache()
    if action:
        cache.trim(0)
    click.echo(f"{cache.folder} holds {cache.size() / MIB:,.1f} MiB, of at most {cache.limit // MIB:,} MiB")
