"""Patches an image of 1 GB in a registry on loopback. It needs root, mmdebstrap, docker-registry, skopeo and umoci."""

import contextlib
import hashlib
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path

from measure import ENVIRONMENT, TOOL, compare, once, print_heading, print_row

from imagepatch.targets.download import download_wheel

SITE = "usr/local/lib/python3.11/dist-packages"
WHEELS = {"nvidia-cublas-cu12": "12.8.4.1", "nvidia-nccl-cu12": "2.27.5", "sglang": "0.5.9"}
SKOPEO = ["skopeo", "--insecure-policy", "copy", "--quiet", "--src-tls-verify=false", "--dest-tls-verify=false"]
SPEC = """
version: 1
patches:
  - id: deadline
    why: A benchmark.
    module: sglang.srt.entrypoints.http_server
    steps:
      - set_value: {{name: HEALTH_CHECK_TIMEOUT, to: {seconds}}}
"""
MEMORY_LIMIT_MB = 300
MIB = 1 << 20


@contextlib.contextmanager
def running_registry(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    storage = {"filesystem": {"rootdirectory": str(folder / "registry")}}
    (folder / "registry.json").write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": host}}))
    command = ["docker-registry", "serve", folder / "registry.json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            time.sleep(1)
            yield host
        finally:
            process.kill()


def push_image(scratch, name):
    """Debian with Python, and a layer for each wheel."""
    image, files = f"{scratch}/layout:base", scratch / "files"
    once([["umoci", "init", "--layout", scratch / "layout"], ["umoci", "new", "--image", image]])
    once([["mmdebstrap", "--variant=apt", "--include=python3", "bookworm", scratch / "debian.tar"]])
    once([["umoci", "raw", "add-layer", "--image", image, scratch / "debian.tar"]])
    for package, version in WHEELS.items():
        with zipfile.ZipFile(download_wheel(package, version, ["3.11"])) as wheel:
            wheel.extractall(files / SITE)
        add_layer(image, files)
    once([[*SKOPEO, f"oci:{image}", name]])


def add_layer(image, files):
    archive = files.with_suffix(".tar")
    once([["tar", "-cf", archive, "-C", files, "usr"], ["umoci", "raw", "add-layer", "--image", image, archive]])
    shutil.rmtree(files)
    archive.unlink()


def layers_of(host, repository):
    headers = {"Accept": "application/vnd.oci.image.manifest.v1+json"}
    request = urllib.request.Request(f"http://{host}/v2/{repository}/manifests/latest", headers=headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["layers"]


def download_and_hash(host):
    for layer in layers_of(host, "base"):
        digest = hashlib.sha256()
        with urllib.request.urlopen(f"http://{host}/v2/base/blobs/{layer['digest']}") as response:
            while chunk := response.read(MIB):
                digest.update(chunk)
        assert layer["digest"] == f"sha256:{digest.hexdigest()}"


def by_unpacking(work, base, spec, tag):
    image = f"{work}/layout:image"
    return [
        [*SKOPEO, base, f"oci:{image}"],
        ["umoci", "unpack", "--image", image, work / "bundle"],
        [TOOL, "apply", spec, "--root", work / "bundle/rootfs"],
        ["umoci", "repack", "--image", image, work / "bundle"],
        [*SKOPEO, f"oci:{image}", tag],
    ]


def speed(scratch, host):
    base, work = f"docker://{host}/base", scratch / "work"
    specs = [scratch / "first.yaml", scratch / "second.yaml"]
    runs = iter(range(100, 1000))

    def new_patches():
        """So that no run finds its layer in the registry."""
        for spec in specs:
            spec.write_text(SPEC.format(seconds=next(runs)))

    def empty_everything():
        new_patches()
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()

    first, second = ([[TOOL, "build", spec, "--from", base, "--tag", f"docker://{host}/ours"]] for spec in specs)
    rival = by_unpacking(work, base, specs[0], f"docker://{host}/theirs")
    floor = [[sys.executable, __file__, host]]
    theirs, least, ours = compare(rival, floor, first, reset=empty_everything, rounds=3)
    cache = sum(path.stat().st_size for path in (work / "cache").rglob("*"))
    (again,) = compare(second, reset=new_patches, rounds=5)
    size = sum(layer["size"] for layer in layers_of(host, "base"))

    title, limits = f"`build` in a registry, on {size / 1e6:,.0f} MB", {"memory_limit": MEMORY_LIMIT_MB}
    print_row(f"{title}, first run", ours, beside="skopeo and umoci", theirs=theirs, limit=0.125, **limits)
    print_row("The same", ours, beside="downloading and hashing", theirs=least)
    print_row("Another patch on that base", again, beside="skopeo and umoci", theirs=theirs, limit=0.033, **limits)
    return f"The cache holds {cache / 1e6:.0f} MB, which is {cache / size:.1%} of the image."


def peak_for_layer(scratch, host, copies):
    """With one more layer, of so many copies of NCCL and sglang."""
    image, files = f"{scratch}/layout:larger", scratch / "files"
    once([["umoci", "tag", "--image", f"{scratch}/layout:base", "larger"]])
    for number in range(copies):
        for package in ("nvidia-nccl-cu12", "sglang"):
            with zipfile.ZipFile(download_wheel(package, WHEELS[package], ["3.11"])) as wheel:
                wheel.extractall(files / f"usr/copy-{number}")
    add_layer(image, files)
    name = f"docker://{host}/larger"
    once([[*SKOPEO, f"oci:{image}", name]])
    cost = once([[TOOL, "build", scratch / "first.yaml", "--from", name, "--tag", f"docker://{host}/ours"]])
    return f"{cost.peak_mb:.0f} MB for a layer of {layers_of(host, 'larger')[-1]['size'] / 1e6:,.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as folder, running_registry(Path(folder)) as host:
        scratch = Path(folder)
        push_image(scratch, f"docker://{host}/base")
        ENVIRONMENT["XDG_CACHE_HOME"] = str(scratch / "work/cache")
        print_heading()
        on_cache = speed(scratch, host)
        print(f"\n{on_cache} Memory is {peak_for_layer(scratch, host, 1)}, and {peak_for_layer(scratch, host, 10)}.")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        download_and_hash(sys.argv[1])
    else:
        main()
