"""`imagepatch wheel`."""

import re
from pathlib import Path

import click

import imagepatch
from imagepatch.api import as_done
from imagepatch.cli.options import format_option, with_spec
from imagepatch.cli.output import print_error
from imagepatch.core.errors import UsageError
from imagepatch.delivery.wheel.build import build_wheel
from imagepatch.delivery.wheel.source import find_wheel
from imagepatch.plan.policy import Policy
from imagepatch.report import json, text


@click.command("wheel")
@with_spec
@click.option("--from", "source", metavar="WHEEL", required=True, help="The wheel to patch, or NAME==VERSION.")
@click.option("--output", metavar="DIR", type=click.Path(), required=True, help="Where the patched wheel goes.")
@click.option(
    "--python-version", "python", metavar="3.X", help="Download for this Python, instead of the python3 on PATH."
)
@click.option("--arch", type=click.Choice(["x86_64", "aarch64"]), help="Download for this kind of machine.")
@click.option("--strict", is_flag=True, help="Warnings fail.")
@format_option("text", "json")
def command(
    spec: imagepatch.Spec, source: str, output: str, python: str | None, arch: str | None, strict: bool, format_: str
) -> None:
    """Write a patched copy of a wheel, for pip or uv to install.

    \b
    Example:
      imagepatch wheel verl --from verl==0.7.1 --output wheels
    """
    if python and not re.fullmatch(r"3\.\d+t?", python):
        raise UsageError(f"--python-version {python} is no version of Python", "write it like 3.12")
    built = build_wheel(spec, find_wheel(source, python, arch), Path(output), Policy(strict=strict))
    if built.result.ok and not built.path:
        error = UsageError(f"the spec changes nothing in {built.result.target}", "install upstream's wheel as it is")
        print_error(error, built.result)
        raise SystemExit(error.exit_code)
    result = as_done(built.result, "applied")
    if format_ == "json":
        wheel = {"path": str(built.path), "version": built.version} if built.path else None
        click.echo(json.render([result], wheel=wheel))
    else:
        click.echo(text.render(result, tried_to_write=True))
        if built.path:
            click.echo(text.printable(f"wrote {built.path}"))
    raise SystemExit(0 if built.path else 1)
