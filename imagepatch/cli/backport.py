"""`imagepatch backport`."""

import click

from imagepatch.authoring.backport.run import Request, backport
from imagepatch.authoring.update.versions import FORMS, reference_for
from imagepatch.cli.options import assignments, choice_options, format_option, image_python_option, set_option
from imagepatch.cli.update import RENDERERS, image_reference, report_and_exit, version_options
from imagepatch.spec.find import DEFAULT_SPEC


@click.command("backport")
@click.argument("change", metavar="REPO@COMMIT")
@click.option("--to", "target", metavar="TARGET", required=True, help=f"The version that you run: {FORMS}.")
@click.option("--into", "spec", metavar="SPEC", default=DEFAULT_SPEC, help="The spec, which is created if need be.")
@click.option("--id", "patch_id", metavar="ID", required=True, help="The new patch's id.")
@click.option("--reverse", is_flag=True, help="Undo the change.")
@click.option("--exclude", "excluded", metavar="GLOB", multiple=True, help="Leave these files out. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Show the change to the spec, and write nothing.")
@set_option
@choice_options
@image_python_option
@version_options
@format_option(*RENDERERS)
def command(
    change: str,
    target: str,
    spec: str,
    patch_id: str,
    reverse: bool,
    excluded: tuple[str, ...],
    dry_run: bool,
    params: tuple[str, ...],
    only: tuple[str, ...],
    skip: tuple[str, ...],
    pythons: tuple[str, ...],
    paths: tuple[str, ...],
    platform: str | None,
    insecure: bool,
    format_: str,
) -> None:
    """Carry an upstream change to the version that you run, as a new patch.

    REPO is a folder or a URL. COMMIT may also be a range A..B, or a pull request as pull/N/head. After a conflict
    the exit code is 1: edit the copies, then run `imagepatch update --continue`.

    \b
    Example:
      imagepatch backport ../sglang@pull/1234/head --to sglang==0.5.6 --id router-timeout
    """
    request = Request(
        change=change,
        target=reference_for("--to", target, image_reference(pythons, paths, platform, insecure)),
        spec=spec,
        id=patch_id,
        reverse=reverse,
        excluded=excluded,
        params=assignments("--set", params),
        only=only,
        skip=skip,
        dry_run=dry_run,
    )
    update = backport(request)
    report_and_exit(update, format_, dry_run=dry_run or not update.changes)
