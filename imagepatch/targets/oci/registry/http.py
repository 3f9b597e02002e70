"""HTTP as registries need it: redirects that carry no secret away, and failures that name their cause."""

import http.client
import json
import re
import ssl
import urllib.parse
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, LocationValueError

from imagepatch import __version__
from imagepatch.core.errors import MachineError, is_out_of_files, machine_error
from imagepatch.core.progress import Progress
from imagepatch.targets.oci.registry.config_folders import docker_config
from imagepatch.targets.oci.registry.connections import Connections, is_loopback
from imagepatch.targets.oci.registry.retry import Busy, TransientFailure
from imagepatch.targets.oci.registry.stalls import StallWatch, Wait

Response = urllib3.BaseHTTPResponse

ANSWER_BYTES = 1 << 20
CHECK_THE_PROXY = "check that the name is a registry's, and that no proxy or login page stands in between"
_MOST_REDIRECTS = 10
_RATE_LIMITED = 429
_TRANSIENT = (408, _RATE_LIMITED, 500, 502, 503, 504)
_WANTS_CERTIFICATE = ("TLSV13_ALERT_CERTIFICATE_REQUIRED", "SSLV3_ALERT_BAD_CERTIFICATE")
_TIMEOUT = urllib3.Timeout(connect=15, read=60)


class Request(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str] = {}
    body: Callable[[], bytes | Iterable[bytes]] | None = None  # called for each try
    timeout: urllib3.Timeout = _TIMEOUT


class NotHttps(MachineError):
    pass


class MalformedReply(MachineError):
    def __init__(self, url: str, problem: str) -> None:
        super().__init__(f"{origin_of(url)} sent a malformed reply: {problem}", CHECK_THE_PROXY)


def origin_of(url: str) -> str:
    """All of an address that may be shown: the rest can hold a signature."""
    parts = urllib.parse.urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def linked_url(url: str, link: str | None, what: str) -> str:
    """The address that a reply from `url` gives as `what`."""
    try:
        joined = urllib.parse.urljoin(url, link)
        parts = urllib3.util.parse_url(joined)
    except ValueError:
        parts = None
    if not link or not parts or not parts.host or parts.scheme not in ("http", "https"):
        raise MalformedReply(url, f"its {what} is missing, or is not an address")
    return joined


def with_query(url: str, **values: str | list[str]) -> str:
    return url + ("&" if "?" in url else "?") + urllib.parse.urlencode(values, doseq=True)


class Http:
    def __init__(self, host: str, progress: Progress, *, insecure: bool) -> None:
        self._host, self.insecure = host, insecure
        self.secrets: set[str] = set()  # which a server's words could quote
        self._connections = Connections(host, insecure=insecure)
        self.stalls = StallWatch(progress)

    def send(self, request: Request, *, follow: bool = True) -> Response:
        """One try. The answer's body is unread, and its `url` is the address that it came from."""
        for _ in range(_MOST_REDIRECTS):
            response = self._exchange(request)
            location = response.get_redirect_location()
            if not location or not follow:
                return response
            response.close()
            request = _redirected(request, linked_url(request.url, location, "Location"))
        raise MachineError(f"{origin_of(request.url)} redirects without end", "ask the registry's owner")

    def _exchange(self, request: Request) -> Response:
        origin = origin_of(request.url)
        if not origin.startswith("https:") and not self.insecure and not is_loopback(origin):
            message = f"the registry sends us to {origin}, which is not HTTPS"
            raise MachineError(message, "if you trust it, add --insecure")
        try:
            with self.stalls.waiting_for(origin) as wait:
                response = self._connections.pool_for(origin).urlopen(
                    request.method,
                    request.url,
                    headers={"User-Agent": f"imagepatch/{__version__}", **request.headers},
                    body=_body(request, wait),
                    timeout=request.timeout,
                    redirect=False,
                    retries=False,
                    preload_content=False,
                    decode_content=False,
                )
        except LocationValueError:
            raise MachineError(f"{origin} is not an address that can be reached", "check the image's name") from None
        except HTTPError as error:
            raise _failure(origin, error, self._host) from None
        response.url = request.url
        if response.status == _RATE_LIMITED:
            cause = f"{origin} limits our rate: {self.reason(response)}"
            raise Busy(cause, pause=_retry_after(response), hint="try again later; a login may raise the limit")
        if response.status in _TRANSIENT:
            cause = f"{origin} answers {self.reason(response)}"
            raise Busy(cause, pause=_retry_after(response), hint="try again later, or ask the registry's owner")
        return response

    def read(self, response: Response, limit: int) -> bytes:
        """Up to `limit` bytes of the body. It is empty only at the end."""
        origin = origin_of(response.url or "")
        try:
            with self.stalls.waiting_for(origin):
                return response.read(limit)
        except HTTPError as error:
            raise _failure(origin, error, self._host) from None

    def reason(self, response: Response) -> str:
        """The status and the server's own words."""
        try:
            said = _words_in(self.read(response, ANSWER_BYTES))
        except TransientFailure:
            said = ""
        response.close()
        said = said or response.reason or ""
        for secret in sorted(filter(None, self.secrets), key=len, reverse=True):
            said = said.replace(secret, "…")
        printable = "".join(character if character.isprintable() else " " for character in said[:300])
        return f"{response.status} {printable.strip()}"


def _words_in(body: bytes) -> str:
    """Registries follow the distribution spec's "Error Codes". Token services and gateways have their own ways."""
    try:
        fields = json.loads(body)
        if "errors" in fields:
            fields = fields["errors"][0]
        return str(fields.get("message") or fields.get("details") or fields.get("error") or fields.get("code") or "")
    except (ValueError, LookupError, TypeError, AttributeError):
        text = body.decode(errors="replace").strip()
        if of_storage := re.search("<Message>(.*?)</Message>", text):
            return of_storage[1]
        return "" if text.startswith("<") else text


def _body(request: Request, wait: Wait) -> bytes | Iterator[bytes] | None:
    body = request.body() if request.body else None
    return body if body is None or isinstance(body, bytes) else _as_signs_of_life(body, wait)


def _as_signs_of_life(chunks: Iterable[bytes], wait: Wait) -> Iterator[bytes]:
    for chunk in chunks:
        wait.restart()
        yield chunk


def _redirected(request: Request, url: str) -> Request:
    if origin_of(url) == origin_of(request.url):
        return request._replace(url=url)
    headers = {name: value for name, value in request.headers.items() if name != "Authorization"}
    return request._replace(url=url, headers=headers)


def _retry_after(response: Response) -> float:
    try:
        return urllib3.Retry().get_retry_after(response) or 0
    except InvalidHeader:
        return 0


def _failure(origin: str, error: BaseException, registry: str) -> Exception:
    """In the words of its causes, since urllib3's own quote the whole address."""
    while True:
        if failure := _known_failure(origin, error, registry):
            return failure
        cause = error.__cause__ or error.__context__
        if cause is None:
            words = getattr(error, "strerror", None) or type(error).__name__
            return TransientFailure(f"the connection to {origin} failed: {words}")
        error = cause


def _known_failure(origin: str, error: BaseException, registry: str) -> Exception | None:
    if is_out_of_files(error):
        return machine_error(error)
    certificates = f"{docker_config()}/certs.d/{registry}"
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = f"put its authority's certificate in {certificates}/ca.crt"
        return MachineError(f"the certificate of {origin} is not trusted: {error.verify_message}", hint)
    if isinstance(error, ssl.SSLError) and error.reason in _WANTS_CERTIFICATE:
        return MachineError(
            f"{origin} wants a client's certificate", f"put client.cert and client.key in {certificates}"
        )
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return NotHttps(f"{origin} doesn't speak HTTPS", "if you trust the network with plain HTTP, add --insecure")
    if isinstance(error, TimeoutError):
        return TransientFailure(f"the connection to {origin} has stalled, and timed out")
    if isinstance(error, http.client.IncompleteRead) and error.expected is None:
        return TransientFailure(f"{origin} sent a malformed reply: a chunk of it is cut off, or is not valid HTTP")
    if isinstance(error, http.client.IncompleteRead | http.client.RemoteDisconnected):
        return TransientFailure("the connection was cut")
    if isinstance(error, http.client.HTTPException | InvalidHeader):
        return TransientFailure(f"{origin} sent a malformed reply, which is not valid HTTP", hint=CHECK_THE_PROXY)
    return None
