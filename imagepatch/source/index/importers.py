"""Picks out, by their bytes alone, the files that may use some names of a module. Parsing them all takes too long."""

import re
from collections.abc import Mapping, Set

from imagepatch.pyenv.modules import Module
from imagepatch.source.walk import last_part

_FROM_IMPORT = re.compile(
    rb"from[\s\\]*(?P<module>[\w.\x80-\xff]+)[\s\\]*import\b[ \t]*"
    rb"(?P<names>\((?:#[^\n]*\n|[^)#])*\)|(?:\\\r?\n|[^\n])*)"
)
_WORD = re.compile(rb"[\w\x80-\xff]+")


def possible_users(contents: Mapping[Module, bytes], module: str, names: Set[str]) -> list[Module]:
    """The modules that may import or read one of the names, from the module or from one that passes them on."""
    wanted = {name.encode() for name in names}
    stems = _stems_that_lead_to(contents, module)
    found = []
    for user, data in contents.items():
        if not any(name in data for name in wanted):
            continue
        imported = _imported_from(user, data, stems)
        if user.name == module or b"*" in imported or imported & wanted or _may_read(data, stems, wanted):
            found.append(user)
    return found


def _may_read(data: bytes, stems: Set[bytes], wanted: Set[bytes]) -> bool:
    """As an attribute of the module, or of a variable that is given the module."""
    names = b"|".join(map(re.escape, sorted(wanted)))
    for stem in stems:
        if stem not in data:
            continue
        module = rb"""%b(?:["']\))?""" % re.escape(stem)  # it may end a call of import_module
        if re.search(rb"""%b\s*(?:\.|,\s*["'])(?:%b)\b""" % (module, names), data):
            return True
        for found in re.finditer(rb"%b[ \t]*(?:#|\r?\n)" % module, data):
            line_start = data.rfind(b"\n", 0, found.start()) + 1
            if b"=" in data[line_start : found.start()]:
                return bool(re.search(rb"""[."'](?:%b)\b""" % names, data))
    return False


def names_module(data: bytes, module: str) -> bool:
    """Whether the file may spell out the module's name, in full or as a relative one."""
    if module.encode() in data:
        return True
    stem = last_part(module)
    if f".{stem}".encode() not in data:
        return False
    relative = re.findall(rb"from\s*\.+([\w.]+)", data)
    return any(stem.encode() in written.split(b".") for written in relative)


def _stems_that_lead_to(contents: Mapping[Module, bytes], module: str) -> set[bytes]:
    """The module's last name, the names it is imported as, and those of the modules that import all it has."""
    with_stars = {user: data for user, data in contents.items() if b"import *" in data or b"import*" in data}
    stems: set[bytes] = set()
    new = {last_part(module).encode()}
    while new:
        stems |= new
        new = {last_part(user.name).encode() for user in with_stars if _takes_all(user, with_stars[user], stems)}
        new -= stems
    aliases = set()
    for stem in stems:
        pattern = re.compile(rb"%b as (\w+)" % re.escape(stem))
        for data in contents.values():
            aliases.update(pattern.findall(data))
    return stems | aliases


def _takes_all(user: Module, data: bytes, stems: Set[bytes]) -> bool:
    return b"*" in _imported_from(user, data, stems)


def _imported_from(user: Module, data: bytes, stems: Set[bytes]) -> set[bytes]:
    """The words in its `from` imports of modules with these last names."""
    parents = set(user.name.encode().split(b"."))
    words: set[bytes] = set()
    if parents.isdisjoint(stems) and not any(stem in data for stem in stems):
        return words
    for found in _FROM_IMPORT.finditer(data):
        _, _, stem = found["module"].rpartition(b".")
        is_ours = stem in stems if stem else not parents.isdisjoint(stems)
        if is_ours and found["names"].startswith(b"*"):
            words.add(b"*")
        elif is_ours:
            words.update(_WORD.findall(found["names"]))
    return words
