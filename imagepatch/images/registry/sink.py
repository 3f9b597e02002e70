"""Writes an image to a registry."""

import urllib.parse

from imagepatch.core.errors import MachineError
from imagepatch.images.address import RegistryAddress
from imagepatch.images.descriptor import Descriptor
from imagepatch.images.registry.http import Request, Response, patiently
from imagepatch.images.registry.session import Denied, Session, with_query
from imagepatch.images.storage import Blobs, Document, Sink

_FOUND, _CREATED, _ACCEPTED = 200, 201, 202


class RegistrySink(Sink):
    def __init__(self, address: RegistryAddress, *, insecure: bool) -> None:
        self._address = address
        self._session = Session(address, "pull,push", insecure=insecure)
        self._work = f"write to {address.text}"

    def has(self, descriptor: Descriptor) -> bool:
        return patiently(self._work, lambda: self._status("HEAD", f"blobs/{descriptor.digest}")) == _FOUND

    def mount(self, descriptor: Descriptor, source: Blobs) -> bool:
        if not source.repository or source.repository.host != self._address.host:
            return False
        other = source.repository.repository
        self._session.widen(f"repository:{other}:pull")
        path = f"blobs/uploads/?mount={descriptor.digest}&from={other}"
        try:
            return patiently(self._work, lambda: self._status("POST", path)) == _CREATED
        except Denied:  # some registries forbid only this; if the upload is refused too, that is reported
            return False

    def _status(self, method: str, path: str) -> int:
        response = self._session.send(Request(method, self._session.url(path)))
        response.drain_conn()
        return response.status

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        patiently(self._work, lambda: self._upload(descriptor, source))

    def _upload(self, descriptor: Descriptor, source: Blobs) -> None:
        start = self._session.url("blobs/uploads/")
        started = self._expect(_ACCEPTED, Request("POST", start), f"an upload of {descriptor.short}")
        url = with_query(urllib.parse.urljoin(start, started.headers.get("Location", "")), digest=descriptor.digest)
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(descriptor.size)}
        self._expect(_CREATED, Request("PUT", url, headers, lambda: source.chunks(descriptor)), descriptor.digest)

    def put_manifest(self, manifest: Document) -> None:
        patiently(self._work, lambda: self._put(manifest, manifest.descriptor.digest))

    def tag(self, top: Document) -> None:
        patiently(self._work, lambda: self._put(top, self._address.tag))

    def _put(self, document: Document, name: str) -> None:
        headers = {"Content-Type": document.descriptor.media_type}
        request = Request("PUT", self._session.url(f"manifests/{name}"), headers, lambda: document.data)
        self._expect(_CREATED, request, "the manifest")

    def _expect(self, status: int, request: Request, what: str) -> Response:
        response = self._session.send(request)
        if response.status not in (status, _FOUND):
            message = f"{self._address.text}: the registry refused {what}: {self._session.reason(response)}"
            raise MachineError(message, "check that the repository exists, has room, and lets this tag be written")
        response.drain_conn()
        return response
