"""`imagepatch run`."""

import sys

import click

from imagepatch.cli.options import path_option, python_option, state_option, with_policy, with_spec
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.delivery.job.command import command_variables
from imagepatch.node.process import become, given_environment
from imagepatch.plan.policy import Policy
from imagepatch.report import text
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Reference


class _WithCommand(click.Command):
    """click would drop the `--`, which alone tells the specs from the command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]

    def invoke(self, ctx: click.Context) -> object:
        if not ctx.meta["command"]:
            raise UsageError(
                "there is no command to run", "put it after `--`, as in `imagepatch run -- python3 -m job`"
            )
        return super().invoke(ctx)


@click.command("run", cls=_WithCommand)
@with_spec
@python_option
@path_option
@state_option
@with_policy
def command(spec: Spec, pythons: tuple[str, ...], paths: tuple[str, ...], state: str | None, **flags: bool) -> None:
    """Run a command with the patches in effect.

    Every Python below the command gets them, and nothing is written to the environment.

    \b
    Example:
      imagepatch run miles -- torchrun --nproc-per-node 8 -m train
    """
    words = click.get_current_context().meta["command"]
    reference = Reference("folder", "/", pythons=pythons, paths=paths, state=state)
    variables = command_variables(spec, reference, Policy(**flags), words, given_environment(), _log)
    if isinstance(variables, Result):
        click.echo(f"{text.render(variables)}; the command was not started", err=True)
        raise SystemExit(1)
    sys.stderr.flush()
    raise SystemExit(become(words, variables, _log))


def _log(line: str) -> None:
    click.echo(f"imagepatch: {text.printable(line)}", err=True)
