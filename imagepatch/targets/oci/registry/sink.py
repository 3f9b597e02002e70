"""Writes an image to a registry, by the distribution spec's "Push"."""

import urllib3

from imagepatch.core.errors import MachineError
from imagepatch.targets.oci.descriptor import Descriptor
from imagepatch.targets.oci.registry.http import CHECK_THE_PROXY, Request, Response, linked_url, with_query
from imagepatch.targets.oci.registry.retry import RetryPolicy, TransientFailure
from imagepatch.targets.oci.registry.session import Denied, Session
from imagepatch.targets.oci.registry.source import NoSuchImage, RegistrySource
from imagepatch.targets.oci.storage import Blobs, Document, Sink, Source

_FOUND, _CREATED, _ACCEPTED = 200, 201, 202
_SLOWEST_COMMIT = 5_000_000  # bytes a second, at which a registry hashes an upload and moves it to its storage


class RegistrySink(Sink):
    def __init__(self, session: Session) -> None:
        self._session, self._address = session, session.address
        self._stored = RegistrySource(session)
        self._unmountable: set[str] = set()  # repositories

    def _retries(self) -> RetryPolicy:
        return self._session.retries(f"write to {self._address.text}")

    def current(self) -> tuple[Source, Document] | None:
        try:
            return self._stored, self._stored.top()
        except NoSuchImage:
            return None

    def has(self, descriptor: Descriptor) -> bool:
        return self._status("HEAD", f"blobs/{descriptor.digest}") == _FOUND

    def mount(self, descriptor: Descriptor, source: Blobs) -> bool:
        if not source.repository or source.repository.host != self._address.host:
            return False
        other = source.repository.repository
        if other in self._unmountable:
            return False
        scope = f"repository:{other}:pull"
        self._session.add_scope(scope)
        try:
            return self._status("POST", f"blobs/uploads/?mount={descriptor.digest}&from={other}") == _CREATED
        except Denied:  # some registries forbid only this; if the upload is refused too, that is reported
            self._unmountable.add(other)
            self._session.drop_scope(scope)
            return False

    def _status(self, method: str, path: str) -> int:
        response = self._retries().run(lambda: self._session.send(Request(method, self._session.url(path))))
        response.drain_conn()
        return response.status

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        retries = self._retries()
        while True:
            try:
                return self._upload(descriptor, source)
            except TransientFailure as failure:
                retries.wait_after(failure)
            if self.has(descriptor):  # only the answer was lost
                return None

    def _upload(self, descriptor: Descriptor, source: Blobs) -> None:
        start = self._session.url("blobs/uploads/")
        started = self._expect(_ACCEPTED, Request("POST", start), f"an upload of {descriptor.short}")
        location = linked_url(started.url or start, started.headers.get("Location"), "Location for an upload")
        request = Request(
            "PUT",
            with_query(location, digest=descriptor.digest),
            headers={"Content-Type": "application/octet-stream", "Content-Length": str(descriptor.size)},
            body=lambda: source.chunks(descriptor),
            # While it sends, urllib3 goes by the first of these.
            timeout=urllib3.Timeout(connect=120, read=300 + descriptor.size / _SLOWEST_COMMIT),
        )
        self._expect(_CREATED, request, descriptor.digest)

    def put_manifest(self, manifest: Document) -> None:
        self._retries().run(lambda: self._put(manifest, manifest.descriptor.digest))

    def tag(self, top: Document) -> None:
        self._retries().run(lambda: self._put(top, self._address.tag))
        self._retries().run(lambda: self._read_back(top))

    def _read_back(self, top: Document) -> None:
        """A proxy may have answered in the registry's place. A replica may just be late."""
        try:
            stored = self._stored.top()
        except NoSuchImage:
            raise TransientFailure(
                "the manifest was accepted, but there is no such tag", hint=CHECK_THE_PROXY
            ) from None
        if stored.data != top.data:
            cause = f"the manifest was accepted, but the tag names {stored.descriptor.digest}"
            raise TransientFailure(cause, hint="check that no other build writes this tag, and that no proxy answers")

    def _put(self, document: Document, name: str) -> None:
        headers = {"Content-Type": document.descriptor.media_type}
        request = Request("PUT", self._session.url(f"manifests/{name}"), headers, lambda: document.data)
        self._expect(_CREATED, request, "the manifest")

    def _expect(self, status: int, request: Request, what: str) -> Response:
        response = self._session.send(request)
        if response.status not in (status, _FOUND):
            message = f"{self._address.text}: the registry refused {what}: {self._session.http.reason(response)}"
            raise MachineError(message, "check that the repository exists, has room, and lets this tag be written")
        response.drain_conn()
        return response
