"""One ordered LD_LIBRARY_PATH."""

import fnmatch
import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

VARIABLE = "LD_LIBRARY_PATH"
# The host's EFA stack must win over the verbs snapshot, even if an earlier build put it on the path.
_AHEAD_OF_ALIASES = ("/opt/amazon/*", "/opt/aws-ofi-nccl/*")


def entries(value: str | None) -> list[str]:
    """As the loader splits it. An empty entry means the working directory."""
    return re.split("[:;]", value) if value else []


def tidy(folder: str) -> str:
    """Without doubled or trailing slashes. A `..` stays: after a link, it doesn't undo the part before it."""
    if ".." in folder:
        return re.sub("/+", "/", folder).rstrip("/")
    return posixpath.normpath(folder)


def matches(folder: str, patterns: Iterable[str]) -> bool:
    return any(folder == pattern or fnmatch.fnmatchcase(folder, pattern) for pattern in patterns)


class PathRule(NamedTuple):
    """The order is: `prepend`, the aliases, what was inherited, `append`."""

    prepend: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    append: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.prepend or self.aliases or self.append or self.remove)

    def then(self, later: "PathRule") -> "PathRule":
        """Both rules. A later rule may remove what an earlier one added; of two that prepend, the earlier leads."""
        prepend = _each_once(*_without(self.prepend, later.remove), *later.prepend)
        append = _each_once(*_without(self.append, later.remove), *later.append)
        return PathRule(
            prepend=prepend,
            aliases=tuple(sorted({*self.aliases, *later.aliases}, reverse=True)),
            append=tuple(folder for folder in append if folder not in prepend),
            remove=_each_once(*self.remove, *later.remove),
        )

    def ordered(self, inherited: str | None) -> list[str]:
        """The folders of the path that this rule makes of an inherited one."""
        tidied = [tidy(entry) for entry in entries(inherited) if entry]
        kept = [folder for folder in _without(tidied, self.remove) if folder not in self.append]
        aliases = [alias for alias in self.aliases if alias not in kept]
        ahead = []
        while kept and matches(kept[0], _AHEAD_OF_ALIASES):
            ahead.append(kept.pop(0))
        return list(_each_once(*self.prepend, *ahead, *aliases, *kept, *self.append))


def _without(folders: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    return [folder for folder in folders if not matches(folder, patterns)]


def _each_once(*folders: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(folders))
