"""From an address to the source or the sink that serves it."""

import os

from imagepatch.core.progress import Progress
from imagepatch.images.address import LAYOUT, OCI_ARCHIVE, Address, FileAddress, RegistryAddress
from imagepatch.images.docker_archive import DockerArchiveSource
from imagepatch.images.folders import ArchiveFiles, FolderFiles
from imagepatch.images.layout import LayoutSource
from imagepatch.images.storage import Sink, Source


def open_source(address: Address, progress: Progress, *, insecure: bool) -> Source:
    if isinstance(address, RegistryAddress):
        from imagepatch.images.registry.session import Session
        from imagepatch.images.registry.source import RegistrySource

        return RegistrySource(Session(address, "pull", progress, insecure=insecure))
    if address.transport == LAYOUT:
        return LayoutSource(address, FolderFiles(address.path, address.text))
    files = ArchiveFiles(address.path, address.text)
    if address.transport == OCI_ARCHIVE:
        return LayoutSource(address, files)
    return DockerArchiveSource(address, files)


def open_sink(address: Address, base: Address | None, progress: Progress, *, insecure: bool) -> Sink:
    """It refuses at once a file that it can't add to. Nothing is written yet."""
    if isinstance(address, RegistryAddress):
        from imagepatch.images.registry.session import Session
        from imagepatch.images.registry.sink import RegistrySink

        return RegistrySink(Session(address, "pull,push", progress, insecure=insecure))
    from imagepatch.images.archive_sink import OciArchiveSink
    from imagepatch.images.docker_archive_sink import DockerArchiveSink
    from imagepatch.images.layout_sink import LayoutSink

    is_in_place = isinstance(base, FileAddress) and os.path.realpath(base.path) == os.path.realpath(address.path)
    if address.transport == LAYOUT:
        return LayoutSink(address, is_in_place=is_in_place)
    if address.transport == OCI_ARCHIVE:
        return OciArchiveSink(address, is_in_place=is_in_place)
    return DockerArchiveSink(address, is_in_place=is_in_place)
