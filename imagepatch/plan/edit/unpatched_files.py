"""What a file was before patches, so that a step can tell upstream's code from theirs."""

from imagepatch.core.trees.file import read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.spec.steps.base import Unpatched
from imagepatch.targets.record.ledger import Ledger


class Past:
    """`start` is the tree before any patch of the run is planned."""

    def __init__(self, start: Tree, ledger: Ledger) -> None:
        self._start, self._ledger = start, ledger
        self._histories = dict(ledger.histories)

    def unpatched(self, path: str, patch: str) -> Unpatched:
        file = read_file(self._start, path)
        history = self._histories.get(path)
        if not history:
            return Unpatched(file.data, was_patched=False)
        history = history.since_install
        was_patched = any(author.patch == patch for author in history.authors)
        if was_patched or history.latest.matches(file):
            original = self._ledger.content(history.original, file)
            if original:
                return Unpatched(original.data, was_patched)
        return Unpatched(file.data, was_patched=False)
