"""Runs `check` or `verify` on each target that the flags name."""

import os
from collections.abc import Mapping, Sequence

import imagepatch
from imagepatch.core.errors import UsageError
from imagepatch.planning.verdict import Policy


def results_for(
    spec: imagepatch.Spec, target: imagepatch.Target, policy: Policy, others: Mapping[str, Sequence[str]]
) -> list[imagepatch.Result]:
    named = [(kind, name) for kind, names in others.items() for name in names]
    if not named:
        run = imagepatch.verify if policy.must_be_in_place else imagepatch.plan
        return [run(spec, target, after_overlay=policy.after_overlay, strict=policy.strict)]
    kinds = {kind for kind, _ in named}
    for flag, given, serves in (
        ("--root", target.root != "/", set()),
        ("--python", target.pythons, {"image"}),
        ("--path", target.paths, {"image", "git"}),
    ):
        if given and not kinds & serves:
            raise UsageError(f"{flag} means nothing for --{named[0][0]}", "check them in two runs")
    from imagepatch.targets.open import review

    pythons, paths = ([os.fspath(path) for path in given] for given in (target.pythons, target.paths))
    return [review(spec, kind, name, policy, pythons, paths) for kind, name in named]
