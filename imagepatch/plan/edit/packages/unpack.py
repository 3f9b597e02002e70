"""The files that a wheel would install. The installer library decides on them, and nothing is written.

See "Installing a wheel" in the PyPA's "Binary distribution format".
"""

import configparser
import functools
import json
import os
import posixpath
import re
import warnings
import zipfile
from collections.abc import Iterable
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import installer
from installer.destinations import WheelDestination
from installer.exceptions import InstallerError
from installer.records import InvalidRecordEntry, RecordEntry
from installer.scripts import Script
from installer.sources import WheelFile
from installer.utils import fix_shebang, parse_metadata_file
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.blob import Blob, Content
from imagepatch.core.trees.file import File
from imagepatch.plan.edit.packages.scheme import Scheme
from imagepatch.plan.wheel_record import record_row
from imagepatch.targets.python_platform import PythonPlatform
from imagepatch.targets.wanted_wheel import Wheel
from imagepatch.targets.wheel import ZIP_DAMAGE, is_safe_name, member_chunks, refuse_oversized

# installer asserts that each entry point is well formed.
_INVALID = (*ZIP_DAMAGE, InstallerError, InvalidRecordEntry, configparser.Error, KeyError, AssertionError)


class Unpacked(NamedTuple):
    dist_info: str
    files: dict[str, File]
    copied: set[str]  # those that are the wheel's own bytes, and so the same whichever tool installs it
    requires_python: str


def refuse_unsuited(wheel: Wheel, unpacked: Unpacked, platform: PythonPlatform) -> None:
    name = os.path.basename(wheel.path)
    fix = "name a wheel that suits the target"
    if parse_wheel_filename(name)[3].isdisjoint(platform.tags()):
        raise Drift(f"a wheel for {platform}", name, fix=fix, code="wrong-platform")
    try:
        pythons = SpecifierSet(unpacked.requires_python)
    except InvalidSpecifier:  # pip passes over it too
        return
    if not pythons.contains(platform.version):
        raise Drift(f"a wheel for {platform}", f"that {name} needs Python {pythons}", fix=fix, code="wrong-platform")


@functools.lru_cache(16)  # a run may plan several times, and each unpacking reads the whole wheel
def unpack(wheel: Wheel, scheme: Scheme, *, is_from_index: bool) -> Unpacked:
    """The wheel stays open for as long as its files are in use."""
    extra = {"INSTALLER": b"imagepatch\n", "REQUESTED": b""}
    if not is_from_index:
        extra["direct_url.json"] = _direct_url(wheel)
    try:
        archive = zipfile.ZipFile(wheel.path)
        refuse_oversized(archive, wheel.path)
        source = _Source(archive)
        metadata = parse_metadata_file(source.read_dist_info("METADATA"))
        destination = _Destination(archive, scheme, canonicalize_name(source.distribution))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # on bytecode in the wheel, which is left out
            installer.install(source, destination, extra)
    except _INVALID as error:
        reason = str(error.args[-1] if error.args else "one of its entry points is malformed")
        raise UsageError(f"{wheel.path} is not a valid wheel: {reason}", "download or build it again") from None
    dist_info = posixpath.join(scheme.site, source.dist_info_dir)
    return Unpacked(dist_info, destination.files, destination.copied, str(metadata.get("Requires-Python", "")))


def _direct_url(wheel: Wheel) -> bytes:
    """Without the wheel's folder, so that an image is the same wherever it is built."""
    hashes = {"hash": f"sha256={wheel.sha256}", "hashes": {"sha256": wheel.sha256}}
    return json.dumps({"archive_info": hashes, "url": f"file:///{quote(os.path.basename(wheel.path))}"}).encode()


class _Source(WheelFile):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__(archive)
        names = [name for name in archive.namelist() if not name.endswith("/")]
        tops = {name.partition("/")[0] for name in names}
        self._data_dir = min((top for top in tops if top.endswith(".data")), default=super().data_dir)
        for name in names:
            if not is_safe_name(name) or (name.partition("/")[0] == self._data_dir and name.count("/") < 2):
                raise ValueError(f"{name} has no place in an installation")

    @property
    def data_dir(self) -> str:
        """Older tools spell it otherwise than the wheel's own name."""
        return self._data_dir


class _Destination(WheelDestination):
    def __init__(self, archive: zipfile.ZipFile, scheme: Scheme, name: str) -> None:
        self._archive, self._scheme, self._name = archive, scheme, name
        self.files: dict[str, File] = {}
        self.copied: set[str] = set()
        self._commands: set[str] = set()

    def write_script(self, name: str, module: str, attr: str, section: Any) -> RecordEntry:
        _, code = Script(name, module, attr, section).generate(self._scheme.interpreter, "posix")
        for command in self._names_of_command(name):
            path = self._path("scripts", command)
            self.files[path] = File(code, 0o755)
            self._commands.add(path)
        return RecordEntry(name, None, None)

    def _names_of_command(self, name: str) -> list[str]:
        """pip's wheel is for any Python, so pip itself names the command that has the version."""
        if name == "pip":
            return [name, f"pip{self._scheme.python}"]
        return [] if re.fullmatch(r"pip3\.\d+", name) else [name]

    def write_file(self, scheme: str, path: Any, stream: BinaryIO, is_executable: bool) -> RecordEntry:
        place = self._path(scheme, path)
        if place not in self._commands:
            content = self._content(stream, is_script=scheme == "scripts")
            self.files[place] = File(content, 0o755 if is_executable else 0o644)
            if isinstance(content, Blob):
                self.copied.add(place)
        return RecordEntry(path, None, None)

    def _content(self, stream: BinaryIO, *, is_script: bool) -> Content:
        if not isinstance(stream, zipfile.ZipExtFile):
            return stream.read()
        if is_script and stream.read(len(b"#!python")) == b"#!python":
            with fix_shebang(stream, self._scheme.interpreter) as fixed:
                return fixed.read()
        archive, member = self._archive, self._archive.getinfo(stream.name)
        return Blob(
            f"{archive.filename}: {member.filename}", lambda: member_chunks(archive, member, str(archive.filename))
        )

    def finalize_installation(self, scheme: str, record_file_path: str, records: Iterable[Any]) -> None:
        rows = [record_row(posixpath.relpath(path, self._scheme.site), file) for path, file in self.files.items()]
        rows.append(record_row(record_file_path, None))
        self.files[self._path(scheme, record_file_path)] = File(b"".join(row + b"\r\n" for row in sorted(rows)))

    def _path(self, scheme: str, name: str) -> str:
        path = posixpath.join(self._scheme.folder_for(scheme, self._name), name)
        if not is_safe_name(name) or not is_safe_name(path[1:]):
            raise ValueError(f"{name} has no place in an installation")
        return path
