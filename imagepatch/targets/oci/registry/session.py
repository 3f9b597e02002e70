"""Requests to one repository, with whatever credentials its registry asks for."""

import re
import threading
from functools import cached_property

from imagepatch.core.errors import MachineError
from imagepatch.core.progress import Progress
from imagepatch.targets.oci.address import HUB, RegistryAddress
from imagepatch.targets.oci.registry.connections import is_loopback
from imagepatch.targets.oci.registry.credentials import Credentials, find_credentials
from imagepatch.targets.oci.registry.http import Http, MalformedReply, NotHttps, Request, Response, origin_of
from imagepatch.targets.oci.registry.retry import Busy, RetryPolicy, TransientFailure
from imagepatch.targets.oci.registry.tokens import Challenge, request_token, token_in

_OK, _UNAUTHORIZED, _FORBIDDEN = 200, 401, 403


class Denied(MachineError):
    pass


class Session:
    def __init__(self, address: RegistryAddress, actions: str, progress: Progress, *, insecure: bool) -> None:
        self.address, self._progress = address, progress
        self.http = Http(address.host, progress, insecure=insecure)
        self._scopes = {f"repository:{address.repository}:{actions}"}
        self._authorization = ""
        self._unsafe_realm = ""  # from which we have kept the credentials
        self._lock = threading.Lock()

    @cached_property
    def _origin(self) -> str:
        """Where plain HTTP is allowed, the registry is asked which of the two it speaks."""
        host = f"registry-1.{HUB}" if self.address.host == HUB else self.address.host
        secure, plain = f"https://{host}", f"http://{host}"
        if is_loopback(plain):
            return plain if self._answers(plain) or not self._answers(secure) else secure
        if self.http.insecure and not self._answers(secure) and self._answers(plain):
            return plain
        return secure

    def _answers(self, origin: str) -> bool:
        try:
            response = self.http.send(Request("GET", f"{origin}/v2/"), follow=False)
        except Busy:
            raise
        except (TransientFailure, NotHttps):
            return False
        response.close()
        return response.status != 400  # what a server says to plain text on its HTTPS port

    @cached_property
    def _credentials(self) -> Credentials | None:
        with self.http.stalls.waiting_for("the credential helper"):
            found = find_credentials(self.address)
        if found:
            self.http.secrets.update((found.password, found.basic, found.identity_token, found.registry_token))
        return found

    def retries(self, work: str) -> RetryPolicy:
        return RetryPolicy(work, self._progress)

    def add_scope(self, scope: str) -> None:
        """Some registries don't challenge a token that is too narrow for a mount, but only decline to mount."""
        if scope not in self._scopes:
            self._scopes.add(scope)
            self._authorization = ""

    def drop_scope(self, scope: str) -> None:
        """Some token services refuse a whole request if they must refuse one of its scopes."""
        self._scopes.discard(scope)
        self._authorization = ""

    def url(self, path: str) -> str:
        return f"{self._origin}/v2/{self.address.repository}/{path}"

    def send(self, request: Request) -> Response:
        """One try, and another if the registry wants credentials, or a newer token."""
        used = self._authorization
        response = self._send_with(request, used)
        if response.status == _UNAUTHORIZED and self._is_ours(response.url):
            response.close()
            with self._lock:
                if self._authorization == used:  # or else another thread has logged in meanwhile
                    self._authorization = self._answer(response.headers.get("WWW-Authenticate", ""))
            response = self._send_with(request, self._authorization)
        if response.status in (_UNAUTHORIZED, _FORBIDDEN) and self._is_ours(response.url):
            raise self._denied(self.http.reason(response))
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if request.method == "GET" and response.status == _OK and is_page:
            response.close()
            raise MalformedReply(response.url or "", "it is an HTML page, and not a part of an image")
        return response

    def _is_ours(self, url: str | None) -> bool:
        return origin_of(url or "") == origin_of(self._origin)

    def _send_with(self, request: Request, authorization: str) -> Response:
        if authorization and self._is_ours(request.url):
            request = request._replace(headers={**request.headers, "Authorization": authorization})
        return self.http.send(request)

    def _answer(self, challenge: str) -> str:
        """The value of the Authorization header that meets the challenge."""
        if bearer := re.search(r"(?i)(?:^|,) *bearer +(.*)", challenge):
            parameters = re.split(r", *\w+ +realm=", bearer[1])[0]  # another scheme may follow
            token = self._token(Challenge.parse(parameters, self._origin, self._scopes))
            self.http.secrets.add(token)
            return f"Bearer {token}"
        if re.search(r"(?i)(?:^|,) *basic\b", challenge) and self._credentials:
            return f"Basic {self._credentials.basic}"
        raise self._denied("401 Unauthorized")

    def _token(self, challenge: Challenge) -> str:
        credentials = self._credentials
        if credentials and credentials.registry_token:
            return credentials.registry_token
        if credentials and not challenge.is_safe_from(self._origin):
            credentials, self._unsafe_realm = None, origin_of(challenge.realm)
        response = request_token(self.http, challenge, credentials)
        if response.status != _OK:
            raise self._denied(f"its token service answers {self.http.reason(response)}")
        return token_in(response, self.http)

    def _denied(self, reason: str) -> Denied:
        host, repository = self.address.host, self.address.repository
        if self._unsafe_realm:
            message = f"{host} wants your login at {self._unsafe_realm}, over plain HTTP, so it was not sent: {reason}"
            return Denied(message, "ask the registry's owner to serve its token realm over HTTPS")
        if self._credentials:
            message = f"{host} refused the login from {self._credentials.origin} for {repository}: {reason}"
            return Denied(message, f"check the name and your rights, or run `docker login {host}` again")
        message = f"{host} wants a login for {repository}, and Docker, Podman and enroot have none: {reason}"
        return Denied(message, f"check the name, or run `docker login {host}`")
