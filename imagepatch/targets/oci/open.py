"""From an address to the source or the sink that serves it."""

import os

from imagepatch.core.progress import Progress
from imagepatch.targets.oci.address import LAYOUT, OCI_ARCHIVE, Address, FileAddress, RegistryAddress
from imagepatch.targets.oci.docker_archive import DockerArchiveSource
from imagepatch.targets.oci.files import ArchiveFiles, FolderFiles
from imagepatch.targets.oci.layout import LayoutSource
from imagepatch.targets.oci.storage import Sink, Source


def open_source(address: Address, progress: Progress, *, insecure: bool) -> Source:
    if isinstance(address, RegistryAddress):
        from imagepatch.targets.oci.registry.session import Session
        from imagepatch.targets.oci.registry.source import RegistrySource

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
        from imagepatch.targets.oci.registry.session import Session
        from imagepatch.targets.oci.registry.sink import RegistrySink

        return RegistrySink(Session(address, "pull,push", progress, insecure=insecure))
    from imagepatch.targets.oci.archive_sink import OciArchiveSink
    from imagepatch.targets.oci.docker_archive_sink import DockerArchiveSink
    from imagepatch.targets.oci.layout_sink import LayoutSink

    is_in_place = isinstance(base, FileAddress) and os.path.realpath(base.path) == os.path.realpath(address.path)
    if address.transport == LAYOUT:
        return LayoutSink(address, is_in_place=is_in_place)
    if address.transport == OCI_ARCHIVE:
        return OciArchiveSink(address, is_in_place=is_in_place)
    return DockerArchiveSink(address, is_in_place=is_in_place)
