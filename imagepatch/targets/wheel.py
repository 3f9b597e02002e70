"""A wheel as it would be installed, read in place.

See "File name convention" and "The .data directory" in the PyPA's "Binary distribution format".
"""

import contextlib
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator, Sequence

from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.listed import ListedTree
from imagepatch.core.trees.tree import CHUNK_BYTES
from imagepatch.targets.view import View

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)
_UTF8_FLAG = 0x800


@contextlib.contextmanager
def open_wheel(path: str) -> Iterator[View]:
    with open_archive(path) as archive:
        yield wheel_view(archive, path)


def wheel_view(archive: zipfile.ZipFile, path: str) -> View:
    members = _installed_members(archive, path)

    def content(name: str, limit: int) -> bytes:
        with damage_at(path, name[1:]), archive.open(members[name]) as member:
            return member.read(limits.FILE_BYTES + 1 if limit < 0 else limit)

    def chunks(name: str) -> Iterator[bytes]:
        return member_chunks(archive, members[name], path)

    tree = ListedTree({name: _mode(member) for name, member in members.items()}, content, chunks)
    name_and_version = os.path.basename(path).removesuffix(".whl").split("-")[:2]
    return View(tree=tree, name=" ".join(name_and_version), paths=("/",), pristine=True)


def member_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str) -> Iterator[bytes]:
    with damage_at(path, member.filename), archive.open(member) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk


@contextlib.contextmanager
def damage_at(path: str, name: str) -> Iterator[None]:
    try:
        yield
    except ZIP_DAMAGE as error:
        raise UsageError(f"{path} is damaged at {name}: {error}", "download it again") from None


def open_archive(path: str) -> zipfile.ZipFile:
    if not os.path.isfile(path):
        raise UsageError(f"--wheel {path} is not a file")
    try:
        return zipfile.ZipFile(path)
    except ZIP_DAMAGE:
        hint = "a source distribution would have to be built; check its git tag with --git"
        raise UsageError(f"{path} is not a wheel", hint) from None


def refuse_oversized(archive: zipfile.ZipFile, path: str) -> None:
    members = archive.infolist()
    if len(members) > limits.WHEEL_MEMBERS or sum(member.file_size for member in members) > limits.WHEEL_BYTES:
        limit = f"{limits.WHEEL_BYTES >> 30} GiB or {limits.WHEEL_MEMBERS:,} files"
        raise UsageError(f"{path} unpacks to more than the limit of {limit}")


def _installed_members(archive: zipfile.ZipFile, path: str) -> dict[str, zipfile.ZipInfo]:
    """By their paths from site-packages. Names that would lead out of it are left out."""
    refuse_oversized(archive, path)
    installed = {}
    for member in archive.infolist():
        name = installed_name(member_name(member))
        if is_safe_name(name):
            installed[f"/{name}"] = member
    return installed


def member_name(member: zipfile.ZipInfo) -> str:
    """The program `zip` writes UTF-8 without saying so, and `zipfile` then reads it as code page 437."""
    if not member.flag_bits & _UTF8_FLAG and not member.filename.isascii():
        with contextlib.suppress(UnicodeError):
            return member.orig_filename.encode("cp437").decode()
    return member.filename


def installed_name(name: str) -> str:
    """A member's path from site-packages. One that is installed elsewhere keeps its name."""
    return re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", name)


def is_safe_name(name: str) -> bool:
    """Whether it names a file beneath the wheel's top. A folder's name, which ends with a slash, does not."""
    return {"", ".", ".."}.isdisjoint(name.split("/"))


def _mode(member: zipfile.ZipInfo) -> int:
    """An installer keeps only whether a file is executable."""
    unix_mode = member.external_attr >> 16
    return stat.S_IFREG | (0o755 if unix_mode & stat.S_IXUSR else 0o644)


def open_release(pin: str) -> contextlib.AbstractContextManager[View]:
    return open_wheel(wheel_of_release(pin))


def wheel_of_release(pin: str, pythons: Sequence[str] = (), machine: str = "x86_64") -> str:
    """The wheel of NAME==VERSION, from the package index. Without `pythons`, any will do."""
    from imagepatch.targets.download import download_release

    pinned = re.fullmatch(r"\s*([A-Za-z0-9][\w.-]*)\s*==\s*(\w[\w.!+-]*)\s*", pin)
    if not pinned:
        raise UsageError(f"{pin} doesn't name one release", "write it like sglang==0.5.9, or sglang==latest")
    return download_release(pinned[1], pinned[2], pythons, machine)
