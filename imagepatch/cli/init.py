"""`imagepatch init`."""

import os
from pathlib import Path

import click

from imagepatch.core.errors import UsageError
from imagepatch.core.resources import shipped
from imagepatch.spec.find import DEFAULT_SPEC


@click.command("init")
@click.argument("file", type=click.Path(), default=DEFAULT_SPEC)
def command(file: str) -> None:
    """Write a spec to start from.

    \b
    Example:
      imagepatch init
    """
    path = os.path.join(file, DEFAULT_SPEC) if os.path.isdir(file) else file
    try:
        with open(path, "xb") as spec:
            spec.write(Path(shipped("templates"), "starter.yaml").read_bytes())
    except FileExistsError:
        raise UsageError(f"{path} exists already", "name another file") from None
    click.echo(f"wrote {path}")
