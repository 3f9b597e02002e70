"""Debian's docker-registry on loopback, and a front for it that misbehaves on request."""

import base64
import contextlib
import http.client
import http.server
import json
import socket
import subprocess
import threading
import time
import uuid

import pytest

from support.markers import need_programs
from support.oci import Layout
from support.project import run

USER, PASSWORD = "builder", "correct-horse"
BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


class Registry:
    def __init__(self, host, login=()):
        self.host, self._login = host, login

    def new_name(self):
        """A repository that no test has used."""
        return f"docker://{self.host}/team/{uuid.uuid4().hex[:10]}:latest"

    def push(self, source, *flags):
        name = self.new_name()
        login = ["--dest-creds", ":".join(self._login)] if self._login else []
        skopeo("copy", "--all", "--dest-tls-verify=false", *login, *flags, source, name)
        return name

    def pull(self, name, layout, tag):
        skopeo("copy", "--all", "--src-tls-verify=false", name, layout.address(tag))

    def manifest(self, name):
        """None if there is none."""
        done = skopeo("inspect", "--raw", "--tls-verify=false", name, code=None)
        return None if done.returncode else json.loads(done.stdout)


def skopeo(*arguments, **options):
    need_programs("skopeo")
    return run("skopeo", "--insecure-policy", *arguments, **options)


@contextlib.contextmanager
def running_registry(folder, **settings):
    """Gives its host and port."""
    need_programs("docker-registry")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = {"version": "0.1", "storage": {"filesystem": {"rootdirectory": str(folder / "data")}}, **settings}
    config["http"] = {"addr": f"127.0.0.1:{port}", "relativeurls": True, **settings.get("http", {})}
    (folder / "config.json").write_text(json.dumps(config))
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(["docker-registry", "serve", folder / "config.json"], stdout=log, stderr=log)
    try:
        while not _is_listening(port):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.02)
        yield f"127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    with running_registry(tmp_path_factory.mktemp("registry")) as host:
        yield Registry(host)


@pytest.fixture(scope="session")
def private_registry(tmp_path_factory):
    need_programs("htpasswd")
    folder = tmp_path_factory.mktemp("private-registry")
    run("htpasswd", "-cbB", "-C4", folder / "users", USER, PASSWORD)
    with running_registry(folder, auth={"htpasswd": {"realm": "tests", "path": str(folder / "users")}}) as host:
        yield Registry(host, (USER, PASSWORD))


@pytest.fixture
def layout(tmp_path, monkeypatch):
    """An empty OCI layout. The test gets an empty cache, and none of the user's logins."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "runtime"))
    return Layout(tmp_path / "layout")


class Exchange(http.server.BaseHTTPRequestHandler):
    """One request to a Front."""

    def answer(self, status, body=b"", headers=None, cut_at=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut_at])

    def ask_registry(self):
        """The status, body and headers that the real one gives."""
        with contextlib.closing(http.client.HTTPConnection(self.server.registry.host)) as connection:
            connection.request(self.command, self.path, self.body, dict(self.headers))
            response = connection.getresponse()
            return response.status, response.read(), dict(response.headers)

    def pass_on(self):
        self.answer(*self.ask_registry())

    def _handle(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        with contextlib.suppress(ConnectionError):
            self.server.behave(self)

    do_GET = do_HEAD = do_POST = do_PUT = _handle

    def log_message(self, *arguments):
        pass


class Front(http.server.ThreadingHTTPServer):
    """`behave` answers each request, and `seen` has them all."""

    def __init__(self, registry):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.registry, self.seen, self.behave = registry, [], Exchange.pass_on
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def name(self, name):
        """The registry's image, through this front."""
        return name.replace(self.registry.host, self.host)

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


@pytest.fixture
def front(registry):
    with Front(registry) as server:
        yield server
