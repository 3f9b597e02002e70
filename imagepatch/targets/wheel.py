"""A wheel as it would be installed, read in place.

See "File name convention" and "The .data directory" in the PyPA's "Binary distribution format".
"""

import contextlib
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator

from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.listed import ListedTree
from imagepatch.targets.view import View

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


@contextlib.contextmanager
def open_wheel(path: str) -> Iterator[View]:
    with _archive(path) as archive:
        members = _installed_members(archive, path)

        def content(name: str, limit: int) -> bytes:
            try:
                with archive.open(members[name]) as member:
                    return member.read(limits.FILE_BYTES + 1 if limit < 0 else limit)
            except _DAMAGE as error:
                raise UsageError(f"{path} is damaged at {name[1:]}: {error}", "download it again") from None

        tree = ListedTree({name: _mode(member) for name, member in members.items()}, content)
        name_and_version = os.path.basename(path).removesuffix(".whl").split("-")[:2]
        yield View(tree=tree, name=" ".join(name_and_version), paths=("/",), pristine=True)


def _archive(path: str) -> zipfile.ZipFile:
    if not os.path.isfile(path):
        raise UsageError(f"--wheel {path} is not a file")
    try:
        return zipfile.ZipFile(path)
    except _DAMAGE:
        hint = "a source distribution would have to be built; check its git tag with --git"
        raise UsageError(f"{path} is not a wheel", hint) from None


def _installed_members(archive: zipfile.ZipFile, path: str) -> dict[str, zipfile.ZipInfo]:
    """By their paths from site-packages. Names that would lead out of it are left out."""
    members = archive.infolist()
    if len(members) > limits.WHEEL_MEMBERS or sum(member.file_size for member in members) > limits.WHEEL_BYTES:
        limit = f"{limits.WHEEL_BYTES >> 30} GiB or {limits.WHEEL_MEMBERS:,} files"
        raise UsageError(f"{path} unpacks to more than the limit of {limit}")
    installed = {}
    for member in members:
        name = re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", member.filename)
        if not member.is_dir() and {"", ".", ".."}.isdisjoint(name.split("/")):
            installed[f"/{name}"] = member
    return installed


def _mode(member: zipfile.ZipInfo) -> int:
    """An installer keeps only whether a file is executable."""
    unix_mode = member.external_attr >> 16
    return stat.S_IFREG | (0o755 if unix_mode & stat.S_IXUSR else 0o644)


def open_release(pin: str) -> contextlib.AbstractContextManager[View]:
    return open_wheel(wheel_of_release(pin))


def wheel_of_release(pin: str) -> str:
    """The wheel of NAME==VERSION, from the package index."""
    from imagepatch.targets.download import download_release

    pinned = re.fullmatch(r"\s*([A-Za-z0-9][\w.-]*)\s*==\s*(\w[\w.!+-]*)\s*", pin)
    if not pinned:
        raise UsageError(f"{pin} doesn't name one release", "write it like sglang==0.5.9, or sglang==latest")
    return download_release(pinned[1], pinned[2])
