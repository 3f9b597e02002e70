"""Builds without an engine, on small images. umoci and skopeo judge the results."""

import os
import shutil

import pytest
from support.oci import PYTHON, SITE, Member, described, package
from support.project import cli, cli_json, patch, write_files
from support.registries import skopeo

import imagepatch

SET = "- set_value: {name: A, to: 2}"
PKG = f"{SITE[1:]}/pkg"
UNCHECKED = b"\xa7\r\r\n\x01\0\0\0" + bytes(20)
BY_DATE = b"\xa7\r\r\n" + bytes(24)


@pytest.fixture
def build(project, layout):
    """Builds the layout's `base` as `new`, and gives the report."""
    project.spec(patch(SET))

    def run(*flags, base=None, tag=None, **options):
        images = ["--from", base or layout.address(), "--tag", tag or layout.address("new")]
        return cli_json("build", project.spec_path, *images, *flags, **options)

    return run


def test_owners_modes_and_attributes_stay_and_bytecode_goes(build, layout):
    module = Member("A = 1\n", 0o640, (1000, 100), {"user.origin": "wheel"})
    bytecode = {"__pycache__/mod.cpython-311.pyc": UNCHECKED, "__pycache__/other.cpython-311.pyc": UNCHECKED}
    layout.image(PYTHON, {PKG: Member(None, 0o2750, (1000, 100)), **package(module, **bytecode)})
    build()
    added = layout.top_layer("new")
    file, folder = added[f"{PKG}/mod.py"], added[PKG]
    assert (file.mode, file.uid, file.gid) == (0o640, 1000, 100)
    assert file.pax_headers["SCHILY.xattr.user.origin"] == "wheel" and file.mtime > 1_700_000_000
    assert (folder.mode, folder.uid, folder.gid) == (0o2750, 1000, 100)
    root = layout.unpacked("new")
    assert (root / PKG / "mod.py").read_text() == "A = 2\n"
    assert os.listdir(root / PKG / "__pycache__") == ["other.cpython-311.pyc"]
    cli("revert", "--root", root)
    assert (root / PKG / "mod.py").read_text() == "A = 1\n"


def test_the_config_names_the_base_and_the_patches(build, layout, project):
    settings = {"User": "7", "Cmd": ["x"], "WorkingDir": "/w", "Volumes": {"/v": {}}}
    layout.image(PYTHON, package(), Env=["PATH=/usr/bin", "B=old"], Labels={"own": "1"}, **settings)
    project.spec(patch(SET), patch("- env: {set: {B: new}}\n- loader_path: {prepend: [/l]}", "env", ""))
    build()
    config = layout.config("new")
    labels = {"own": "1", "imagepatch.patches": "case,env"}
    labels["org.opencontainers.image.base.digest"] = layout.tags()["base"]["digest"]
    assert config["config"] == {**settings, "Env": ["PATH=/usr/bin", "B=new", "LD_LIBRARY_PATH=/l"], "Labels": labels}
    assert len(config["history"]) == len(config["rootfs"]["diff_ids"]) == 3


def test_the_digest_depends_on_neither_folder_nor_umask_nor_cache(build, layout, project, tmp_path):
    layout.image(PYTHON, package())
    write_files(tmp_path / "checkout", {"notes/a": "1"})
    first = build("--overlay", f"{tmp_path}/checkout:/app")["digest"]
    shutil.rmtree(tmp_path / "cache")
    write_files(tmp_path / "elsewhere", {"imagepatch.yaml": project.spec_path.read_text(), "copy/notes/a": "1"})
    flags = ["--from", layout.address(), "--tag", "oci:out", "--overlay", "copy:/app"]
    second = cli_json("build", *flags, cwd=tmp_path / "elsewhere", umask=0o077)["digest"]
    assert first == second == layout.tags()["new"]["digest"]


def test_a_patched_image_gets_no_second_layer_but_an_edited_patch_does(build, layout, project):
    layout.image(PYTHON, package())
    build()
    build(base=layout.address("new"), tag=layout.address("again"))
    assert layout.config("again")["rootfs"] == layout.config("new")["rootfs"]
    project.spec(patch("- set_value: {name: A, from: 1, to: 3}"))
    build(base=layout.address("again"), tag=layout.address("edited"))
    assert (layout.unpacked("edited") / PKG / "mod.py").read_text() == "A = 3\n"


def test_drift_moves_no_tag(build, layout):
    layout.image(PYTHON, package("B = 1\n"))
    layout.image(PYTHON, tag="new")
    before = described(layout.folder)
    assert build(code=1)["patches"][0]["state"] == "drifted"
    assert described(layout.folder) == before


def test_a_link_into_a_shared_cache_leaves_the_cache_alone(build, layout):
    shared = {"cache/pkg/__init__.py": "", "cache/pkg/mod.py": "A = 1\n", "cache/pkg/other.py": "B = 1\n"}
    layout.image(PYTHON, {**shared, PKG: "-> /cache/pkg"})
    build()
    root = layout.unpacked("new")
    assert [(root / folder / "mod.py").read_text() for folder in (PKG, "cache/pkg")] == ["A = 2\n", "A = 1\n"]
    assert os.readlink(root / PKG / "other.py") == "/cache/pkg/other.py"


def test_files_are_added_and_deleted(build, layout, project):
    layout.image(PYTHON, package(**{"old.py": "B = 1\n"}))
    deletion = "--- a/pkg/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-B = 1\n"
    write_files(project.folder, {"delete.patch": deletion})
    project.spec(patch("- add_file: {file: pkg/sub/new.py, content: pass}\n- diff: {path: delete.patch}", target=""))
    build()
    assert sorted(described(layout.unpacked("new") / PKG)) == ["/__init__.py", "/mod.py", "/sub", "/sub/new.py"]


def test_an_overlay_is_patched_and_unchecked_bytecode_cannot_hide_it(build, layout, tmp_path):
    bytecode = {"__pycache__/a.cpython-311.pyc": UNCHECKED, "__pycache__/b.cpython-311.pyc": BY_DATE}
    users = {"etc/passwd": "ray:x:1000:100::/home/ray:/bin/sh\n"}
    layout.image({**PYTHON, **users}, package(**{"a.py": "", "b.py": "", **bytecode}), User="ray")
    write_files(tmp_path / "checkout", {"mod.py": "A = 1\nC = 1\n", "a.py": "new", "b.py": "new", ".git/HEAD": ""})
    build("--overlay", f"{tmp_path}/checkout:/{PKG}", "--overlay", f"{tmp_path}/checkout/a.py:/etc")
    added, root = layout.top_layer("new"), layout.unpacked("new")
    assert (root / PKG / "mod.py").read_text() == "A = 2\nC = 1\n" and not (root / PKG / ".git").exists()
    assert {(added[name].uid, added[name].gid) for name in (f"{PKG}/mod.py", "etc/a.py")} == {(1000, 100)}
    assert os.listdir(root / PKG / "__pycache__") == ["b.cpython-311.pyc"]


def test_hold_is_refused_with_the_reason(build, layout, project):
    status = "Package: cuda-compat-12-8\nStatus: install ok installed\nArchitecture: amd64\nVersion: 1\n"
    layout.image({**PYTHON, "var/lib/dpkg/status": status})
    project.spec(patch("- cuda_compat: {hold: true}", target=""))
    assert "has to run the image's apt" in build(code=2)["error"]["message"]
    assert list(layout.tags()) == ["base"]


def two_platforms(layout, arm_source="A = 1\n"):
    attestation = layout.manifest({}, architecture="unknown", system="unknown")
    arm = layout.manifest(PYTHON, package(arm_source), architecture="arm64")
    return layout.tag(layout.index(layout.manifest(PYTHON, package()), arm, attestation))


def test_each_platform_of_an_index_is_patched(build, layout, project, registry):
    tag = registry.new_name()
    report = build(base=registry.push(two_platforms(layout)), tag=tag)
    assert [target["target"] for target in report["targets"]] == [f"{tag} (linux/amd64)", f"{tag} (linux/arm64)"]
    assert "attestations" in report["targets"][0]["notes"][0]
    assert [entry["platform"]["architecture"] for entry in registry.manifest(tag)["manifests"]] == ["amd64", "arm64"]
    skopeo("copy", "--override-arch=arm64", "--src-tls-verify=false", tag, layout.address("arm"))
    assert (layout.unpacked("arm") / PKG / "mod.py").read_text() == "A = 2\n"
    assert len(cli_json("verify", project.spec_path, "--image", tag)["targets"]) == 2


def test_drift_on_one_platform_fails_unless_it_is_left_out(build, layout, project):
    target = imagepatch.Target(image=two_platforms(layout, arm_source="B = 1\n"))
    assert "(linux/arm64) was not built" in build(code=1)["error"]["message"]
    assert not imagepatch.plan(project.load(), target).ok
    assert "it has linux/amd64, linux/arm64" in build("--platform", "linux/s390x", code=2)["error"]["message"]
    build("--platform", "linux/amd64")
    assert layout.config("new")["architecture"] == "amd64"


@pytest.mark.parametrize("source", ["oci-archive", "docker-archive"])
@pytest.mark.parametrize("sink", ["oci-archive", "docker-archive"])
def test_archives(build, layout, project, tmp_path, source, sink):
    base, tag = f"{source}:{tmp_path}/base.tar", f"{sink}:{tmp_path}/new.tar"
    skopeo("copy", layout.image(PYTHON, package()), base)
    build(base=base, tag=tag)
    cli("verify", project.spec_path, "--image", tag)
    skopeo("copy", tag, layout.address("copied"))
    assert (layout.unpacked("copied") / PKG / "mod.py").read_text() == "A = 2\n"


@pytest.mark.parametrize(
    "tag, cause",
    [
        ("new.sqsh", "has no layers"),
        (f"docker://localhost/a@sha256:{'0' * 64}", "names a digest"),
        ("docker://localhost/Upper", "not a valid image name"),
        ("oci:tree", "is not an OCI layout"),
        ("oci-archive:tree", "is not a regular file"),
    ],
)
def test_tags_that_cannot_be_written(build, layout, project, tag, cause):
    layout.image(PYTHON, package())
    assert cause in build(tag=tag, code=2, cwd=project.folder)["error"]["message"]


def test_the_label_lists_only_what_is_in_place(build, layout, project):
    layout.image(PYTHON, package("A = 1\nB = 1\n"))
    absent = patch(SET, "absent", "module: other.mod", "optional: true")
    project.spec(patch(SET, "a"), patch("- set_value: {name: B, to: 2}", "b"), absent)
    write_files(project.folder, {"overlay/pkg/mod.py": "B = 1\n"})
    build("--overlay", f"{project.folder}/overlay:{SITE}")
    assert layout.config("new")["config"]["Labels"]["imagepatch.patches"] == "b"


@pytest.mark.parametrize(
    ("flags", "label", "source"), [([], "a,b", "A = 2\nB = 2\n"), (["--prune"], "b", "A = 1\nB = 2\n")]
)
def test_a_rebuild_names_or_prunes_a_removed_patch(build, layout, project, flags, label, source):
    layout.image(PYTHON, package("A = 1\nB = 1\n"))
    kept = patch("- set_value: {name: B, to: 2}", "b")
    project.spec(patch(SET, "a"), kept)
    build(tag=layout.address("first"))
    project.spec(kept)
    assert [each["id"] for each in build(*flags, base=layout.address("first"))["leftovers"]] == ["a"]
    assert layout.config("new")["config"]["Labels"]["imagepatch.patches"] == label
    assert (layout.unpacked("new") / PKG / "mod.py").read_text() == source
