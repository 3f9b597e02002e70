"""Plans a spec on code that isn't in a folder here: wheels, releases, git commits and images."""

import contextlib
from collections.abc import Iterator, Sequence

from imagepatch.core.results import Result
from imagepatch.planning.run import plan_run
from imagepatch.planning.verdict import Policy
from imagepatch.planning.view import View
from imagepatch.record.store import Store
from imagepatch.spec.model import Spec


def review(spec: Spec, kind: str, name: str, policy: Policy, pythons: Sequence[str], paths: Sequence[str]) -> Result:
    """`kind` is wheel, pypi, git or image. `pythons` and `paths` are inside it."""
    with _opened(kind, name, pythons, paths) as (view, store):
        return plan_run(spec, view, store, policy).result


@contextlib.contextmanager
def _opened(kind: str, name: str, pythons: Sequence[str], paths: Sequence[str]) -> Iterator[tuple[View, Store]]:
    from imagepatch.targets.container import open_image
    from imagepatch.targets.git import open_git
    from imagepatch.targets.wheel import open_release, open_wheel

    if kind == "image":
        with open_image(name, pythons, paths) as opened:
            yield opened
    else:
        with (
            open_git(name, paths)
            if kind == "git"
            else open_wheel(name)
            if kind == "wheel"
            else open_release(name) as view
        ):
            yield view, Store(view.tree, None, view.tree)
