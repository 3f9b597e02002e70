"""Lets the shell hook see, without starting Python, that this container has decided already.

templates/hooks/hook.sh reads what is written here, and works out the same place.
"""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.path import VARIABLE
from imagepatch.node.marks import SET, WAS

NODE = "IMAGEPATCH_NODE"  # the place, and the value of each watched variable
WATCHED = "IMAGEPATCH_WATCHED"  # their names, each followed by a space
PATH = "IMAGEPATCH_PATH"  # the loader's path, as it was decided
NAMES = (NODE, WATCHED, PATH)
_START_TIME = 19  # its index among the fields of /proc/PID/stat that follow the program's name
_PAGE_BYTES = 4096
_MOST_MEMORIES = 16
_MOST_LINE_BYTES = 1 << 16


class Place(NamedTuple):
    """Tells one container from the others, on this node and on any other."""

    boot: str
    host: str
    mount: str  # the id and device of its first mount
    start: str  # when its first process started, if it has process ids of its own


def current_place(tree: Tree) -> Place:
    mount = _first_mount(tree, "self")
    start = ""
    if mount and mount == _first_mount(tree, "1"):
        fields = _first_line(tree, "/proc/1/stat").rpartition(") ")[2].split()
        start = fields[_START_TIME] if len(fields) > _START_TIME else ""
    return Place(
        boot=_first_line(tree, "/proc/sys/kernel/random/boot_id"),
        host=_first_line(tree, "/proc/sys/kernel/hostname"),
        mount=mount,
        start=start,
    )


def _first_mount(tree: Tree, process: str) -> str:
    fields = _first_line(tree, f"/proc/{process}/mountinfo").split()
    return f"{fields[0]}-{fields[2]}" if len(fields) > 2 else ""


def _first_line(tree: Tree, path: str) -> str:
    try:
        start = tree.read(path, _PAGE_BYTES)  # /proc/sys refuses a large read
    except OSError:
        return ""
    return os.fsdecode(start.partition(b"\n")[0])


def stamped(environment: Mapping[str, str], watched: Sequence[str], place: Place) -> dict[str, str]:
    """`watched` are the variables that the node's tasks may set."""
    values = "".join(f" {name}={environment.get(name, '')}" for name in watched)
    stamp = {
        NODE: " ".join(place) + values,
        WATCHED: "".join(f"{name} " for name in watched),
        PATH: environment.get(VARIABLE, ""),
    }
    return {**environment, **stamp}


def remember(given: Mapping[str, str], decided: Mapping[str, str], watched: Sequence[str], place: Place) -> None:
    """Leave the result for shells that don't inherit it, such as those of `docker exec`.

    Only a container with process ids of its own can be told from the one that ran before it, with other mounts.
    """
    if not (place.boot and place.start):
        return
    inputs = [prefix + name for name in (VARIABLE, *watched) for prefix in ("", SET, WAS)]
    condition = " && ".join(_is_as_given(name, given) for name in inputs)
    line = f"if {condition}; then {'; '.join(assignments([*inputs, *NAMES], decided))}; return; fi"
    if "\n" in line or len(line) > _MOST_LINE_BYTES:
        return
    # /dev/shm belongs to one node, and anyone may write to it, even where the root is read-only.
    path = f"/dev/shm/imagepatch-{place.mount}-{place.start}-{os.geteuid()}"
    with contextlib.suppress(OSError):
        others = [other for other in _own_lines(path) if not other.startswith(f"if {condition};")]
        _replace(path, [line, *others][:_MOST_MEMORIES])


def assignments(names: Iterable[str], environment: Mapping[str, str]) -> list[str]:
    """Shell commands that make these variables what they are in the environment."""
    commands = []
    for name in names:
        if name in environment:
            commands.append(f"export {name}={_quoted(environment[name])}")
        else:
            commands.append(f"unset {name}")
    return commands


def _is_as_given(name: str, given: Mapping[str, str]) -> str:
    expected = f"={given[name]}" if name in given else ""
    return f'[ "${{{name}+=}}${{{name}-}}" = {_quoted(expected)} ]'


def _quoted(text: str) -> str:
    import shlex

    return shlex.quote(text)


def _own_lines(path: str) -> list[str]:
    """A shell will run them, so those of another user's file must not get into ours."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except FileNotFoundError:
        return []
    with open(descriptor, "rb") as file:
        if os.fstat(descriptor).st_uid != os.geteuid():
            return []
        return [os.fsdecode(line) for line in file.read().split(b"\n") if line]


def _replace(path: str, lines: list[str]) -> None:
    staged = f"{path}.{os.urandom(8).hex()}"
    try:
        with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.writelines(os.fsencode(line) + b"\n" for line in lines)
        os.replace(staged, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(staged)
