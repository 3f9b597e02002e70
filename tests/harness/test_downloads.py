"""Only a source that can't be reached makes a download skip. The package index here is our own, on loopback."""

import functools
import http.server
import os
import socket
import sys
import threading
import zipfile

import pytest
from support.downloads import PIP_PROBE, UV_PROBE, run_unless_offline
from support.project import write_files

PIP_DOWNLOAD = [sys.executable, "-m", "pip", "download", "--no-deps", "--requirement=/dev/stdin"]
BUNDLE = [sys.executable, "-m", "imagepatch", "bundle", "--python-version=3.10", "--arch=aarch64"]


def using(port, folder):
    """Options under which pip and uv ask only the index at this port."""
    url = f"http://127.0.0.1:{port}/simple"
    pip = {
        "PIP_INDEX_URL": url,
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_RETRIES": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    uv = {"UV_DEFAULT_INDEX": url, "UV_NO_CONFIG": "1", "UV_HTTP_RETRIES": "0"}
    return {"cwd": folder, "env": {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": str(folder / "cache"), **pip, **uv}}


@pytest.fixture
def online(tmp_path):
    """An index with one wheel."""
    (tmp_path / "simple/demo").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "simple/demo/demo-1-py3-none-any.whl", "w") as archive:
        archive.writestr("demo-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1\n")
        archive.writestr("demo-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield using(server.server_port, tmp_path)
        server.shutdown()


@pytest.fixture
def offline(tmp_path):
    """A port of ours that accepts no connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield using(reserved.getsockname()[1], tmp_path)


def failure_of(*command, **options):
    """The message of a download that must fail. A skip is caught too, or it would skip this very test."""
    with pytest.raises((AssertionError, pytest.skip.Exception)) as caught:
        run_unless_offline(*command, **options)
    assert caught.type is AssertionError, caught.value
    return str(caught.value)


def test_a_download_that_works(online, tmp_path):
    run_unless_offline(*PIP_DOWNLOAD, input="demo==1", **online)
    assert (tmp_path / "demo-1-py3-none-any.whl").exists()


@pytest.mark.parametrize(
    ("command", "probe"),
    [(PIP_DOWNLOAD, PIP_PROBE), (["uv", "pip", "compile", "-"], UV_PROBE), (BUNDLE, PIP_PROBE)],
    ids=["pip", "uv", "bundle"],
)
def test_an_index_that_cannot_be_reached_skips(offline, command, probe):
    with pytest.raises(pytest.skip.Exception, match="can't be reached"):
        run_unless_offline(*command, input="demo==1", probe=probe, **offline)


def test_a_wrong_hash_fails(online):
    assert "DO NOT MATCH THE HASHES" in failure_of(*PIP_DOWNLOAD, input=f"demo==1 --hash=sha256:{'0' * 64}", **online)


def test_a_release_that_the_index_lacks_fails(online):
    assert "No matching distribution" in failure_of(*PIP_DOWNLOAD, input="demo==2", **online)


def test_a_broken_build_fails_even_offline(offline, tmp_path):
    write_files(tmp_path, {"pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'no_backend'\n"})
    assert "no_backend" in failure_of("uv", "build", probe=UV_PROBE, **offline)


def test_a_failure_of_imagepatch_fails_even_offline(offline, tmp_path):
    write_files(tmp_path, {"taken/file": ""})
    assert "not a bundle" in failure_of(*BUNDLE, "taken", **offline)


@pytest.mark.parametrize("probe", [PIP_PROBE, UV_PROBE], ids=["pip", "uv"])
def test_a_script_that_blames_a_network_that_works_fails(online, probe):
    assert "exit 1" in failure_of("sh", "-c", "echo Connection refused >&2; exit 1", probe=probe, **online)
