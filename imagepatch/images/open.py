"""From an address to the source or the sink that serves it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.images.address import LAYOUT, OCI_ARCHIVE, Address, RegistryAddress
from imagepatch.images.docker_archive import DockerArchiveSource
from imagepatch.images.file_sinks import ArchiveSink, LayoutSink, replacing
from imagepatch.images.folders import ArchiveFiles, FolderFiles
from imagepatch.images.layout import LayoutSource
from imagepatch.images.storage import Sink, Source


def open_source(address: Address, *, insecure: bool) -> Source:
    if isinstance(address, RegistryAddress):
        from imagepatch.images.registry.source import RegistrySource

        return RegistrySource(address, insecure=insecure)
    if address.transport == LAYOUT:
        return LayoutSource(address, FolderFiles(address.path, address.text))
    files = ArchiveFiles(address.path, address.text)
    if address.transport == OCI_ARCHIVE:
        return LayoutSource(address, files)
    return DockerArchiveSource(address, files)


@contextlib.contextmanager
def open_sink(address: Address, *, insecure: bool) -> Iterator[Sink]:
    if isinstance(address, RegistryAddress):
        from imagepatch.images.registry.sink import RegistrySink

        yield RegistrySink(address, insecure=insecure)
    elif address.transport == LAYOUT:
        yield LayoutSink(address)
    elif os.path.exists(address.path) and not os.path.isfile(address.path):
        raise UsageError(f"{address.path} exists, and is not a regular file", "name another file")
    else:
        with replacing(Path(os.path.realpath(address.path))) as file:
            yield ArchiveSink(address, file)
