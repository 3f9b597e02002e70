"""Runs `check` or `verify` on each target that the flags name."""

from collections.abc import Mapping, Sequence
from typing import Any

import imagepatch
from imagepatch.api import reference_to, review
from imagepatch.core.errors import UsageError
from imagepatch.plan.policy import Policy
from imagepatch.targets.reference import Access, Reference


def results_for(
    spec: imagepatch.Spec, target: imagepatch.Target, access: Access, policy: Policy, named: Mapping[Any, Sequence[str]]
) -> list[imagepatch.Result]:
    return [result for reference in references_to(target, access, named) for result in review(spec, reference, policy)]


def references_to(target: imagepatch.Target, access: Access, named: Mapping[Any, Sequence[str]]) -> list[Reference]:
    """`named` has the targets of each kind. Without any, it is the folder of --root, --python and --path."""
    folder = reference_to(target)._replace(access=access)
    references = [folder._replace(kind=kind, name=name) for kind, names in named.items() for name in names]
    if references:
        _refuse_idle_flags(folder, references)
    return references or [folder]


def _refuse_idle_flags(folder: Reference, references: Sequence[Reference]) -> None:
    kinds = {reference.kind for reference in references}
    if folder.name != "/":
        flag = "--root"
    elif folder.pythons and "image" not in kinds:
        flag = "--python"
    elif folder.paths and kinds.isdisjoint({"image", "git"}):
        flag = "--path"
    else:
        return
    raise UsageError(f"{flag} means nothing for --{references[0].kind}", "check them in two runs")
