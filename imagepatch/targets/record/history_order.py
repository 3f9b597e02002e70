"""Puts the histories of all files into one order."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from imagepatch.core.record import History, Version

Key = tuple[str, str]  # a patch's id and its spec


class Write(NamedTuple):
    path: str
    key: Key
    before: Version
    after: Version


def in_order(histories: Mapping[str, History]) -> Iterator[list[Write]]:
    """The writes of one patch at a time. The record has an order only within each file, and that always holds.

    A patch comes more than once if it has to: after an overlay, it may be beneath another in one file only.
    """
    queues = [_writes(path, history) for path, history in sorted(histories.items())]
    while queues := [queue for queue in queues if queue]:
        heads = [queue[0] for queue in queues]
        waiting = {write.key for queue in queues for write in queue[1:]}
        whole = [write for write in heads if write.key not in waiting]
        key = (whole or heads)[0].key
        yield [queue.pop(0) for queue in queues if queue[0].key == key]


def _writes(path: str, history: History) -> list[Write]:
    """A claim writes nothing, and an install is no edit. A patch's successive stages count as one."""
    writes: list[Write] = []
    for stage, before in zip(history.stages, history.versions, strict=False):
        key = (stage.author.patch, stage.spec)
        if stage.result == before or stage.package:
            continue
        if writes and writes[-1].key == key:
            writes[-1] = writes[-1]._replace(after=stage.result)
        else:
            writes.append(Write(path, key, before, stage.result))
    return [write for write in writes if write.before != write.after]
