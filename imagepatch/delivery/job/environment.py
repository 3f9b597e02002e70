"""What a spec's steps on the image and the node mean for a job: variables, and nothing else."""

from collections.abc import Mapping, Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import File, read_entry
from imagepatch.core.trees.folder import Folder
from imagepatch.node.prepare import Log, prepare
from imagepatch.node.tasks import Task
from imagepatch.spec.actions import Action, RebuildLoaderCache
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.image.base import Image
from imagepatch.targets.view import View


def job_variables(patches: Sequence[Patch], view: View, inherited: Mapping[str, str], log: Log) -> dict[str, str]:
    """With the spec's variables, its loader path and this node's decisions."""
    variables = {**inherited, **config_change(patches).environment(inherited)}
    tasks = [task for patch in patches for task in _tasks_of(patch, view, variables)]
    if not tasks:
        return variables
    return prepare(Folder(), variables, log, write=False, only_news=True, more_tasks=tasks)[0]


def _tasks_of(patch: Patch, view: View, variables: Mapping[str, str]) -> list[Task]:
    machine = _ReadOnlyMachine(patch.id, view, variables)
    try:
        return [task for placed in patch.image_steps if (task := placed.step.plan(machine))]
    except Drift as drift:
        raise UsageError(f"{patch.id} can't work on this machine: {drift}", drift.fix) from None


class _ReadOnlyMachine(Image):
    """A step may ask only for what is there already."""

    def __init__(self, patch: str, view: View, variables: Mapping[str, str]) -> None:
        self.tree, self.patch, self.variables, self._view = view.tree, patch, variables, view

    def import_roots(self) -> list[str]:
        return [root for each in self._view.environments for root in each.roots if root not in each.standard_library]

    def put(self, path: str, file: File) -> None:
        if read_entry(self.tree, path) != file:
            raise self._refusal(path)

    def share(self, path: str, file: File, *, as_long_as: str = "") -> None:
        self.put(path, file)

    def request(self, action: Action) -> None:
        if isinstance(action, RebuildLoaderCache):  # a hold on packages means nothing to a job
            raise self._refusal(action.changed_path)

    def _refusal(self, path: str) -> UsageError:
        message = f"{self.patch} has to write {path}, and a job's environment stays as it is"
        return UsageError(message, "use `imagepatch build`, `mounts` or `apply` for that patch")
