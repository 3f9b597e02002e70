"""How enroot starts an image. Its import writes the variables to /etc/environment, and the command to /etc/rc."""

import re
import shlex

from imagepatch.core.trees.tree import Tree
from imagepatch.spec.image_config import ImageConfig

# enroot takes off one pair of quotes, and expands nothing but the host's ${NAME}, which we leave as it is written.
_VARIABLE = re.compile(r"""\s*(?!ENROOT_)([A-Za-z_]\w*)=(?:["'](.*)["']\s*|(.*))""", re.ASCII)
_START = re.compile(r'^if \[ \$# -gt 0 \]; then\n\s*exec (.*)"\$@"\nelse\n\s*exec (.*)\nfi$', re.MULTILINE)
# How bash quotes a word that has a control character, and the other words, among which we must not look for that.
_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*)'|'[^']*'|\\.")


def is_imported_by_enroot(tree: Tree) -> bool:
    return _START.search(tree.text("/etc/rc")) is not None


def enroot_config(tree: Tree) -> ImageConfig:
    variables = {}
    for line in tree.text("/etc/environment").split("\n"):
        if found := _VARIABLE.fullmatch(line):
            variables[found[1]] = found[2] or found[3] or ""
    start = _START.search(tree.text("/etc/rc"))
    if start is None:  # many images have an empty /etc/environment, which says nothing
        return ImageConfig(variables=variables or None)
    try:
        entrypoint, whole = _words(start[1]), _words(start[2])
    except ValueError:  # someone has edited it
        return ImageConfig(variables=variables)
    return ImageConfig(
        variables=variables, entrypoint=entrypoint, command=whole[len(entrypoint) :], workdir=_workdir(tree)
    )


def _workdir(tree: Tree) -> str:
    change = re.search(r'^cd "?(/[^"\n]*?)"?(?: &&|$)', tree.text("/etc/rc"), re.MULTILINE)
    return change[1] if change else ""


def _words(line: str) -> tuple[str, ...]:
    return tuple(shlex.split(_QUOTED.sub(_plainly_quoted, line)))


def _plainly_quoted(quoted: re.Match[str]) -> str:
    if quoted[1] is None:
        return quoted[0]
    escaped = quoted[1].encode("utf-8", "surrogateescape")
    data = escaped.decode("unicode_escape").encode("latin-1")  # the escapes stand for bytes
    return shlex.quote(data.decode("utf-8", "surrogateescape"))
