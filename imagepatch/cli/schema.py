"""`imagepatch schema`."""

import json

import click

from imagepatch.spec.schema import json_schema


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of a spec, for editors.

    \b
    Example:
      imagepatch schema > imagepatch.schema.json
    """
    click.echo(json.dumps(json_schema(), indent=2))
