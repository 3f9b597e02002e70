"""The requirements that break when `revert` or `--prune` takes out a step on a package."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.record import History
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.view import View


class Breakage(NamedTuple):
    words: str
    path: str  # a file of the package that goes back
    # The patches that stay, and have put the other side there. With none, the target may have come so.
    users: list[str]

    @property
    def refusal(self) -> Drift:
        users = " ".join(self.users)
        return Drift("requirements that stay met", f"that {self.words}", path=self.path, fix=f"revert {users} too")


class _Package(NamedTuple):
    root: str
    name: str


class _Step(NamedTuple):
    patch: str
    path: str


def breakages(view: View, after: Tree, remaining: Mapping[str, History]) -> Iterator[Breakage]:
    """`remaining` is the record that goes with `after`."""
    staying = _steps_on_packages(remaining)
    going = {key: step for key, step in _steps_on_packages(view.store.record.files).items() if key not in staying}
    if not going or view.files_only:
        return
    from imagepatch.plan.requirements import newly_broken

    try:
        environments = view.environments
    except UsageError:  # only the spec may have named a Python, and `revert` reads none
        return
    for environment in environments:
        for broken in newly_broken(view, environment, after):
            involved = [_Package(root, name) for root in environment.roots for name in sorted(broken.involved)]
            users = sorted({staying[package].patch for package in involved if package in staying})
            yield from (Breakage(broken.words, going[package].path, users) for package in involved if package in going)


def _steps_on_packages(histories: Mapping[str, History]) -> dict[_Package, _Step]:
    return {
        _Package(history.root, stage.package): _Step(stage.author.patch, path)
        for path, history in histories.items()
        for stage in history.stages
        if stage.package and path.endswith(".dist-info/RECORD")
    }
