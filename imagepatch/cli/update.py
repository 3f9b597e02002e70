"""`imagepatch update`."""

from collections.abc import Callable

import click

from imagepatch.authoring.update import run
from imagepatch.authoring.update.result import Update
from imagepatch.authoring.update.versions import FORMS, reference_for
from imagepatch.cli.options import (
    assignments,
    choice_options,
    format_option,
    image_python_option,
    set_option,
    specs_argument,
)
from imagepatch.core.errors import UsageError
from imagepatch.report import update as report
from imagepatch.report.diff import diff_lines
from imagepatch.report.progress import ShownProgress
from imagepatch.spec.choice import choose
from imagepatch.spec.load import load
from imagepatch.targets.reference import Access, Reference

RENDERERS = {"text": report.as_text, "json": report.as_json, "markdown": report.as_markdown}


def version_options(command: Callable[..., None]) -> Callable[..., None]:
    """How a commit or an image is read."""
    path = click.option(
        "--path", "paths", metavar="DIR", multiple=True, help="An import root in a commit or image. Repeatable."
    )
    platform = click.option("--platform", metavar="OS/ARCH", help="The platform of an image to look at.")
    insecure = click.option(
        "--insecure", is_flag=True, help="Allow plain HTTP and unknown certificates for a registry."
    )
    return path(platform(insecure(command)))


def image_reference(
    pythons: tuple[str, ...], paths: tuple[str, ...], platform: str | None, insecure: bool
) -> Reference:
    access = Access((platform,) if platform else (), insecure, ShownProgress())
    return Reference("image", "", pythons=pythons, paths=paths, access=access)


@click.command("update")
@specs_argument
@click.option("--from", "old", metavar="OLD", help=f"What the spec applies to now: {FORMS}.")
@click.option("--to", "new", metavar="NEW", help="What it should apply to. NAME==latest is the newest release.")
@click.option("--continue", "resume", is_flag=True, help="Finish an update, from the copies that you have edited.")
@click.option("--dry-run", is_flag=True, help="Show the change to the spec, and write nothing.")
@click.option("--test", "runs_tests", is_flag=True, help="Run the patches' tests on the new version.")
@set_option
@choice_options
@image_python_option
@version_options
@format_option(*RENDERERS)
def command(
    sources: tuple[str, ...],
    old: str | None,
    new: str | None,
    resume: bool,
    dry_run: bool,
    runs_tests: bool,
    params: tuple[str, ...],
    only: tuple[str, ...],
    skip: tuple[str, ...],
    pythons: tuple[str, ...],
    paths: tuple[str, ...],
    platform: str | None,
    insecure: bool,
    format_: str,
) -> None:
    """Rewrite a spec and its diffs, so that they apply to a new version.

    What can't be carried stays as it was, and gets a copy with conflict markers. The exit code is then 1.

    \b
    Example:
      imagepatch update --from sglang==0.5.6 --to sglang==0.5.7
    """
    image = image_reference(pythons, paths, platform, insecure)
    if resume:
        update = run.resume(sources, reference_for("--to", new, image) if new else None, dry_run=dry_run)
    elif not old or not new:
        raise UsageError("an update needs both --from and --to", "without an old version, use `imagepatch check --fix`")
    else:
        spec = choose(load(sources, assignments("--set", params)), only, skip)
        update = run.start(
            spec, reference_for("--from", old, image), reference_for("--to", new, image), dry_run=dry_run
        )
    if runs_tests:
        from imagepatch.authoring.update.testing import with_tests

        update = with_tests(update, pythons[0] if pythons else "", image.access.progress, is_written=not dry_run)
    report_and_exit(update, format_, dry_run=dry_run)


def report_and_exit(update: Update, format_: str, *, dry_run: bool) -> None:
    if dry_run:
        for line in diff_lines(update.changes):
            click.echo(line, err=format_ != "text")
    click.echo(RENDERERS[format_](update, dry_run=dry_run))
    raise SystemExit(0 if update.ok else 1)
