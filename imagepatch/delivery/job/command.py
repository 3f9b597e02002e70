"""Prepares a command's environment, with the patches in effect."""

import os
import re
from collections.abc import Mapping, Sequence

from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.delivery.job.planning import cached_plan
from imagepatch.delivery.job.views import view_of_command
from imagepatch.node.prepare import Log
from imagepatch.plan.policy import Policy
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Reference

_PYTHON = re.compile(r"python(3(\.\d+t?)?)?")
_WITHOUT_HOOKS = re.compile(r"-[bBdiOPqRsuvx]*([IES])")


def command_variables(
    spec: Spec, reference: Reference, policy: Policy, command: Sequence[str], inherited: Mapping[str, str], log: Log
) -> dict[str, str] | Result:
    """If a patch has drifted, the report is returned."""
    view = view_of_command(reference, command, inherited).for_spec(spec)
    plan = cached_plan(spec, view, policy)
    if isinstance(plan, Result):
        return plan
    if plan.hook:
        _refuse_python_without_hooks(command)
    for warning in plan.warnings:
        log(f"warning: {warning}")
    variables = dict(inherited)
    if on_the_node := [patch for patch in spec.patches if patch.image_steps and patch.id in plan.applicable]:
        from imagepatch.delivery.job.environment import job_variables

        variables = job_variables(on_the_node, view, variables, log)
    return with_python_path([plan.hook, *view.paths], variables)


def with_python_path(first: Sequence[str], variables: Mapping[str, str]) -> dict[str, str]:
    python_path = ":".join(filter(None, [*first, variables.get("PYTHONPATH")]))
    return {**variables, "PYTHONPATH": python_path} if python_path else dict(variables)


def _refuse_python_without_hooks(command: Sequence[str]) -> None:
    if not _PYTHON.fullmatch(os.path.basename(command[0])):
        return
    words = iter(command[1:])
    for word in words:
        if flag := _WITHOUT_HOOKS.match(word):
            raise UsageError(f"under -{flag[1]}, Python runs no hook, and so would be unpatched", "leave that flag out")
        if word in ("-W", "-X"):
            next(words, None)
        elif not word.startswith("-") or word.endswith(("c", "m")):
            return
