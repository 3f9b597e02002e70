"""Finds a registry's login where Docker keeps it. No message here may quote a file's or a helper's content."""

import base64
import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from imagepatch.core.errors import MachineError
from imagepatch.images.address import HUB

_HUB_KEY = f"https://index.{HUB}/v1/"  # under which `docker login` stores it
_TOKEN_USER = "<token>"  # a helper's way to say that the secret is an identity token
_HELPER_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class Login:
    origin: str  # for messages
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    identity_token: str = field(default="", repr=False)  # is exchanged for a registry token
    registry_token: str = field(default="", repr=False)

    @property
    def basic(self) -> str:
        return base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


def find_login(host: str) -> Login | None:
    path = Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"), "config.json")
    if not path.is_file():
        return None
    try:
        return _login_in(json.loads(path.read_bytes().strip() or b"{}"), host, str(path))
    except (ValueError, TypeError, AttributeError):
        hint = f"mend it, or remove it and run `docker login {host}`"
        raise MachineError(f"{path} is not a valid Docker config", hint) from None


def _login_in(config: Any, host: str, path: str) -> Login | None:
    helper = _for_host(config.get("credHelpers"), host)
    if helper is None:
        helper = config.get("credsStore")
    if helper and (login := _ask_helper(f"docker-credential-{helper}", host, path)):
        return login
    stored = _for_host(config.get("auths"), host) or {}
    user, password = stored.get("username", ""), stored.get("password", "")
    if stored.get("auth"):
        user, _, password = base64.b64decode(stored["auth"]).decode().partition(":")
    login = Login(
        origin=path,
        user=user,
        password=password,
        identity_token=stored.get("identitytoken", ""),
        registry_token=stored.get("registrytoken", ""),
    )
    return None if login == Login(origin=path) else login


def _for_host(entries: Any, host: str) -> Any:
    """A key is a host, or an address on it."""
    entries = entries or {}
    if host in entries:
        return entries[host]
    names = (host, f"index.{HUB}") if host == HUB else (host,)
    for key, entry in entries.items():
        if key.rpartition("://")[2].partition("/")[0] in names:
            return entry
    return None


def _ask_helper(program: str, host: str, config: str) -> Login | None:
    server = _HUB_KEY if host == HUB else host
    try:
        done = subprocess.run([program, "get"], input=server.encode(), capture_output=True, timeout=_HELPER_SECONDS)
    except FileNotFoundError:
        raise MachineError(
            f"{config} names {program}, which is not on PATH", "install it, or remove that line"
        ) from None
    except subprocess.TimeoutExpired:
        raise MachineError(f"{program} gave no answer in {_HELPER_SECONDS} seconds", "run it by hand") from None
    if done.returncode and b"not found" in (done.stdout + done.stderr).lower():
        return None
    try:
        answer = json.loads(done.stdout)
        user, secret = str(answer["Username"]), str(answer["Secret"])
    except (ValueError, TypeError, KeyError):
        hint = f"see what `echo {server} | {program} get` says"
        raise MachineError(f"{program} gave no login for {host} (exit code {done.returncode})", hint) from None
    if not secret:
        return None
    if user == _TOKEN_USER:
        return Login(origin=program, identity_token=secret)
    return Login(origin=program, user=user, password=secret)
