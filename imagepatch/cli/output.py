"""Prints results, and ends the command with their exit code."""

from typing import NoReturn

import click

from imagepatch.report import text
from imagepatch.results import Result

FORMATS = ("text", "json")


def finish(result: Result, format_: str, *, show_diff: bool = False, tried_to_write: bool = False) -> NoReturn:
    if show_diff:
        from imagepatch.report.diff import diff_lines

        for line in diff_lines(result.changes):
            click.echo(line, err=format_ != "text")
    if format_ == "json":
        from imagepatch.report.json import document, result_fields

        click.echo(document(**result_fields(result)))
    else:
        click.echo(text.render(result, tried_to_write=tried_to_write))
    raise SystemExit(0 if result.ok else 1)
