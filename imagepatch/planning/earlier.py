"""Takes out what earlier versions of a run's patches wrote, so that each starts again from the original."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.fs.overlay import Overlay
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.view import View
from imagepatch.record.ledger import Ledger
from imagepatch.record.model import Author, History
from imagepatch.spec.model import Patch


class Start(NamedTuple):
    """The files and their histories, ready for the run's patches."""

    overlay: Overlay
    ledger: Ledger
    taken_out: Mapping[str, set[str]]  # for a patch's id, the files that it was lifted from
    stuck: Outcome | None  # a patch whose earlier version can't be taken out


def without_earlier_versions(view: View, patches: Sequence[Patch]) -> Start:
    """What the run's other patches wrote on top comes out too, and is planned again."""
    overlay, ledger = Overlay(view.tree), Ledger(view.store)
    by_id = {patch.id: patch for patch in patches}
    taken_out: dict[str, set[str]] = defaultdict(set)
    for path, history in view.store.record.files.items():
        lifted = _from_first_changed(history, by_id)
        if not lifted or not ledger.is_as_recorded(overlay, path) or not view.covers(history.root, path):
            continue
        try:
            ledger.take_out(overlay, path, {author.patch for author in lifted})
        except Drift as drift:
            drift.path = path
            return Start(overlay, ledger, taken_out, Outcome(by_id[lifted[0].patch], drift=drift))
        for author in lifted:
            taken_out[author.patch].add(path)
    return Start(overlay, ledger, dict(taken_out), None)


def _from_first_changed(history: History, patches: Mapping[str, Patch]) -> list[Author]:
    ours = [author for author in history.authors if author.patch in patches]
    for index, author in enumerate(ours):
        if author != patches[author.patch].author:
            return ours[index:]
    return []
