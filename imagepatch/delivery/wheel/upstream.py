"""The wheel to patch, read as PyPA's "Binary distribution format" describes it."""

import csv
import hashlib
import io
import os
import re
import zipfile
from dataclasses import dataclass
from typing import IO

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from imagepatch.code.environments.distributions import digest_as_record_hash
from imagepatch.code.environments.patched_wheels import SBOM
from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.targets.wheel import damage_at, is_safe_name, member_name

_ENCRYPTED_FLAG = 1
_STRONG_HASH = re.compile(r"sha(256|384|512)=[\w-]+")
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Upstream:
    path: str
    archive: zipfile.ZipFile
    file: IO[bytes]  # the archive's own
    sha256: str
    name: str  # normalised
    version: Version
    tags: str  # the rest of its file name: the build tag if it has one, and the three others
    dist_info: str
    members: dict[str, zipfile.ZipInfo]  # of two with one name the last, which is the one that pip leaves
    rows: dict[str, list[str]]  # the hash and the size in RECORD

    def read(self, name: str) -> bytes:
        return _read(self.archive, self.members[name], self.path)

    def record_hash(self, name: str) -> str:
        """RECORD's own, unless that is missing, weak or plainly stale."""
        member = self.members[name]
        listed_hash, listed_size = self.rows.get(name, ["", ""])
        if _STRONG_HASH.fullmatch(listed_hash) and listed_size == str(member.file_size):
            return listed_hash
        with damage_at(self.path, name), self.archive.open(member) as content:
            return digest_as_record_hash(_sha256(content))


def read_upstream(path: str, archive: zipfile.ZipFile) -> Upstream:
    file_name = os.path.basename(path)
    try:
        name, version, _, _ = parse_wheel_filename(file_name)
    except (InvalidWheelFilename, InvalidVersion):
        raise UsageError(f"{path} is not named like a wheel", "name it like trainer-1.0-py3-none-any.whl") from None
    members = {member_name(member): member for member in archive.infolist()}
    for inside, member in members.items():
        if member.flag_bits & _ENCRYPTED_FLAG or not is_safe_name(inside.removesuffix("/")):
            raise UsageError(f"{path} has {inside!r}, which is encrypted or has a bad path", "build the wheel again")
    dist_info = _dist_info(path, members)
    if f"{dist_info}/{SBOM}" in members:
        raise UsageError(f"{path} is patched already", "start from upstream's wheel, and name all the specs at once")
    metadata = _read(archive, members[f"{dist_info}/METADATA"], path)
    record = members.get(f"{dist_info}/RECORD")
    assert archive.fp
    archive.fp.seek(0)
    return Upstream(
        path=path,
        archive=archive,
        file=archive.fp,
        sha256=_sha256(archive.fp).hex(),
        name=name,
        version=_agreed_version(path, version, metadata),
        tags=file_name.split("-", 2)[2],
        dist_info=dist_info,
        members=members,
        rows=_rows(_read(archive, record, path)) if record else {},
    )


def version_field(metadata: bytes) -> re.Match[bytes] | None:
    """Its group 1 is the version. It is found in bytes, so that the rest can stay as it is, in any encoding."""
    headers = re.split(rb"\n\r?\n", metadata, maxsplit=1)[0]
    return re.search(rb"(?im)^Version:[ \t]*(\S+)", headers)


def _dist_info(path: str, members: dict[str, zipfile.ZipInfo]) -> str:
    found = [name.partition("/")[0] for name in members if re.fullmatch(r"[^/]+\.dist-info/METADATA", name)]
    if len(found) != 1:
        raise UsageError(f"{path} has {len(found)} .dist-info folders with METADATA, not 1", "build the wheel again")
    return found[0]


def _agreed_version(path: str, in_name: Version, metadata: bytes) -> Version:
    """Some wheels have their local label, such as `+cu129`, in only one of the two places."""
    field = version_field(metadata)
    stated = field[1].decode(errors="replace") if field else "no version"
    try:
        if Version(Version(stated).public) == Version(in_name.public):
            return max(in_name, Version(stated))
    except InvalidVersion:
        pass
    raise UsageError(f"{path} is named {in_name}, but its METADATA says {stated}", "give it its original name")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str) -> bytes:
    if member.file_size > limits.FILE_BYTES:
        raise UsageError(f"{member.filename} in {path} is over the limit of {limits.FILE_BYTES // limits.MIB} MiB")
    with damage_at(path, member.filename):
        return archive.read(member)


def _rows(record: bytes) -> dict[str, list[str]]:
    try:
        rows = csv.reader(io.StringIO(record.decode(errors="replace"), newline=""))
        return {row[0]: row[1:] for row in rows if len(row) == 3}
    except csv.Error:
        return {}  # then every member is hashed


def _sha256(file: IO[bytes]) -> bytes:
    digest = hashlib.sha256()
    while chunk := file.read(_CHUNK_BYTES):
        digest.update(chunk)
    return digest.digest()
