"""Prints results, and ends the command with their exit code."""

import importlib
import os
from typing import NoReturn

import click

from imagepatch.core.results import Result
from imagepatch.report import text

FORMATS = ("text", "json", "github", "markdown", "sarif", "junit")


def _render(format_: str, results: tuple[Result, ...]) -> str:
    return str(importlib.import_module(f"imagepatch.report.{format_}").render(results))


def finish(*results: Result, format_: str, show_diff: bool = False, tried_to_write: bool = False) -> NoReturn:
    if show_diff:
        from imagepatch.report.diff import diff_lines

        for line in diff_lines(results[0].changes):
            click.echo(line, err=format_ != "text")
    if format_ == "text" and len(results) == 1:
        click.echo(text.render(results[0], tried_to_write=tried_to_write))
    else:
        click.echo(_render("table" if format_ == "text" else format_, results))
    if format_ == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "a", encoding="utf-8", errors="replace") as file:
            file.write(_render("markdown", results) + "\n\n")
    raise SystemExit(0 if all(result.ok for result in results) else 1)
