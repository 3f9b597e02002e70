"""Apptainer's SIF file: a header, a list of descriptors, and the objects that they describe.

The layout is that of pkg/sif in sylabs/sif. Which partitions count is decided as in Apptainer's pkg/image/sif.go.
"""

import struct
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.targets.squashfs.region import Region

_MAGIC, _MAGIC_OFFSET = b"SIF_MAGIC\0", 32  # after a `#!` line
_HEADER = struct.Struct("<42x3s43xqq24x")  # the format's version, the number of descriptors, and where they start
_VERSION = b"01\0"
_DESCRIPTOR = struct.Struct("<i?II4xqq168xii376x")  # see _Descriptor
_MAX_DESCRIPTORS = 1 << 14

_PARTITION, _OCI_INDEX = 0x4004, 0x400A  # kinds of object
_PRIMARY_SYSTEM, _OVERLAY = 2, 4  # roles of a partition
_SQUASHFS, _EXT3, _ENCRYPTED = 1, 2, (5, 6)  # file systems
_GROUP_MARK = 0xF0000000

_RUN_INSIDE = "run imagepatch inside it, with `apptainer exec`"


class _Descriptor(NamedTuple):
    kind: int
    is_used: bool
    id: int
    group: int
    offset: int
    size: int
    file_system: int  # this and the next mean something only for a partition
    role: int

    def is_partition(self, role: int) -> bool:
        return self.kind == _PARTITION and self.role == role


def is_sif(file: Region) -> bool:
    return file.has(_MAGIC, _MAGIC_OFFSET)


def read_sif(file: Region) -> Region:
    """Its squashfs partition. Refuses a file unless that is all that a container would see."""
    descriptors = _descriptors(file)
    system = _system_partition(file, descriptors)
    for other in descriptors:
        # Apptainer passes over an overlay that belongs to another group of objects.
        if other.is_partition(_OVERLAY) and system.group in (other.group, _GROUP_MARK, 0):
            raise UsageError(
                f"{file.name} has an overlay partition, which may change any file and can't be read",
                f"{_RUN_INSIDE}, or take the overlay out of a copy with `apptainer sif del {other.id} COPY`",
            )
    return file.part(system.offset, system.size)


def _descriptors(file: Region) -> list[_Descriptor]:
    version, count, start = file.part(0, _HEADER.size).unpack(_HEADER, 0)
    if version != _VERSION:
        raise UsageError(f"{file.name} has a version of the SIF format that can't be read", _RUN_INSIDE)
    if count > _MAX_DESCRIPTORS:
        raise file.damaged("its SIF header counts too many objects")
    table = file.part(start, count * _DESCRIPTOR.size)
    descriptors = map(_Descriptor._make, _DESCRIPTOR.iter_unpack(table.read(0, table.size)))
    return [descriptor for descriptor in descriptors if descriptor.is_used]


def _system_partition(file: Region, descriptors: list[_Descriptor]) -> _Descriptor:
    systems = [descriptor for descriptor in descriptors if descriptor.is_partition(_PRIMARY_SYSTEM)]
    if not systems and any(descriptor.kind == _OCI_INDEX for descriptor in descriptors):
        hint = "name the image that it was pulled from, with docker://, or pull it again without --oci"
        raise UsageError(f"{file.name} is an OCI-SIF file, which can't be read", hint)
    if not systems:
        raise UsageError(f"{file.name} has no primary system partition", "name a file that `apptainer build` made")
    if len(systems) > 1:
        raise file.damaged("it has several primary system partitions")
    system = systems[0]
    if system.file_system in _ENCRYPTED:
        raise UsageError(f"{file.name} is encrypted", f"{_RUN_INSIDE}, or name the image that it was built from")
    if system.file_system != _SQUASHFS:
        found = "ext3" if system.file_system == _EXT3 else "of an unknown kind"
        hint = f"{_RUN_INSIDE}, or convert it with `apptainer build NEW.sif OLD.sif`"
        raise UsageError(f"the file system in {file.name} is {found}, and only squashfs can be read", hint)
    return system
