"""HTTP as registries need it: redirects that carry no secret away, and patience with passing failures."""

import functools
import ipaddress
import ssl
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import urllib3
from urllib3.exceptions import HTTPError, InsecureRequestWarning, InvalidHeader, LocationValueError

from imagepatch import __version__
from imagepatch.core.errors import MachineError

Response = urllib3.BaseHTTPResponse
_Outcome = TypeVar("_Outcome")

_ATTEMPTS = 5
_FIRST_PAUSE = 0.25  # seconds; it doubles each time
_LONGEST_PAUSE = 300
_MOST_REDIRECTS = 10
_PASSING = (408, 429, 500, 502, 503, 504)
_TIMEOUT = urllib3.Timeout(connect=15, read=60)
_CONNECTIONS = 4


class Request(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str] = {}
    body: Callable[[], bytes | Iterable[bytes]] | None = None  # called for each try


class PassingFailure(Exception):
    """Another try may work. `pause` is how long the server asked us to wait."""

    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


class Busy(PassingFailure):
    """The server itself said so."""


class NotHttps(MachineError):
    pass


class Patience:
    """Counts the failures of one piece of work."""

    def __init__(self, work: str) -> None:
        self._work, self._failures = work, 0

    def wait_after(self, failure: PassingFailure) -> None:
        """Raises when it is time to give up."""
        self._failures += 1
        if failure.pause > _LONGEST_PAUSE:
            message = f"can't {self._work}: {failure}, and asks us to wait {failure.pause:.0f} seconds"
            raise MachineError(message, "try again then; a login may raise the limit") from None
        if self._failures >= _ATTEMPTS:
            message = f"can't {self._work}: {failure} ({_ATTEMPTS} tries)"
            raise MachineError(message, "check the registry's name and the network, then try again") from None
        time.sleep(max(failure.pause, _FIRST_PAUSE * 2 ** (self._failures - 1)))


def patiently(work: str, attempt: Callable[[], _Outcome]) -> _Outcome:
    patience = Patience(work)
    while True:
        try:
            return attempt()
        except PassingFailure as failure:
            patience.wait_after(failure)


def origin_of(url: str) -> str:
    """All of an address that may be shown: the rest can hold a signature."""
    parts = urllib.parse.urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def is_loopback(url: str) -> bool:
    host = urllib.parse.urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Http:
    def __init__(self, *, insecure: bool) -> None:
        self.insecure = insecure
        if insecure:
            urllib3.disable_warnings(InsecureRequestWarning)

    def send(self, request: Request, *, follow: bool = True) -> tuple[Response, str]:
        """One try. Gives the answer, with its body unread, and the address that it came from."""
        for _ in range(_MOST_REDIRECTS):
            response = self._exchange(request)
            location = response.get_redirect_location()
            if not location or not follow:
                return response, request.url
            response.close()
            request = _redirected(request, urllib.parse.urljoin(request.url, location))
        raise MachineError(f"{origin_of(request.url)} redirects without end", "ask the registry's owner")

    def _exchange(self, request: Request) -> Response:
        origin = origin_of(request.url)
        if not origin.startswith("https:") and not self.insecure and not is_loopback(origin):
            raise MachineError(
                f"the registry sends us to {origin}, which is not HTTPS", "if you trust it, add --insecure"
            )
        try:
            response = _pool(_proxy_for(origin), self.insecure).urlopen(
                request.method,
                request.url,
                headers={"User-Agent": f"imagepatch/{__version__}", **request.headers},
                body=request.body() if request.body else None,
                redirect=False,
                retries=False,
                preload_content=False,
                decode_content=False,
            )
        except LocationValueError:
            raise MachineError(f"{origin} is not an address that can be reached", "check the image's name") from None
        except HTTPError as error:
            raise _failure(origin, error) from None
        if response.status in _PASSING:
            response.close()
            raise Busy(f"{origin} answers {response.status} {response.reason}", _retry_after(response))
        return response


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


def _failure(origin: str, error: BaseException) -> Exception:
    """In the words of the innermost cause, since urllib3's own quote the whole address."""
    while error.__cause__ or error.__context__:
        error = error.__cause__ or error.__context__ or error
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = "name its authority's certificate in SSL_CERT_FILE, or add --insecure"
        return MachineError(f"the certificate of {origin} is not trusted: {error.verify_message}", hint)
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return NotHttps(f"{origin} doesn't speak HTTPS", "if you trust the network with plain HTTP, add --insecure")
    cause = getattr(error, "strerror", None) or type(error).__name__
    return PassingFailure(f"the connection to {origin} failed: {cause}")


def _proxy_for(origin: str) -> str:
    scheme, _, host = origin.partition("://")
    if is_loopback(origin) or urllib.request.proxy_bypass(host):
        return ""
    return urllib.request.getproxies().get(scheme, "")


@functools.cache
def _pool(proxy: str, insecure: bool) -> urllib3.PoolManager:
    certificates = "CERT_NONE" if insecure else "CERT_REQUIRED"
    if not proxy:
        return urllib3.PoolManager(maxsize=_CONNECTIONS, timeout=_TIMEOUT, cert_reqs=certificates)
    url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=urllib.parse.unquote(url.auth)) if url.auth else None
    return urllib3.ProxyManager(
        url.url, proxy_headers=login, maxsize=_CONNECTIONS, timeout=_TIMEOUT, cert_reqs=certificates
    )


def read_some(response: Response, limit: int) -> bytes:
    """Up to `limit` bytes of the body. It is empty only at the end."""
    try:
        return response.read(limit)
    except HTTPError:
        raise PassingFailure("the connection was cut") from None
