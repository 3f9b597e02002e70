"""The names of files in a diff: git's quoting, and the folders to drop from them."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from imagepatch.core.fields import Invalid

_QUOTED = rb'"(?:\\.|[^"\\])*"'
_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def unquoted(written: bytes) -> str:
    if re.fullmatch(_QUOTED, written):
        written = re.sub(rb"\\([0-3][0-7]{2}|.)", _unescaped, written[1:-1])
    return written.decode(errors="surrogateescape")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    if len(code) == 3:
        return bytes([int(code, 8)])
    return bytes([_ESCAPES.get(code[0], code[0])])


def git_names(written: bytes) -> tuple[str, str]:
    """The two names after `diff --git`. If they hold spaces, they can be told apart only by being as long."""
    pair = re.fullmatch(rb"(%s) (.*)" % _QUOTED, written) or re.fullmatch(rb"(.*?) (%s)" % _QUOTED, written)
    pair = pair or re.fullmatch(rb"([^ ]*) ([^ ]*)", written)
    if pair:
        return unquoted(pair[1]), unquoted(pair[2])
    middle = len(written) // 2
    return unquoted(written[:middle]), unquoted(written[middle + 1 :])


def are_prefixed(old: str | None, new: str | None) -> bool:
    """Whether two names of one file start with a/ and b/, or with another such pair: i/ and w/, old/ and new/."""
    tops = {name.partition("/")[0] for name in (old, new) if name and "/" in name}
    if len(tops) == 2 and "" not in tops:
        return True
    return bool(tops) and tops <= {"a", "b"}


def stripped(name: str, strip: int, line: int) -> str:
    """The path from the import root. `line` is where the diff names it."""
    if not is_in_tree(name, strip):
        hint = "paths must start at the import root; `strip` drops leading folders"
        folders = len(re.split("/+", name)) - 1
        if strip > folders:
            hint = f"that path allows at most `strip: {folders}`; if the others need more, leave it out with `exclude`"
        raise Invalid(f"has a path that leaves the import root on its line {line}: {name}", hint)
    return without_folders(name, strip)


def is_in_tree(name: str, strip: int) -> bool:
    parts = re.split("/+", name)[strip:]
    return bool(without_folders(name, strip) and parts[0]) and ".." not in parts and "\0" not in name


def best_first(names: Sequence[str], strip: int) -> list[str]:
    """The paths that the names may mean, in GNU patch's order (diffutils manual, "Multiple Patches in a File")."""
    paths = [without_folders(name, strip) for name in names if is_in_tree(name, strip)]
    return sorted(paths, key=lambda path: (path.count("/"), len(path.rpartition("/")[2]), len(path)))


def without_folders(name: str, count: int) -> str:
    """Empty if it has too few."""
    return "/".join(part for part in re.split("/+", name)[count:] if part not in (".", ""))


def fits_glob(path: str, glob: str) -> bool:
    """As for `git apply`, `*` matches slashes too. A folder stands for all that it holds."""
    glob = glob.removeprefix("./").strip("/")
    spellings = {glob, glob.removeprefix("**/"), glob.replace("/**/", "/")}
    return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in spellings)
