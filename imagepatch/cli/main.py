"""Finds the command, and turns errors into messages and exit codes."""

import importlib
from typing import Any

import click

from imagepatch import __version__
from imagepatch.core.errors import ImagepatchError, machine_errors

# What --help shows, so that it needs to import no command. Each is the function `command` in the module of its name.
_JOBS = {
    "Write a spec": {
        "init": "Write a spec to start from.",
        "capture": "Write a patch from code that you have edited.",
        "list": "List the built-in packs, or the patches of a spec.",
        "schema": "Print the JSON Schema of a spec, for editors.",
    },
    "Patch files in place": {
        "apply": "Put the patches in place.",
        "verify": "Say whether every patch is in place.",
        "status": "List the patches that were applied here.",
        "revert": "Take patches out again.",
    },
    "Patch an image": {
        "build": "Build a patched image, and verify it.",
        "dockerfile": "Print the Dockerfile lines that apply a spec.",
        "bundle": "Write the copy of imagepatch that those lines run.",
        "mounts": "Patch with bind mounts, without a rebuild.",
        "env": "Print a spec's variables for a launcher.",
        "cache": "Show or clear the cache of images' layers.",
    },
    "Patch without an image": {
        "wheel": "Write a patched copy of a wheel.",
        "run": "Run a command with the patches in effect.",
    },
    "Follow upstream": {
        "test": "Run each patch's test, without the patch and with it.",
        "check": "Say whether the patches would apply to a version.",
        "update": "Rewrite a spec so that it applies to a new version.",
        "backport": "Carry an upstream commit to the version that you run.",
    },
    "Find out why a job fails": {
        "explain": "Name the likely causes of the errors in a log.",
        "doctor": "Check this machine, an image or a cluster.",
        "libs": "Show which copy of each library the loader picks.",
    },
}
COMMANDS = tuple(name for commands in _JOBS.values() for name in commands)


class _Commands(click.Group):
    """Imports a command's module only when that command is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"imagepatch.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for name in COMMANDS)
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with machine_errors():
                return super().invoke(ctx)
        except ImagepatchError as error:
            from imagepatch.cli.output import print_error

            print_error(error)
            ctx.exit(error.exit_code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="imagepatch")
def main() -> None:
    """Patch GPU training images, and keep them patched.

    A spec is a YAML file of patches. Where a command takes a SPEC, give a file, a folder or the name of a built-in
    pack. The default is imagepatch.yaml. Each command's --help has an example.

    Exit codes: 0 fine; 1 drift or an error finding; 2 a bad spec or usage; 3 the machine got in the way.
    """
