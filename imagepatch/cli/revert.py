"""`imagepatch revert`."""

import click

import imagepatch
from imagepatch.cli.options import format_option, with_target
from imagepatch.cli.output import finish


@click.command("revert")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@with_target
@click.option("--keep-changed", is_flag=True, help="Leave files that have changed since as they are, and forget them.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
@format_option("text", "json")
def command(ids: tuple[str, ...], target: imagepatch.Target, keep_changed: bool, dry_run: bool, format_: str) -> None:
    """Take patches out again; without an ID, all of them.

    A file that has changed since it was patched stops the run, so old code is never put over an overlay.

    \b
    Example:
      imagepatch revert miles-router-timeout --path ~/src/miles
    """
    result = imagepatch.revert(*ids, target=target, keep_changed=keep_changed, dry_run=dry_run)
    finish(result, format_=format_, show_diff=dry_run, tried_to_write=not dry_run)
