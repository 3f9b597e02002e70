"""Which wheel a release's name leads to. The real pip asks an index of our own, on loopback."""

import functools
import http.server
import os
import threading
import zipfile

import pytest

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.targets.download import download_release

OLD = "demo_kit-1.0-py3-none-any.whl"


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/closed/"):
            self.send_error(403)
        else:
            super().do_GET()


class Index:
    def __init__(self, folder, port):
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        self.add(OLD)

    def add(self, file, attributes=""):
        project = self.folder / "simple/demo-kit"
        project.mkdir(parents=True, exist_ok=True)
        version = file.split("-")[1]
        with zipfile.ZipFile(project / file, "w") as archive:
            metadata = f"Metadata-Version: 2.1\nName: demo-kit\nVersion: {version}\n"
            archive.writestr(f"demo_kit-{version}.dist-info/METADATA", metadata)
            archive.writestr(f"demo_kit-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        with open(project / "index.html", "a") as page:
            page.write(f'<a href="{file.replace("+", "%2B")}" {attributes}>{file}</a>\n')


@pytest.fixture
def index(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("PIP_"):
            monkeypatch.delenv(name)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        index = Index(tmp_path, server.server_port)
        monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/simple")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield index
        server.shutdown()


def latest():
    return os.path.basename(download_release("demo-kit", "latest"))


@pytest.mark.parametrize("rest", ["2.0+cu128-cp312-cp312-linux_x86_64", "2.0-cp39-abi3-manylinux_2_5_x86_64"])
def test_the_latest_is_the_newest_final_release_that_is_not_yanked(index, monkeypatch, rest):
    index.add(f"demo_kit-{rest}.whl")
    index.add("demo_kit-3.0-cp312-cp312-linux_x86_64.whl", 'data-yanked="broken"')
    index.add("demo_kit-4.0rc1-py3-none-any.whl")
    (index.folder / "constraints").write_text("demo-kit==1.0\n")
    monkeypatch.setenv("PIP_CONSTRAINT", str(index.folder / "constraints"))
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{index.url}/without-it")
    assert latest() == f"demo_kit-{rest}.whl"


@pytest.mark.parametrize("file", ["demo_kit-2.0.tar.gz", "demo_kit-2.0-cp312-cp312-win_amd64.whl"])
def test_an_older_release_never_stands_in(index, monkeypatch, file):
    monkeypatch.setattr("imagepatch.targets.download._RELEASE_PYTHONS", ["3.12"])  # each costs a run of pip
    index.add(file)
    with pytest.raises(UsageError, match=r"no wheel of demo-kit 2\.0 for"):
        latest()


def test_an_index_that_fails_may_have_had_a_newer_release(index, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{index.url}/closed")
    with pytest.raises(MachineError, match=r"can't tell the newest release of demo-kit.*/closed/.*403"):
        latest()


def test_a_name_that_the_index_lacks(index):
    with pytest.raises(UsageError, match="no release of other"):
        download_release("other", "latest")
