"""Reads an image from a registry, by the distribution spec's "Pull"."""

from collections.abc import Iterator

from imagepatch.core.errors import MachineError
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import DIGEST
from imagepatch.targets.oci.descriptor import CHUNK_BYTES, Descriptor, small_document, verified
from imagepatch.targets.oci.registry.http import MalformedReply, Request, Response
from imagepatch.targets.oci.registry.retry import TransientFailure
from imagepatch.targets.oci.registry.session import Session
from imagepatch.targets.oci.storage import Document, Source

_ACCEPT = {"Accept": ", ".join(media.DOCUMENTS)}
_WHOLE, _PART, _NOT_FOUND = 200, 206, 404


class NoSuchImage(MachineError):
    pass


class RegistrySource(Source):
    def __init__(self, session: Session) -> None:
        self.name, self.repository, self._session = session.address.text, session.address, session

    def top(self) -> Document:
        return self._session.retries(f"read {self.name}").run(self._top)

    def _top(self) -> Document:
        address = self._session.address
        url = self._session.url(f"manifests/{address.digest or address.tag}")
        response = self._session.send(Request("GET", url, {**_ACCEPT, "Cache-Control": "no-cache"}))
        if response.status != _WHOLE:
            reason = self._session.http.reason(response)
            if response.status == _NOT_FOUND:
                raise NoSuchImage(f"there is no image {self.name}: {reason}", "check its name and its tag")
            raise MachineError(f"can't read {self.name}: {reason}", f"check that {address.host} is a registry")
        data = small_document(self._body(response), "its manifest", self.name)
        if not data.lstrip().startswith(b"{"):
            raise MalformedReply(url, f"the manifest of {self.name} is not JSON")
        top = Document.of(response.headers.get("Content-Type", "").partition(";")[0], data)
        promised = address.digest or response.headers.get("Docker-Content-Digest", "")
        # The digest of such a manifest is of other bytes. It is refused later.
        is_signed_schema_1 = "prettyjws" in top.descriptor.media_type
        if DIGEST.fullmatch(promised) and not is_signed_schema_1:
            descriptor = top.descriptor._replace(digest=promised)
            return Document(descriptor, b"".join(verified([data], descriptor, self.name)))
        return top

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        """After a cut, it goes on where it was. Only failures with no progress between them add up."""
        retries = self._session.retries(f"download {descriptor.short} of {self.name}")
        done = 0
        while True:
            try:
                for chunk in self._chunks_from(done, descriptor):
                    done += len(chunk)
                    retries.reset()
                    yield chunk
                return
            except TransientFailure as failure:
                retries.wait_after(failure)

    def _chunks_from(self, start: int, descriptor: Descriptor) -> Iterator[bytes]:
        is_manifest = descriptor.media_type in media.DOCUMENTS
        url = self._session.url(f"{'manifests' if is_manifest else 'blobs'}/{descriptor.digest}")
        headers = dict(_ACCEPT) if is_manifest else {}
        if start:
            headers["Range"] = f"bytes={start}-"
        response = self._session.send(Request("GET", url, headers))
        if response.status not in (_WHOLE, _PART):
            message = f"can't download {descriptor.digest} of {self.name}: {self._session.http.reason(response)}"
            raise MachineError(message, "try again; if the registry has lost it, push the image again")
        position = start if response.status == _PART else 0  # a server may ignore the range
        for chunk in self._body(response):
            unseen = chunk[max(start - position, 0) :]
            position += len(chunk)
            if unseen:
                yield unseen
        if position < descriptor.size and "Content-Length" not in response.headers:
            raise TransientFailure("the connection was cut")

    def _body(self, response: Response) -> Iterator[bytes]:
        try:
            while chunk := self._session.http.read(response, CHUNK_BYTES):
                yield chunk
        finally:
            response.close()
