"""Every command that looks at an image, on every kind that needs no engine."""

import json
import os

import pytest
from support.oci import PYTHON, SITE, package
from support.project import cli, cli_json, patch, run, states
from support.registries import skopeo
from support.squashed import fill, squash

import imagepatch

SET = "- set_value: {name: A, to: 2}"
PATH = "- loader_path: {prepend: [/new]}"


@pytest.fixture
def libraries(tmp_path):
    """libtop needs libbelow, and a libgone that the image lacks."""
    for name, needs in [("below", []), ("gone", []), ("top", ["-lbelow", "-lgone"])]:
        flags = ["-shared", "-nostdlib", "-L.", "-Wl,--no-as-needed", *needs, "-o", f"lib{name}.so"]
        run("gcc", "-xc", os.devnull, *flags, cwd=tmp_path)
    return {f"own/{name}": (tmp_path / name).read_bytes() for name in ("libbelow.so", "libtop.so")}


@pytest.fixture(params=["docker://", "oci", "oci-archive", "docker-archive", "sqsh"])
def image(request, layout, libraries, tmp_path):
    if request.param == "sqsh":
        files = {
            name: content for name, content in {**PYTHON, **package(), **libraries}.items() if content[:3] != "-> "
        }
        root = fill(tmp_path / "root", {**files, "etc/environment": "LD_LIBRARY_PATH=/own:\n", "etc/rc": ""})
        (root / "usr/bin/python3").symlink_to("python3.11")
        return squash(root, tmp_path / "image.sqsh")
    address = layout.image(PYTHON, package(), libraries, Env=["LD_LIBRARY_PATH=/own:"])
    if request.param == "docker://":
        return request.getfixturevalue("registry").push(address)
    skopeo("copy", address, f"{request.param}:{tmp_path}/copy")
    return f"{request.param}:{tmp_path}/copy"


def test_every_command_reads_it(image, project):
    project.spec(patch(SET), patch(PATH, "path", ""))
    spec = project.spec_path
    assert cli_json("check", spec, "--image", image)["patches"][0]["files"] == [f"{SITE}/pkg/mod.py"]
    cli("verify", spec, "--image", image, code=1)
    assert states(imagepatch.plan(project.load(), imagepatch.Target(image=image))) == ["pending", "pending"]
    assert cli_json("env", spec, "--from", image) == {"LD_LIBRARY_PATH": "/new:/own"}
    assert 'ENV LD_LIBRARY_PATH="/new:/own"' in cli("dockerfile", spec, "--from", image, cwd=project.folder).stdout
    (top,) = cli_json("libs", "libtop.so", "--image", image, code=1)["files"]
    assert top["libraries"] == {"libbelow.so": "/own/libbelow.so", "libgone.so": None}
    assert "empty" in json.dumps(cli_json("doctor", "--image", image, code=None)["findings"])


def test_an_image_is_not_changed_in_place(layout, project):
    project.spec(patch(SET))
    target = imagepatch.Target(image=layout.image(PYTHON, package()))
    with pytest.raises(imagepatch.UsageError, match="can't be changed in place"):
        imagepatch.apply(project.load(), target)


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--platform", "linux/arm64"], "means nothing without an image"),
        (["--image", "a.sqsh", "--platform", "linux/arm64"], "is a single image"),
        (["--image", "oci:missing"], "there is no folder"),
        (["--image", "oci:layout:other"], "has no image with the tag other"),
        (["--image", "oci:layout", "--platform", "linux/arm64"], "has no image for linux/arm64"),
        (["--image", "oci:layout", "--path", "/missing"], "is not a folder in oci:layout"),
    ],
)
def test_flags_that_fit_no_image(layout, project, flags, cause):
    project.spec(patch(SET))
    layout.image(PYTHON, package())
    assert cause in cli("check", *flags, code=2, cwd=project.folder).stderr
