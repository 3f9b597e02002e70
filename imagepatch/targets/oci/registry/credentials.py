"""Finds a registry's credentials where Docker, Podman and enroot keep them. No message here may quote their content."""

import base64
import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from imagepatch.core.errors import MachineError
from imagepatch.targets.oci.address import HUB, HUB_NAMES, RegistryAddress
from imagepatch.targets.oci.registry.config_folders import config_home, docker_config

_HUB_KEY = f"https://index.{HUB}/v1/"  # under which `docker login` stores it
_TOKEN_USER = "<token>"  # a helper's way to say that the secret is an identity token
_HELPER_SECONDS = 120
_ENROOT_ENTRY = re.compile(r"^[ \t]*machine\s+(\S+)\s+login\s+(\S+)\s+password\s+(\$.*|\S+)", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Credentials:
    origin: str  # for messages
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    identity_token: str = field(default="", repr=False)  # is exchanged for a registry token
    registry_token: str = field(default="", repr=False)

    @property
    def basic(self) -> str:
        return base64.b64encode(f"{self.user}:{self.password or self.identity_token}".encode()).decode()


def find_credentials(address: RegistryAddress) -> Credentials | None:
    for origin, text in _configs():
        try:
            found = _in_config(json.loads(text.strip() or "{}"), address, origin)
        except (ValueError, TypeError, AttributeError):
            hint = f"mend it, or remove it and run `docker login {address.host}`"
            raise MachineError(f"{origin} is not a valid Docker config", hint) from None
        if found:
            return found
    return _in_enroots_file(address.host)


def _configs() -> Iterator[tuple[str, str | bytes]]:
    """The name and the text of each. What a variable gives comes first. See containers-auth.json(5)."""
    yield from _if_file(os.environ.get("REGISTRY_AUTH_FILE", ""))
    yield "DOCKER_AUTH_CONFIG", os.environ.get("DOCKER_AUTH_CONFIG", "")
    yield from _if_file(f"{docker_config()}/config.json")
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    yield from _if_file(f"{runtime}/containers/auth.json" if runtime else f"/run/containers/{os.getuid()}/auth.json")
    yield from _if_file(f"{config_home('containers')}/auth.json")


def _if_file(path: str) -> Iterator[tuple[str, bytes]]:
    if os.path.isfile(path):
        yield path, Path(path).read_bytes()


def _in_config(config: Any, address: RegistryAddress, origin: str) -> Credentials | None:
    helper = _entry_for(address, config.get("credHelpers"))
    if helper is None:
        helper = config.get("credsStore")
    if helper and (found := _ask_helper(f"docker-credential-{helper}", address.host, origin)):
        return found
    stored = _entry_for(address, config.get("auths")) or {}
    user, password = stored.get("username", ""), stored.get("password", "")
    if stored.get("auth"):
        user, _, password = base64.b64decode(stored["auth"]).decode().partition(":")
    found = Credentials(
        origin=origin,
        user=user,
        password=password,
        identity_token=stored.get("identitytoken", ""),
        registry_token=stored.get("registrytoken", "").strip(),
    )
    if not found.registry_token.isprintable():  # Python's own error would quote it
        raise ValueError
    return None if found == Credentials(origin=origin) else found


def _entry_for(address: RegistryAddress, entries: Any) -> Any:
    """A key is a host, a URL on it, or a namespace in it. The longest namespace wins."""
    hosts = HUB_NAMES if address.host == HUB else (address.host,)
    by_namespace = {}
    for key, entry in (entries or {}).items():
        host, _, namespace = key.rpartition("://")[2].rstrip("/").partition("/")
        if "://" in key or namespace in ("v1", "v2"):
            namespace = ""
        is_covering = not namespace or f"{address.repository}/".startswith(f"{namespace}/")
        if host in hosts and is_covering and (namespace not in by_namespace or key == address.host):
            by_namespace[namespace] = entry
    return by_namespace[max(by_namespace, key=len)] if by_namespace else None


def _ask_helper(program: str, host: str, config: str) -> Credentials | None:
    server = _HUB_KEY if host == HUB else host
    try:
        done = subprocess.run([program, "get"], input=server.encode(), capture_output=True, timeout=_HELPER_SECONDS)
    except FileNotFoundError:
        message = f"{config} names {program}, which is not on PATH"
        raise MachineError(message, "install it, or remove that line") from None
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
        return Credentials(origin=program, user=user, identity_token=secret)
    return Credentials(origin=program, user=user, password=secret)


def _in_enroots_file(host: str) -> Credentials | None:
    """It is a netrc file, which names a machine without its port, and Docker Hub by its token service."""
    path = os.path.join(os.environ.get("ENROOT_CONFIG_PATH") or config_home("enroot"), ".credentials")
    if not os.path.isfile(path):
        return None
    machines = (f"auth.{HUB}", *HUB_NAMES) if host == HUB else (host, re.sub(r":\d+$", "", host))
    for machine, user, password in _ENROOT_ENTRY.findall(Path(path).read_text(errors="replace")):
        if machine in machines:
            return Credentials(origin=path, user=user, password=_as_enroot_expands(password, path))
    return None


def _as_enroot_expands(password: str, path: str) -> str:
    """Its manual has users write a variable or a command there, such as `$(aws ecr get-login-password)`."""
    if not password.startswith("$"):
        return password
    try:
        done = subprocess.run(["sh", "-c", f"echo {password}"], capture_output=True, text=True, timeout=_HELPER_SECONDS)
    except subprocess.TimeoutExpired:
        raise MachineError(
            f"a command in {path} gave no answer in {_HELPER_SECONDS} seconds", "run it by hand"
        ) from None
    return done.stdout.strip()
