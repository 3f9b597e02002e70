"""Requests to one repository, with whatever login its registry asks for."""

import json
import re
import threading
import urllib.parse
import urllib.request
from functools import cached_property

from imagepatch.core.errors import MachineError
from imagepatch.images.address import HUB, RegistryAddress
from imagepatch.images.registry.credentials import Login, find_login
from imagepatch.images.registry.http import (
    Busy,
    Http,
    NotHttps,
    PassingFailure,
    Request,
    Response,
    is_loopback,
    origin_of,
    read_some,
)

_ANSWER_BYTES = 1 << 20
_TOKEN = re.compile(r"[!-~]+")  # anything else can't go into a header, and Python's error would quote it
_UNAUTHORIZED, _FORBIDDEN = 401, 403


class Denied(MachineError):
    pass


class Session:
    def __init__(self, address: RegistryAddress, actions: str, *, insecure: bool) -> None:
        self._address = address
        self._http = Http(insecure=insecure)
        self._scopes = {f"repository:{address.repository}:{actions}"}
        self._authorization = ""
        self._secrets: set[str] = set()
        self._lock = threading.Lock()

    @cached_property
    def _origin(self) -> str:
        """Where plain HTTP is allowed, the registry is asked which of the two it speaks."""
        host = f"registry-1.{HUB}" if self._address.host == HUB else self._address.host
        secure, plain = f"https://{host}", f"http://{host}"
        if is_loopback(plain):
            return plain if self._answers(plain) or not self._answers(secure) else secure
        if self._http.insecure and not self._answers(secure) and self._answers(plain):
            return plain
        return secure

    def _answers(self, origin: str) -> bool:
        try:
            response, _ = self._http.send(Request("GET", f"{origin}/v2/"), follow=False)
        except Busy:
            raise
        except (PassingFailure, NotHttps):
            return False
        response.close()
        return response.status != 400  # what a server says to plain text on its HTTPS port

    @cached_property
    def _login(self) -> Login | None:
        login = find_login(self._address.host)
        if login:
            self._secrets.update((login.password, login.basic, login.identity_token, login.registry_token))
        return login

    def widen(self, scope: str) -> None:
        """Some registries don't challenge a token that is too narrow for a mount, but only decline to mount."""
        if scope not in self._scopes:
            self._scopes.add(scope)
            self._authorization = ""

    def url(self, path: str) -> str:
        return f"{self._origin}/v2/{self._address.repository}/{path}"

    def send(self, request: Request) -> Response:
        """One try, and another if the registry wants a login, or a newer token."""
        used = self._authorization
        response, is_from_registry = self._send_with(request, used)
        if response.status == _UNAUTHORIZED and is_from_registry:
            response.close()
            with self._lock:
                if self._authorization == used:  # or else another thread has logged in meanwhile
                    self._authorization = self._answer(response.headers.get("WWW-Authenticate", ""))
            response, is_from_registry = self._send_with(request, self._authorization)
        if response.status in (_UNAUTHORIZED, _FORBIDDEN) and is_from_registry:
            raise self._denied(self.reason(response))
        return response

    def _send_with(self, request: Request, authorization: str) -> tuple[Response, bool]:
        ours = origin_of(self._origin)
        if authorization and origin_of(request.url) == ours:
            request = request._replace(headers={**request.headers, "Authorization": authorization})
        response, url = self._http.send(request)
        return response, origin_of(url) == ours

    def _answer(self, challenge: str) -> str:
        """The value of the Authorization header that meets the challenge."""
        scheme, _, rest = challenge.partition(" ")
        if scheme.lower() == "bearer":
            pairs = [pair for pair in urllib.request.parse_http_list(rest) if re.fullmatch(".+=.+", pair)]
            token = self._token(urllib.request.parse_keqv_list(pairs))
            self._secrets.add(token)
            if not _TOKEN.fullmatch(token):
                raise self._denied("its token service gave no usable token")
            return f"Bearer {token}"
        if scheme.lower() == "basic" and self._login:
            return f"Basic {self._login.basic}"
        raise self._denied("401 Unauthorized")

    def _token(self, challenge: dict[str, str]) -> str:
        if self._login and self._login.registry_token:
            return self._login.registry_token
        request = self._token_request(challenge)
        # A redirect would take the form, and its secret, along.
        response, _ = self._http.send(request, follow=request.body is None)
        if response.status != 200:
            raise self._denied(f"its token service answers {self.reason(response)}")
        try:
            answer = json.loads(read_some(response, _ANSWER_BYTES))
            return str(answer.get("token") or answer.get("access_token") or "")
        except (ValueError, AttributeError):
            return ""

    def _token_request(self, challenge: dict[str, str]) -> Request:
        realm, login = challenge.get("realm", ""), self._login
        scopes = sorted({*self._scopes, *challenge.get("scope", "").split()})
        service = {"service": challenge["service"]} if "service" in challenge else {}
        if login and login.identity_token:
            form = {"grant_type": "refresh_token", "refresh_token": login.identity_token, "client_id": "imagepatch"}
            body = urllib.parse.urlencode({**form, **service, "scope": " ".join(scopes)}).encode()
            return Request("POST", realm, {"Content-Type": "application/x-www-form-urlencoded"}, lambda: body)
        headers = {"Authorization": f"Basic {login.basic}"} if login else {}
        return Request("GET", with_query(realm, **service, scope=scopes), headers)

    def _denied(self, reason: str) -> Denied:
        address = self._address
        if self._login:
            message = f"{address.host} refused the login from {self._login.origin} for {address.repository}: {reason}"
            return Denied(message, f"check the name and your rights, or run `docker login {address.host}` again")
        message = f"{address.host} wants a login for {address.repository}, and Docker's config has none: {reason}"
        return Denied(message, f"check the name, or run `docker login {address.host}`")

    def reason(self, response: Response) -> str:
        """The status and the registry's own words, which could quote what we sent."""
        try:
            said = str(json.loads(read_some(response, _ANSWER_BYTES))["errors"][0]["message"])
        except (PassingFailure, ValueError, LookupError, TypeError):
            said = response.reason or ""
        response.close()
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            said = said.replace(secret, "…")
        return f"{response.status} {said[:300]}"


def with_query(url: str, **values: str | list[str]) -> str:
    return url + ("&" if "?" in url else "?") + urllib.parse.urlencode(values, doseq=True)
