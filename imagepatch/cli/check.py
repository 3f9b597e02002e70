"""`imagepatch check`."""

import dataclasses

import click

import imagepatch
from imagepatch.cli.options import (
    format_option,
    image_option,
    with_access,
    with_policy,
    with_spec,
    with_target,
)
from imagepatch.cli.output import FORMATS, finish
from imagepatch.cli.targets import references_to, results_for
from imagepatch.plan.policy import Policy
from imagepatch.targets.reference import Access


@click.command("check")
@with_spec
@with_target
@click.option("--wheel", metavar="FILE", type=click.Path(), multiple=True, help="Check this wheel. Repeatable.")
@click.option("--pypi", metavar="NAME==VERSION", multiple=True, help="Check this release's wheel. Repeatable.")
@click.option(
    "--git", metavar="REPO@REF", multiple=True, help="Check this commit of a folder or an address. Repeatable."
)
@image_option
@with_access
@with_policy
@click.option("--fix", is_flag=True, help="Write into the spec the fixes that rest on no guess.")
@format_option(*FORMATS)
def command(
    spec: imagepatch.Spec,
    target: imagepatch.Target,
    access: Access,
    after_overlay: bool,
    strict: bool,
    fix: bool,
    format_: str,
    **named: tuple[str, ...],
) -> None:
    """Say whether the patches would apply. Never writes to the target.

    Several targets give a table of patch by version.

    \b
    Example:
      imagepatch check --pypi sglang==0.5.9 --pypi sglang==0.5.18
    """
    policy = Policy(after_overlay=after_overlay, strict=strict)
    notes: list[str] = []
    if fix:
        from imagepatch.authoring.update.fix import fix_spec

        spec, notes = fix_spec(spec, references_to(target, access, named))
    first, *others = results_for(spec, target, access, policy, named)
    finish(dataclasses.replace(first, notes=(*notes, *first.notes)), *others, format_=format_)
