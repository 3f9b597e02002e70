"""What the record knows of a step. It saves work, and explains what other patches did, but never overrules the code."""

from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.record import Author, History
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.stack import Job, stage_that_made
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger


class Written(NamedTuple):
    """A file is, byte for byte, what we last wrote, and this very patch is one of its stages."""

    path: str
    file: File
    stage: int  # the patch's last
    strangers: list[str]  # the patches on top of it, but for those that follow it in this run


class Recorded:
    def __init__(self, tree: Tree, start: Tree, ledger: Ledger, patches: Sequence[Patch]) -> None:
        self._tree, self._ledger, self._patches = tree, ledger, patches
        self._positions: dict[Author, int] = {}
        self._start, self._histories_at_start = start, dict(ledger.histories)

    def _edits_of(self, path: str) -> History | None:
        history = self._ledger.histories.get(path)
        return history.since_install if history else None

    def written(self, patch: Patch, path: str) -> Written | None:
        history = self._edits_of(path)
        authors = history.authors if history else []
        if not history or patch.author not in authors:
            return None
        file = read_file(self._tree, path)
        if not history.latest.matches(file) or history.latest.mode != file.mode:
            return None
        stage = len(authors) - 1 - authors[::-1].index(patch.author)
        own = self._position(patch.author)
        later = [each for each in history.stages[stage + 1 :] if not each.alone and each.author != patch.author]
        strangers = [each for each in later if self._position(each.author) < own]
        if any(patch.id in each.builds_on for each in strangers):
            strangers = []
        return Written(path, file, stage, [each.author.patch for each in strangers])

    def proves(self, job: Job) -> bool:
        """Whether we have made the step's edit in this file, and nobody has touched that place since."""
        history = self._histories_at_start.get(job.path)
        if not history:
            return False
        file = read_file(self._start, job.path)
        history = history.since_install
        untouched = self._ledger.untouched(history, file)
        fingerprint = self._patches[job.order[0]].fingerprint
        if any(author.fingerprint == fingerprint for author in untouched):
            return True
        owner = stage_that_made(job, history, self._ledger, file)
        return owner is not None and history.stages[owner].author in untouched

    def was_replaced(self, path: str) -> bool:
        """Whether something has written the file since we did."""
        history = self._histories_at_start.get(path)
        return history is not None and (bool(history.displaced) or not history.latest.is_at(self._start, path))

    def other_ids(self, patch: Patch, path: str) -> tuple[str, ...]:
        """Those under which the same steps were applied to the file."""
        history = self._histories_at_start.get(path)
        authors = (*history.inherited, *history.authors) if history else ()
        return tuple(author.patch for author in authors if author.fingerprint == patch.fingerprint)

    def before(self, patch: Patch, path: str) -> File | None:
        """The file without the patch and those that follow it in the run, if the record can tell."""
        history = self._edits_of(path)
        file = read_file(self._tree, path)
        if not history or not history.latest.matches(file):
            return None
        own = self._position(patch.author)
        positions = [self._position(author) for author in history.authors]
        first = next(
            (stage for stage, position in enumerate(positions) if position >= own and not history.stages[stage].alone),
            len(positions),
        )
        on_top = zip(history.stages[first:], positions[first:], strict=True)
        if any(0 <= position < own and not stage.alone for stage, position in on_top):
            return None  # an earlier patch of the run has come on top
        return self._ledger.content(history.versions[first], file)

    def is_intact(self, patch: Patch) -> bool:
        """Whether the patch has been applied, and each of its files is as we left it."""
        histories = self._ledger.histories
        paths = [path for path, history in histories.items() if patch.author in history.since_install.authors]
        return bool(paths) and all(self.written(patch, path) for path in paths)

    def _position(self, author: Author) -> int:
        """In the run, or -1."""
        if not self._positions:
            self._positions = {patch.author: position for position, patch in enumerate(self._patches)}
        return self._positions.get(author, -1)

    def excuse(self, written: Written, drift: Drift | None) -> str | None:
        """For a step that other patches have built on, so that it drifts, or would be applied again.

        None if they have undone it. Otherwise a warning, which is empty if all that it wrote is still there.
        """
        from imagepatch.targets.record.edit_fate import fate

        change = self._ledger.change_by(self._ledger.histories[written.path].since_install, written.stage, written.file)
        others = ", ".join(dict.fromkeys(written.strangers))
        if not change:  # the copies are lost, so the code alone decides
            return None
        found = fate(change.before.data, change.after.data, written.file.data)
        if found == "undone":
            return None
        if found == "altered":
            return f"{others} has changed some of the code that it wrote"
        if drift is None:
            return f"{others} has changed the code around it; see that it still does its job"
        return f"since {others} was applied, its count is off: found {drift.found}" if drift.sites else ""
