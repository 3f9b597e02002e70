"""What a tag, a layout or an archive had before a build is still there after it."""

import json
import os
import subprocess
import sys
import tarfile
import time

import pytest
from support.oci import PYTHON, SITE, Layout, described, package, tar
from support.project import cli_json, patch, run, write_files
from support.registries import skopeo

SET = "- set_value: {name: A, to: 2}"
ARCHIVES = ["oci-archive", "docker-archive"]


@pytest.fixture
def build(project, layout):
    project.spec(patch(SET))

    def run(base, tag, *flags, **options):
        return cli_json("build", project.spec_path, "--from", base, "--tag", tag, *flags, **options)

    return run


def source_in(address, tmp_path):
    """As skopeo and umoci read it."""
    copy = Layout(tmp_path / f"copy-{os.urandom(4).hex()}")
    skopeo("copy", address, copy.address())
    return (copy.unpacked("base") / SITE[1:] / "pkg/mod.py").read_text()


def sizes(archive):
    with tarfile.open(archive) as members:
        return sorted(member.size for member in members)


@pytest.mark.parametrize("kind", ARCHIVES)
def test_an_archive_keeps_its_other_images_and_drops_a_replaced_one(build, project, layout, tmp_path, kind):
    path = tmp_path / "images.tar"
    base, new = f"{kind}:{path}:app:base", f"{kind}:{path}:app:new"
    skopeo("copy", layout.image({**PYTHON, "noise": os.urandom(100_000)}, package()), base)
    path.chmod(0o640)
    build(base, new)
    first = sizes(path)
    project.spec(patch("- set_value: {name: A, to: 3}"))
    build(base, new)
    assert [source_in(each, tmp_path) for each in (base, new)] == ["A = 1\n", "A = 3\n"]
    assert len(sizes(path)) == len(first) and sum(size > 100_000 for size in first) == 1
    assert path.stat().st_mode & 0o777 == 0o640
    assert "holds other images" in build(base, f"{kind}:{path}", code=2)["error"]["message"]


@pytest.mark.parametrize("kind", ["oci", *ARCHIVES])
def test_the_only_image_is_patched_in_place_under_its_own_name(build, layout, tmp_path, kind):
    address = f"{kind}:{tmp_path}/image"
    skopeo("copy", layout.image(PYTHON, package()), f"{address}:app:1")
    build(address, address)
    assert source_in(address, tmp_path) == source_in(f"{address}:app:1", tmp_path) == "A = 2\n"


def test_both_lists_of_a_newer_docker_save_stay_in_step(build, layout, tmp_path):
    entry = layout.manifest(PYTHON, package(), packing="")
    layout.tag(entry, "1")
    index = json.loads((layout.folder / "index.json").read_text())
    index["manifests"][0]["annotations"]["io.containerd.image.name"] = "example.org/app:1"
    manifest = layout.document(entry)
    config, *layers = (f"blobs/sha256/{part['digest'][7:]}" for part in (manifest["config"], *manifest["layers"]))
    listing = [{"Config": config, "RepoTags": ["example.org/app:1", "other:1"], "Layers": layers}]
    write_files(layout.folder, {"index.json": json.dumps(index), "manifest.json": json.dumps(listing)})
    path = tmp_path / "saved.tar"
    run("tar", "-C", layout.folder, "-cf", path, ".")
    name = f"docker-archive:{path}:example.org/app:1"
    build(name, name)
    assert source_in(name, tmp_path) == source_in(f"oci-archive:{path}:1", tmp_path) == "A = 2\n"
    assert source_in(f"docker-archive:{path}:other:1", tmp_path) == "A = 1\n"


@pytest.mark.parametrize("kind", ARCHIVES)
@pytest.mark.parametrize("content", ["text", "tar", "other kind"])
def test_a_file_that_is_no_such_archive_is_left_alone(build, layout, tmp_path, kind, content):
    base, path = layout.image(PYTHON, package()), tmp_path / "out/precious"
    write_files(path.parent, {path.name: "notes"})
    if content == "tar":
        run("tar", "-C", tmp_path, "-cf", path, "layout")
    elif content == "other kind":
        path.unlink()
        skopeo("copy", base, f"{ARCHIVES[1 - ARCHIVES.index(kind)]}:{path}")
    before = described(path.parent)
    assert "precious exists, and" in build(base, f"{kind}:{path}", code=2)["error"]["message"]
    assert described(path.parent) == before


@pytest.mark.parametrize("kind", ["oci", *ARCHIVES])
def test_builds_at_the_same_time_lose_no_tag(build, project, layout, tmp_path, kind):
    command = [
        sys.executable,
        "-m",
        "imagepatch",
        "build",
        project.spec_path,
        "--from",
        layout.image(PYTHON, package()),
    ]
    tags = [f"{kind}:{tmp_path}/out:app:{number}" for number in range(3)]
    builds = [subprocess.Popen([*command, "--tag", tag], stdout=subprocess.DEVNULL) for tag in tags]
    assert [each.wait() for each in builds] == [0, 0, 0]
    assert [source_in(tag, tmp_path) for tag in tags] == ["A = 2\n"] * 3


def test_a_docker_archive_holds_only_plain_layers(build, layout, tmp_path):
    build(layout.image(PYTHON, package(), packing="+zstd"), f"docker-archive:{tmp_path}/new.tar")
    with tarfile.open(tmp_path / "new.tar") as archive:
        (entry,) = json.load(archive.extractfile("manifest.json"))
        diff_ids = json.load(archive.extractfile(entry["Config"]))["rootfs"]["diff_ids"]
        assert entry["Layers"] == [f"blobs/{diff_id.replace(':', '/')}" for diff_id in diff_ids]
        assert {archive.extractfile(name).read()[257:262] for name in entry["Layers"]} == {b"ustar"}


def annotated_index(layout):
    entries = []
    for architecture in ("amd64", "arm64"):
        entry = layout.manifest(PYTHON, package(), architecture=architecture)
        manifest = layout.blob(entry["mediaType"], {**layout.document(entry), "annotations": {"on": "manifest"}})
        attestation = layout.manifest({}, architecture="unknown", system="unknown")
        entries.append({**entry, **manifest, "annotations": {"on": "entry"}})
        entries.append({**attestation, "annotations": {"vnd.docker.reference.digest": manifest["digest"]}})
    index = layout.index(*entries)
    return layout.tag(layout.blob(index["mediaType"], {**layout.document(index), "annotations": {"on": "index"}}))


def test_annotations_and_other_platforms_stay(build, layout, registry):
    name = registry.push(annotated_index(layout))
    before = registry.manifest(name)
    assert "keeps its image for linux/arm64" in build(name, name, "--platform", "linux/amd64")["notes"][0]
    after = registry.manifest(name)
    patched, *others = after["manifests"]
    assert others == before["manifests"][2:] and patched["digest"] != before["manifests"][0]["digest"]
    manifest = registry.manifest(name.replace(":latest", f"@{patched['digest']}"))
    assert [each["annotations"] for each in (after, patched, manifest)] == [
        {"on": on} for on in ("index", "entry", "manifest")
    ]


@pytest.mark.parametrize("kind", ["oci", "oci-archive"])
def test_platforms_that_are_built_one_by_one_add_up(build, project, layout, tmp_path, kind):
    base = layout.tag(
        layout.index(*(layout.manifest(PYTHON, package(), architecture=each) for each in ("amd64", "arm64")))
    )
    tag = f"{kind}:{tmp_path}/out:new"
    for platform in ("linux/amd64", "linux/arm64", "linux/amd64"):
        build(base, tag, "--platform", platform)
    assert len(cli_json("verify", project.spec_path, "--image", tag)["targets"]) == 2


@pytest.mark.parametrize("has_overlay", [False, True])
def test_with_nothing_to_do_the_digest_stays(build, layout, registry, tmp_path, has_overlay):
    write_files(tmp_path / "checkout", {"mod.py": "A = 1\nB = 1\n", "kernel.cu": ""})
    flags = ["--overlay", f"{tmp_path}/checkout:{SITE}/pkg"] if has_overlay else []
    first = build(annotated_index(layout), layout.address("new"), *flags)["digest"]
    assert build(layout.address("new"), layout.address("new"), *flags)["digest"] == first
    assert build(layout.address("new"), registry.new_name(), *flags)["digest"] == first
    if has_overlay:
        write_files(tmp_path / "checkout", {"mod.py": "A = 1\nB = 2\n"})
        assert build(layout.address("new"), layout.address("new"), *flags)["digest"] != first


def test_a_signature_in_a_layout_is_no_image_and_stays(build, layout):
    layout.image(PYTHON, package())
    index = json.loads((layout.folder / "index.json").read_text())
    signature = {**layout.manifest({}), "artifactType": "application/example.signature"}
    write_files(layout.folder, {"index.json": json.dumps({**index, "manifests": [signature, *index["manifests"]]})})
    build(f"oci:{layout.folder}", f"oci:{layout.folder}")
    assert json.loads((layout.folder / "index.json").read_text())["manifests"][0] == signature


def test_a_damaged_layout_is_mended_or_refused(build, layout, tmp_path):
    base, out = layout.image(PYTHON, package()), Layout(tmp_path / "out")
    build(base, out.address())
    digest = layout.document(layout.tags()["base"])["layers"][1]["digest"]
    out.path_of(digest).write_bytes(bytes(out.path_of(digest).stat().st_size))
    write_files(out.folder, {"oci-layout": ""})
    assert digest in build(out.address(), out.address("again"), code=3)["error"]["message"]
    build(base, out.address())
    assert source_in(out.address(), tmp_path) == "A = 2\n"
    write_files(out.folder, {"index.json": "{"})
    assert "index.json is not JSON" in build(base, out.address(), code=3)["error"]["message"]


def test_more_layers_than_docker_can_run_are_refused(build, layout):
    fillers = [{f"filler/{number}": ""} for number in range(123)]
    base = layout.image(PYTHON, package(), *fillers)
    assert "would have 126 layers" in build(base, layout.address("new"), code=2)["error"]["message"]
    build(layout.image(PYTHON, package(), *fillers[1:]), layout.address("new"))


def test_a_source_that_is_not_python_gets_the_time_of_the_build(build, project, layout, tmp_path, monkeypatch):
    base = layout.image(PYTHON, package(**{"tile.h": "TILE 64\n"}))
    project.spec(patch(SET), patch("- text: {file: pkg/tile.h, find: TILE 64, with: TILE 32}", "tile", ""))
    write_files(tmp_path, {"kernel.cu": ""})

    def dates():
        build(base, layout.address("new"), "--overlay", f"{tmp_path}/kernel.cu:{SITE}/pkg/")
        return [layout.top_layer("new")[f"{SITE[1:]}/pkg/{name}"].mtime for name in ("tile.h", "kernel.cu", "mod.py")]

    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    start = int(time.time())
    header, kernel, module = dates()
    assert module < start <= header == kernel
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    assert dates() == [1_800_000_000, 1_800_000_000, module]


def test_a_base_in_zstd_chunked(build, layout, tmp_path):
    """Some versions of skopeo cut a tar file after its two empty blocks, so ours end there."""
    tars = [tar(members).rstrip(b"\0") for members in (package(), {**PYTHON, "last": "x"})]
    base = layout.image(*(data + bytes(-len(data) % 512 + 1024) for data in tars), packing="")
    chunked = Layout(tmp_path / "chunked")
    skopeo("copy", "--dest-compress-format=zstd:chunked", base, chunked.address())
    layers = chunked.document(chunked.tags()["base"])["layers"]
    assert all("zstd-chunked" in json.dumps(layer["annotations"]) for layer in layers)
    build(chunked.address(), chunked.address("new"))
    assert chunked.document(chunked.tags()["new"])["layers"][:-1] == layers
    build(chunked.address("new"), f"docker-archive:{tmp_path}/plain.tar")
    assert source_in(f"docker-archive:{tmp_path}/plain.tar", tmp_path) == "A = 2\n"


def test_images_that_share_a_tag_go_by_their_whole_names(build, layout):
    entries = []
    for name in ("example.org/trainer:latest", "example.org/server:latest"):
        annotations = {"org.opencontainers.image.ref.name": "latest", "io.containerd.image.name": name}
        entry = layout.manifest(PYTHON, package(), Cmd=[name])
        # crane gives each image this type.
        entries.append(
            {**entry, "annotations": annotations, "artifactType": "application/vnd.oci.image.config.v1+json"}
        )
    layout.tag(entries[0])
    write_files(layout.folder, {"index.json": json.dumps({"schemaVersion": 2, "manifests": entries})})
    build(layout.address("example.org/trainer:latest"), layout.address("latest"))
    assert json.loads((layout.folder / "index.json").read_text())["manifests"][:-1] == entries


def test_a_platform_that_arrives_during_our_upload_stays(build, layout, registry, front):
    manifests = [layout.manifest(PYTHON, package(), architecture=each) for each in ("amd64", "arm64")]
    base, tag = layout.tag(layout.index(*manifests)), registry.new_name()

    def behave(request):
        if request.command == "PUT" and registry.manifest(tag) is None:
            build(base, tag, "--platform", "linux/arm64")
        request.pass_on()

    front.behave = behave
    build(base, front.name(tag), "--platform", "linux/amd64")
    assert [entry["platform"]["architecture"] for entry in registry.manifest(tag)["manifests"]] == ["arm64", "amd64"]
