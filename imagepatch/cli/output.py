"""Prints results and errors, in the format that was asked for."""

import importlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

import click

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Result
from imagepatch.report import text

if TYPE_CHECKING:
    from imagepatch.report.repository import Repository

FORMATS = ("text", "json", "github", "markdown", "sarif", "junit")


def _render(format_: str, results: tuple[Result, ...]) -> str:
    render = importlib.import_module(f"imagepatch.report.{format_}").render
    if format_ in ("github", "sarif"):
        return str(render(results, _repository()))
    return str(render(results))


def _repository() -> "Repository":
    from imagepatch.report.repository import Repository

    return Repository(click.get_current_context().meta.get("sources", ()))


def finish(*results: Result, format_: str, show_diff: bool = False, tried_to_write: bool = False) -> NoReturn:
    """Print the results, and end the command with their exit code."""
    if show_diff:
        from imagepatch.report.diff import diff_lines

        for line in diff_lines(results[0].changes):
            click.echo(line, err=format_ != "text")
    if format_ != "text":
        click.echo(_render(format_, results))
    elif len(results) > 1:
        click.echo(_render("table", results))
    else:
        click.echo(text.render(results[0], tried_to_write=tried_to_write))
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    if format_ == "github" and summary:
        with open(summary, "a", encoding="utf-8", errors="replace") as file:
            file.write(_render("markdown", results) + "\n\n")
    if all(result.ok for result in results):
        raise SystemExit(0)
    _tell_build(results[0])
    raise SystemExit(1)


def print_notes(notes: Iterable[str]) -> None:
    """For commands whose standard output is for another program."""
    for note in notes:
        click.echo(f"note: {text.printable(note)}", err=True)


def print_error(error: ImagepatchError, result: Result | None = None) -> None:
    """`result` is what led to the error, if that is known."""
    format_ = click.get_current_context().meta.get("format_")
    if format_ == "github":  # and nothing else: a raw line could be read as a workflow command
        from imagepatch.report.github import render_error

        click.echo(render_error(error, _repository()))
        return
    if format_ == "json":
        from imagepatch.report.json import error_document

        click.echo(error_document(error, result))
    elif result:
        click.echo(text.render(result))
    print_to_stderr(error)
    _tell_build(error)


def print_to_stderr(error: ImagepatchError) -> None:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {text.printable(str(error))}", err=True)


def _tell_build(failure: Result | ImagepatchError) -> None:
    if click.get_current_context().meta.get("report_to_build"):
        from imagepatch.delivery.dockerfile.failure_report import report_line

        click.echo(report_line(failure))
