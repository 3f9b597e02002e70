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
    return re.sub("/+", "/", folder).rstrip("/") or folder[:1] if ".." in folder else posixpath.normpath(folder)


def matches(folder: str, patterns: Iterable[str]) -> bool:
    return any(folder == pattern or fnmatch.fnmatchcase(folder, pattern) for pattern in patterns)


class PathRule(NamedTuple):
    """The order is: `prepend`, the aliases, what was inherited, `append`."""

    prepend: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    append: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(self[:])

    def then(self, later: "PathRule") -> "PathRule":
        """Both rules. A later rule may remove what an earlier one added; of two that prepend, the earlier leads."""
        prepend = [folder for folder in self.prepend if not matches(folder, later.remove)] + [*later.prepend]
        append = [folder for folder in self.append if not matches(folder, later.remove)] + [*later.append]
        return PathRule(
            tuple(dict.fromkeys(prepend)),
            tuple(sorted({*self.aliases, *later.aliases}, reverse=True)),
            tuple(folder for folder in dict.fromkeys(append) if folder not in prepend),
            tuple(dict.fromkeys(self.remove + later.remove)),
        )

    def ordered(self, inherited: str | None) -> list[str]:
        kept = [tidy(entry) for entry in entries(inherited) if entry]
        kept = [entry for entry in kept if not matches(entry, self.remove) and entry not in self.append]
        lead = next((i for i, entry in enumerate(kept) if not matches(entry, _AHEAD_OF_ALIASES)), len(kept))
        aliases = [alias for alias in self.aliases if alias not in kept]
        return list(dict.fromkeys([*self.prepend, *kept[:lead], *aliases, *kept[lead:], *self.append]))
