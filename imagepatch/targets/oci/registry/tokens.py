"""Gets a bearer token, as the distribution project's "Token Authentication Specification" describes."""

import json
import re
import urllib.parse
import urllib.request
from collections.abc import Collection
from typing import NamedTuple

from imagepatch.targets.oci.registry.connections import is_loopback
from imagepatch.targets.oci.registry.credentials import Credentials
from imagepatch.targets.oci.registry.http import (
    ANSWER_BYTES,
    Http,
    MalformedReply,
    Request,
    Response,
    linked_url,
    with_query,
)

_TOKEN = re.compile(r"[!-~]+")  # anything else can't go into a header, and Python's error would quote it
_TAKES_ONLY_GET = (400, 401, 404, 405)  # what services without OAuth say to a POST


class Challenge(NamedTuple):
    realm: str
    service: dict[str, str]
    scopes: list[str]

    @classmethod
    def parse(cls, parameters: str, registry: str, scopes: Collection[str]) -> "Challenge":
        """`scopes` are asked for too."""
        pairs = [pair for pair in urllib.request.parse_http_list(parameters) if re.fullmatch(".+=.+", pair)]
        fields = urllib.request.parse_keqv_list(pairs)
        return cls(
            realm=linked_url(registry, fields.get("realm"), "token realm"),
            service={"service": fields["service"]} if "service" in fields else {},
            scopes=sorted({*scopes, *fields.get("scope", "").split()}),
        )

    def is_safe_from(self, registry: str) -> bool:
        """Credentials go over plain HTTP only to a machine that the user has agreed to reach in that way."""
        realm, own = urllib.parse.urlsplit(self.realm), urllib.parse.urlsplit(registry)
        if realm.scheme == "https":
            return True
        is_same_machine = realm.hostname == own.hostname or (is_loopback(self.realm) and is_loopback(registry))
        return own.scheme == "http" and is_same_machine


def request_token(http: Http, challenge: Challenge, credentials: Credentials | None) -> Response:
    if credentials and credentials.identity_token:
        form = {"grant_type": "refresh_token", "refresh_token": credentials.identity_token, "client_id": "imagepatch"}
        body = urllib.parse.urlencode({**form, **challenge.service, "scope": " ".join(challenge.scopes)}).encode()
        request = Request("POST", challenge.realm, {"Content-Type": "application/x-www-form-urlencoded"}, lambda: body)
        response = http.send(request, follow=False)  # a redirect would take the form, and its secret, along
        if response.status not in _TAKES_ONLY_GET:
            return response
        response.close()
    headers = {"Authorization": f"Basic {credentials.basic}"} if credentials else {}
    return http.send(Request("GET", with_query(challenge.realm, **challenge.service, scope=challenge.scopes), headers))


def token_in(response: Response, http: Http) -> str:
    try:
        answer = json.loads(http.read(response, ANSWER_BYTES))
        token = str(answer.get("token") or answer.get("access_token") or "")
    except (ValueError, AttributeError):
        token = ""
    if not _TOKEN.fullmatch(token):
        raise MalformedReply(response.url or "", "it holds no token")
    return token
