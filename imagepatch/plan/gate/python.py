"""Runs the checks of Python code: our own, and ty."""

import functools
from collections.abc import Iterator, Sequence

from imagepatch.plan.gate.calls import broken_calls
from imagepatch.plan.gate.dead_code import dead_code
from imagepatch.plan.gate.dependents import changed_names, users_of
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.imports import missing_at_run_time
from imagepatch.plan.gate.name_clashes import captures
from imagepatch.plan.gate.overwrites import overwrites
from imagepatch.plan.gate.repeats import repeats
from imagepatch.plan.gate.ty.new_errors import new_errors


def findings_in(scene: Scene) -> list[Finding]:
    names = changed_names(scene)
    users = users_of(scene, names)
    ours = functools.cache(lambda: list(_own_findings(scene, users, names)))
    theirs = new_errors(scene, users, keeps_shapes=not names, meanwhile=ours)
    return [*ours(), *theirs]


def _own_findings(scene: Scene, users: Sequence[str], names: set[str]) -> Iterator[Finding]:
    for revision in scene.parsed:
        assert revision.new
        yield from overwrites(revision, revision.new)
        yield from captures(revision, revision.new)
        yield from repeats(revision, revision.new)
        yield from dead_code(revision, revision.new, scene.after)
    yield from missing_at_run_time(scene, users, names)
    yield from broken_calls(scene, users)
