"""How a registry is reached: through which proxy, and with which certificates."""

import contextlib
import glob
import ipaddress
import os
import ssl
import urllib.parse
import urllib.request

import urllib3

from imagepatch.core.errors import MachineError
from imagepatch.targets.oci.registry.config_folders import config_home, docker_config

_CONNECTIONS = 4


def is_loopback(url: str) -> bool:
    host = urllib.parse.urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Connections:
    """A registry's certificates also serve for its token service and its storage, as in Docker."""

    def __init__(self, host: str, *, insecure: bool) -> None:
        self._host, self._insecure = host, insecure
        self._pools: dict[str, urllib3.PoolManager] = {}
        if insecure:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)

    def pool_for(self, origin: str) -> urllib3.PoolManager:
        if origin not in self._pools:
            tls = self._tls() if origin.startswith("https:") else None
            self._pools[origin] = _pool(proxy_for(origin), tls)
        return self._pools[origin]

    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        # Accept the authorities that Docker does. From 3.13 on, Python refuses one without a key usage.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        if self._insecure:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        for parent in (
            "/etc/docker",
            "/etc/containers",
            docker_config(),
            config_home("docker"),
            config_home("containers"),
        ):
            for path in sorted(glob.glob(glob.escape(os.path.join(parent, "certs.d", self._host)) + "/*")):
                _load_certificate(context, path)
        return context


def _load_certificate(context: ssl.SSLContext, path: str) -> None:
    """See containers-certs.d(5). A file that only root may read is the engine's, and we may not need it."""
    stem, suffix = os.path.splitext(path)
    try:
        with contextlib.suppress(PermissionError):
            if suffix == ".crt":
                context.load_verify_locations(path)
            elif suffix == ".cert":
                context.load_cert_chain(path, f"{stem}.key", password="")
    except OSError as error:
        hint = "an authority is a .crt file in PEM; a client's .cert needs its .key beside it, with no password"
        raise MachineError(f"can't use the certificate {path}: {error.strerror}", hint) from None


def _pool(proxy: str, tls: ssl.SSLContext | None) -> urllib3.PoolManager:
    checks = tls.verify_mode if tls else None
    if not proxy:
        return urllib3.PoolManager(maxsize=_CONNECTIONS, ssl_context=tls, cert_reqs=checks)
    url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    headers = urllib3.make_headers(proxy_basic_auth=urllib.parse.unquote(url.auth)) if url.auth else None
    return urllib3.ProxyManager(url.url, proxy_headers=headers, maxsize=_CONNECTIONS, ssl_context=tls, cert_reqs=checks)


def proxy_for(origin: str) -> str:
    """Empty for none. NO_PROXY may also hold what Docker reads there: address ranges, and `*.` ahead of a domain."""
    scheme, _, host = origin.partition("://")
    proxies = urllib.request.getproxies()
    if is_loopback(origin) or urllib.request.proxy_bypass(host):
        return ""
    name = urllib.parse.urlsplit(origin).hostname or ""
    for entry in proxies.get("no", "").lower().replace(",", " ").split():
        if entry.startswith("*.") and (name.endswith(entry[1:]) or host.endswith(entry[1:])):
            return ""
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(name) in ipaddress.ip_network(entry, strict=False):
                return ""
    return proxies.get(scheme, "")
