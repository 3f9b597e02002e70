"""A wheel as it would be installed, read in place."""

import contextlib
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator

from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.fs.listed import ListedTree
from imagepatch.planning.view import View

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


@contextlib.contextmanager
def open_wheel(path: str) -> Iterator[View]:
    if not os.path.isfile(path):
        raise UsageError(f"--wheel {path} is not a file")
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGE:
        raise UsageError(
            f"{path} is not a wheel", "a source distribution would have to be built; check its git tag with --git"
        ) from None
    with archive:
        infos = archive.infolist()
        if len(infos) > limits.WHEEL_MEMBERS or sum(info.file_size for info in infos) > limits.WHEEL_BYTES:
            raise UsageError(
                f"{path} unpacks to more than the limit of {limits.WHEEL_BYTES >> 30} GiB or "
                f"{limits.WHEEL_MEMBERS:,} files"
            )
        named = (
            (re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", info.filename), info) for info in infos if not info.is_dir()
        )
        members = {f"/{name}": info for name, info in named if not {"", ".", ".."} & set(name.split("/"))}

        def content(name: str, limit: int) -> bytes:
            try:
                with archive.open(members[name]) as member:
                    return member.read(limits.FILE_BYTES + 1 if limit < 0 else limit)
            except _DAMAGE as error:
                raise UsageError(f"{path} is damaged at {name[1:]}: {error}", "download it again") from None

        modes = {
            name: stat.S_IFREG | (0o755 if info.external_attr >> 16 & 0o100 else 0o644)
            for name, info in members.items()
        }
        name = " ".join(os.path.basename(path).removesuffix(".whl").split("-")[:2])
        yield View(ListedTree(modes, content), name=name, paths=["/"], pristine=True)


def open_release(pin: str) -> contextlib.AbstractContextManager[View]:
    from imagepatch.targets.download import download_wheel

    pinned = re.fullmatch(r"\s*([A-Za-z0-9][\w.-]*)\s*==\s*(\w[\w.!+-]*)\s*", pin)
    if not pinned:
        raise UsageError(f"--pypi {pin} doesn't name one release", "write it like sglang==0.5.9")
    return open_wheel(download_wheel(pinned[1], pinned[2], ["3.12", "3.11", "3.10", "3.13"]))
