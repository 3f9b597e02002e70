"""Real images and containers. Nothing in them can reach a network."""

import hashlib
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from support.downloads import cached, exclusive, fetch
from support.markers import require_marker
from support.project import REPOSITORY, run

os.environ["TESTCONTAINERS_RYUK_DISABLED"] = "true"  # it would have to be pulled
PACKAGES = "python3 python3-venv libfabric1 ibverbs-providers libnuma1 libcurl4".split()
BASE = "imagepatch-test-base:" + hashlib.sha256(" ".join(PACKAGES).encode()).hexdigest()[:8]
SITE = "/usr/local/lib/python3.11/dist-packages"
DEMO = REPOSITORY / "examples/demo"
WORKS = "waited up to 600 s for port 8000\nbroadcast 3 tensors\n"  # what the patched demo prints


def exists(image):
    return run("docker", "image", "inspect", image, code=None).returncode == 0


@pytest.fixture(scope="session")
def base():
    """Debian 12 with Python, and Debian's old libfabric and verbs."""
    with exclusive("base-image"):
        if not exists(BASE):
            _make_base()
    return BASE


def _make_base():
    if shutil.which("mmdebstrap") and os.geteuid() == 0:  # works without a registry
        run("docker", "import", base_archive(), BASE)
    else:
        install = f"apt-get update && apt-get install -y --no-install-recommends {' '.join(PACKAGES)}"
        fetch("docker", "build", "-t", BASE, "-", input=f"FROM debian:bookworm-slim\nRUN {install}\n", probe=None)


def base_archive():
    """The base image's files as a tar. It needs root and mmdebstrap."""
    return cached(BASE.replace(":", "-"), _bootstrap) / "root.tar"


def _bootstrap(folder):
    flags = ["--variant=apt", f"--include={','.join(PACKAGES)}"]
    fetch("mmdebstrap", *flags, "bookworm", folder / "root.tar", probe=None)


@pytest.fixture(scope="session")
def buildkit(base):
    """An environment whose `docker` can run BuildKit."""
    for folder in os.environ["PATH"].split(":"):
        if _runs_buildkit(Path(folder, "docker")):
            return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "DOCKER_BUILDKIT": "1"}
    pytest.skip("needs a Docker client with BuildKit")


def _runs_buildkit(client):
    """Debian 12's client, of version 20, has BuildKit built in. Newer ones need buildx."""
    if not client.is_file():
        return False
    if "version 20." in run(client, "--version").stdout:
        return True
    return run(client, "buildx", "version", code=None).returncode == 0


class Images:
    """Makes images, and removes them afterwards."""

    def __init__(self):
        self._tags = []

    def tag(self):
        self._tags.append(f"imagepatch-test:{uuid.uuid4().hex[:12]}")
        return self._tags[-1]

    def build(self, dockerfile, context, *, env=None, flags=()):
        tag = self.tag()
        environment = env or {**os.environ, "DOCKER_BUILDKIT": "0"}
        command = ["docker", "build", "--network=none", "--tag", tag, *flags, "--file=-", context]
        run(*command, input=dockerfile, env=environment)
        return tag

    def remove(self):
        if self._tags:
            subprocess.run(["docker", "rmi", "-f", *reversed(self._tags)], capture_output=True)


@pytest.fixture(scope="module")
def images(base, bundle):
    """Making the bundle has downloaded what `imagepatch build` needs."""
    made = Images()
    yield made
    made.remove()


def container(image, *command, mounts=None, **options):
    """A testcontainers container, to use in `with`. `mounts` maps paths inside it to paths here."""
    from testcontainers.core.container import DockerContainer

    require_marker("docker", "container()")
    made = DockerContainer(image, command=[*command] or None).with_kwargs(network_mode="none", **options)
    for inside, here in (mounts or {}).items():
        made.with_volume_mapping(str(here), inside, "ro")
    return made


def output_of(image, *command, code=0, **options):
    """Standard output and error of a container that runs to its end."""
    with container(image, *command, **options) as running:
        status = running.get_wrapped_container().wait(timeout=120)["StatusCode"]
        out, err = (log.decode() for log in running.get_logs())
    assert status == code, f"exit {status}\n{out}\n{err}"
    return out, err


def config_of(image):
    import docker

    require_marker("docker", "config_of()")
    client = docker.from_env()
    try:
        return client.api.inspect_image(image)
    finally:
        client.close()


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    fetch(sys.executable, "-m", "imagepatch", "bundle", folder)
    return folder
