"""Patched wheels, as pip, uv, `wheel unpack` and `verify` see them."""

import io
import json
import os
import re
import stat
import sys
import warnings
import zipfile
from pathlib import Path

import cyclonedx
import jsonschema
import pytest
from click.testing import CliRunner
from packaging.version import Version
from support.project import cli, patch, run, states

import imagepatch
from imagepatch.cli.main import main
from imagepatch.code.environments.distributions import record_hash
from imagepatch.core.stopping import Stopped
from imagepatch.delivery.wheel import archive

TIMEOUT = "- set_value: {name: TIMEOUT, from: 30, to: 600}"
PLAIN = {"pkg/__init__.py": "", "pkg/mod.py": "TIMEOUT = 30\n"}
REMOVAL = """\
--- a/pkg/mod.py
+++ b/pkg/mod.py
@@ -1,2 +1 @@
 TIMEOUT = 30
-DEBUG = True
--- a/pkg/old/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-X = 1
"""


class Unseekable(io.BytesIO):
    """`zipfile` writes data descriptors to such a file."""

    def seek(self, *_):
        raise OSError


def make_wheel(folder, files=PLAIN, *, name="pkg-1.0-py3-none-any.whl", metadata=None, modes=None, unlisted=()):
    """`files` may be pairs, to repeat a name."""
    project, version = name.split("-")[:2]
    info = f"{project}-{version}.dist-info"
    members = [
        (f"{info}/METADATA", metadata or f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n"),
        (f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        *(files.items() if isinstance(files, dict) else files),
    ]
    members = [(path, data.encode() if isinstance(data, str) else data) for path, data in members]
    rows = [f'"{path}",{record_hash(data)},{len(data)}\n' for path, data in members if path not in unlisted]
    stream = Unseekable()
    with zipfile.ZipFile(stream, "w") as wheel, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for path, data in [*members, (f"{info}/RECORD", "".join(rows))]:
            member = zipfile.ZipInfo(path, (2020, 2, 3, 4, 5, 6))
            member.external_attr = (modes or {}).get(path, stat.S_IFREG | 0o644) << 16
            wheel.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    (folder / name).write_bytes(stream.getvalue())
    return folder / name


def build(project, source, *flags, code=0):
    arguments = ["wheel", project.spec_path, "--from", source, "--output", project.folder / "out", *flags]
    done = CliRunner().invoke(main, [*map(str, arguments), "--format=json"], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return json.loads(done.stdout)


def built(project, source):
    return Path(build(project, source)["wheel"]["path"])


def refusal(project, source, *flags, code=2):
    report = build(project, source, *flags, code=code)
    assert list(project.folder.glob("out/*")) == []
    return json.dumps(report)


def install(project, wheel, installer="uv", requirement=None):
    venv = project.folder / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    command = ["uv", "pip", "install", "--no-cache", "--python", venv]
    if installer == "pip":
        command = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install"]
    run(*command, "--no-index", "--find-links", wheel.parent, requirement or wheel)
    project.target = imagepatch.Target(pythons=[venv], state=project.state)
    return next(venv.glob("lib/*/site-packages"))


def unpack(wheel):
    """This checks each member against RECORD."""
    run(sys.executable, "-m", "wheel", "unpack", wheel, "--dest", wheel.parent.parent / "unpacked")
    return next((wheel.parent.parent / "unpacked").iterdir())


@pytest.fixture
def awkward(project):
    """A wheel with all that real ones have, and a spec that touches each part."""
    stem = "My.Pkg-2!1.0+cu129"
    data, info = f"{stem}.data", f"{stem}.dist-info"
    files = [
        (f"{data}/platlib/pkg/__init__.py", ""),
        (f"{data}/platlib/pkg/mod.py", "SHADOWED = 1\n"),
        (f"{data}/platlib/pkg/mod.py", "TIMEOUT = 30\nDEBUG = True\n"),
        (f"{data}/platlib/pkg/__pycache__/mod.cpython-39.pyc", "stale"),
        (f"{data}/platlib/pkg/old/", ""),
        (f"{data}/platlib/pkg/old/gone.py", "X = 1\n"),
        (f"{data}/platlib/pkg/old/gone.pyc", "stale"),
        (f"{data}/scripts/launch", "#!python\nprint('port 80')\n"),
        (f"{data}/data/share/pkg.conf", "size = 1\n"),
        ("other/caf\u00e9, \u65e5\u672c.txt", "text"),
        ("other/tool", "#!/bin/sh\n"),
        ("other/link", "tool"),
        (f"{info}/sboms/theirs.json", "{}"),
        (f"{info}/RECORD.jws", "signed"),
    ]
    modes = {"other/tool": 0o100755, "other/link": stat.S_IFLNK | 0o777, f"{data}/scripts/launch": 0o100755}
    metadata = (
        "Metadata-Version: 2.1\r\nName: My.Pkg\r\nVersion: 2!1.0+cu129\r\nRequires-Python: <3\r\n\r\nVersion: 7\r\n"
    )
    name = f"{stem}-7b-py2.py3-none-any.whl"
    source = make_wheel(project.folder, files, name=name, metadata=metadata, modes=modes, unlisted=["other/tool"])
    (project.folder / "removal.patch").write_text(REMOVAL)
    project.spec(
        patch("- diff: {path: removal.patch}", id="removal", target="upstream: Not reported."),
        patch(TIMEOUT, extra="requires: my-pkg==2!1.0+cu129\nonly_if: {find: TIMEOUT = 30}"),
        patch("- add_file: {content: 'exit', mode: '0755'}", id="new", target="file: pkg/new.sh"),
        patch("- text: {find: port 80, with: port 81}", id="script", target=f"file: {data}/scripts/launch"),
        patch("- text: {find: size = 1, with: size = 2}", id="data", target=f"file: {data}/data/share/pkg.conf"),
        patch("- text: {find: '<3', with: '>=3'}", id="pin", target=f"file: {info}/METADATA"),
    )
    return source


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_an_awkward_wheel_installs_and_verifies(project, awkward, installer):
    wheel = built(project, awkward)
    assert re.fullmatch(r"my_pkg-2!1\.0\+cu129\.patched\.[a-f][0-9a-f]{11}-7b-py2\.py3-none-any\.whl", wheel.name)
    site = install(project, wheel, installer, "my-pkg==2!1.0")
    assert (site / "pkg/mod.py").read_text() == "TIMEOUT = 600\n"
    assert not (site / "pkg/old").exists() and not (site / "pkg/__pycache__/mod.cpython-39.pyc").exists()
    assert os.access(site / "pkg/new.sh", os.X_OK) and os.access(site / "other/tool", os.X_OK)
    assert (site / "other/caf\u00e9, \u65e5\u672c.txt").read_text() == "text"
    assert run(project.folder / "venv/bin/launch").stdout == "port 81\n"
    assert (project.folder / "venv/share/pkg.conf").read_text() == "size = 2\n"
    assert states(project.verify()) == ["present"] * 6
    assert not project.state.exists()


def test_the_members_and_the_sbom(project, awkward):
    report = build(project, awkward)
    wheel, version = Path(report["wheel"]["path"]), report["wheel"]["version"]
    assert "RECORD.jws" in report["notes"][0]
    top = unpack(wheel)
    info = top / f"my_pkg-{version}.dist-info"
    assert (top / f"my_pkg-{version}.data/platlib/pkg/new.sh").exists()
    assert sorted(path.name for path in info.rglob("*.j*")) == ["imagepatch.cdx.json", "theirs.json"]
    ending = f"Version: {version}\r\nRequires-Python: >=3\r\n\r\nVersion: 7\r\n"
    assert (info / "METADATA").read_bytes().endswith(ending.encode())
    with zipfile.ZipFile(awkward) as old, zipfile.ZipFile(wheel) as new:
        assert len(set(new.namelist())) == len(new.namelist()) and new.namelist()[-1].endswith("/RECORD")
        for field in ("compress_size", "compress_type", "external_attr", "date_time"):
            assert getattr(new.getinfo("other/link"), field) == getattr(old.getinfo("other/link"), field)

    sbom = json.loads((info / "sboms/imagepatch.cdx.json").read_text())
    schema = next(Path(cyclonedx.__file__).parent.rglob("bom-1.6*.schema.json"))
    jsonschema.validate(sbom, json.loads(schema.read_text()))
    changes = {file["name"]: file["properties"][0]["value"] for file in sbom["components"]}
    assert [changes[f"pkg/{name}"] for name in ("mod.py", "new.sh", "old/gone.py")] == ["modified", "added", "deleted"]
    assert len(sbom["metadata"]["component"]["pedigree"]["patches"]) == 6


def test_the_sbom_proves_a_removal_only_while_the_file_is_as_shipped(project):
    (project.folder / "removal.patch").write_text(REMOVAL)
    removal = patch("- diff: {path: removal.patch}", id="removal", target="")
    project.spec(removal)
    files = {**PLAIN, "pkg/mod.py": "TIMEOUT = 30\nDEBUG = True\n", "pkg/old/gone.py": "X = 1\n"}
    wheel = built(project, make_wheel(project.folder, files))
    assert "present" in cli("check", project.spec_path, "--wheel", wheel).stdout
    site = install(project, wheel)
    (sbom,) = site.glob("*.dist-info/sboms/*")
    whole = sbom.read_text()
    sbom.write_text(whole[:50])
    assert project.verify().patches[0].code == "unproven"
    sbom.write_text(whole)

    project.spec(removal, patch("- add_import: {code: import os}"))
    assert states(project.apply()) == ["present", "applied"]
    assert states(project.verify()) == ["present", "present"]
    assert project.revert().ok
    project.spec(removal)
    (site / "pkg/mod.py").write_text(files["pkg/mod.py"])
    assert not project.verify().ok


def test_only_the_content_decides_the_bytes_and_the_hash(project, tmp_path_factory):
    project.spec(patch(TIMEOUT))
    source = make_wheel(project.folder)
    first = built(project, source)
    assert str(Version(first.name.split("-")[1])) == first.name.split("-")[1]
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "renamed.yaml").write_text("# A comment.\n" + project.spec_path.read_text())
    variables = {**os.environ, "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7"}
    cli("wheel", "renamed.yaml", "--from", source, "--output", ".", cwd=elsewhere, umask=0o077, env=variables)
    assert (elsewhere / first.name).read_bytes() == first.read_bytes()

    other_upstream = built(project, make_wheel(project.folder, {**PLAIN, "pkg/more.txt": ""}))
    project.spec(patch(TIMEOUT.replace("600", "601")))
    other_patch = built(project, source)
    assert len({first, other_upstream, other_patch}) == 3
    assert list(first.parent.iterdir()) == [other_patch]  # or pip might take an earlier one

    project.spec(patch(TIMEOUT, id="unrelated"))
    assert "may take it instead" in build(project, source)["notes"][0] and other_patch.exists()


def test_metadata_that_is_not_utf8_keeps_its_bytes(project):
    project.spec(patch(TIMEOUT))
    metadata = b"Metadata-Version: 1.2\nName: pkg\nAuthor: Ren\xe9\nversion:  1.0\n\n\xff"
    report = build(project, make_wheel(project.folder, metadata=metadata))["wheel"]
    (found,) = unpack(Path(report["path"])).glob("*/METADATA")
    assert found.read_bytes() == metadata.replace(b"1.0", report["version"].encode())


def test_zip64_and_a_name_that_zip_wrote_without_the_utf8_flag(project, monkeypatch):
    monkeypatch.setattr(archive, "_ZIP64_FROM", 20)
    project.spec(patch(TIMEOUT))
    source = make_wheel(project.folder, {**PLAIN, "pkg/XX.txt": "text"})
    source.write_bytes(source.read_bytes().replace(b"pkg/XX", "pkg/\u00e9".encode()))
    wheel = built(project, source)
    assert b"PK\6\6" in wheel.read_bytes()
    assert (unpack(wheel) / "pkg/\u00e9.txt").exists() and (install(project, wheel) / "pkg/\u00e9.txt").exists()


ENV = "- env: {set: {A: b}}"
ELSEWHERE = patch(TIMEOUT, id="elsewhere", target="module: other.mod")


def test_what_is_for_another_package_or_an_image_is_reported(project):
    goals = "expect: [{not_imported: {module: x, by: other.mod}}, {not_imported: {module: x, by: pkg.mod}}]"
    mixed = patch(f"{TIMEOUT}\n{ENV}", extra="requires: torch>=2")
    project.spec(mixed, ELSEWHERE, patch(ENV, id="image", target=""), rest=goals)
    source = make_wheel(project.folder)
    refusal(project, source, "--strict", code=1)
    report = build(project, source)
    assert [each["state"] for each in report["patches"]] == ["applied", "skipped", "skipped"]
    assert re.search("`env` step was skipped.*torch>=2", report["patches"][0]["message"])
    assert len(report["expect"]) == 1 and "was skipped" in report["notes"][0]


@pytest.mark.parametrize(
    ("entry", "code", "words"),
    [
        (patch(TIMEOUT.replace("30", "31")), 1, "drifted"),
        (patch(f"{TIMEOUT}\n- set_value: {{module: other.mod, name: X, to: 1}}"), 1, "half of a patch"),
        (patch(f"{TIMEOUT}\n- add_file: {{file: /etc/pkg.conf, content: x}}"), 2, "can't carry"),
        (patch(TIMEOUT, extra="only_if: {module: other.mod, find: X}"), 2, "not in the wheel"),
        (patch("- add_file: {content: x}", target="file: /etc/pkg.conf"), 2, "no patch for pkg 1.0"),
        (ELSEWHERE, 2, "no patch for pkg 1.0"),
        (patch(TIMEOUT, extra="requires: pkg>1"), 2, "changes nothing"),
        (patch("- set_value: {name: TIMEOUT, to: 30}"), 2, "changes nothing"),
        (patch("- text: {find: '1.0', with: '2.5'}", target="file: pkg-1.0.dist-info/METADATA"), 2, "can't keep"),
        (patch("- text: {find: mod.py, with: m.py}", target="file: pkg-1.0.dist-info/RECORD"), 2, "can't keep"),
    ],
)
def test_a_spec_that_writes_no_wheel(project, entry, code, words):
    project.spec(entry)
    assert words in refusal(project, make_wheel(project.folder), code=code)


def test_bad_inputs_and_outputs(project):
    project.spec(patch(TIMEOUT))
    folder = project.folder
    patched = built(project, make_wheel(folder))
    assert "patched already" in refusal(project, patched.rename(folder / patched.name))
    assert "is not a file" in refusal(project, "missing.whl")
    assert "not named like" in refusal(project, make_wheel(folder).rename(folder / "pkg.whl"))
    assert "METADATA says 1.0" in refusal(project, make_wheel(folder).rename(folder / "pkg-2-py3-none-any.whl"))
    assert "bad path" in refusal(project, make_wheel(folder, {**PLAIN, "../x": ""}))
    assert "2 .dist-info" in refusal(project, make_wheel(folder, {**PLAIN, "x-1.dist-info/METADATA": ""}))
    source = make_wheel(folder, {**PLAIN, "pkg/last.txt": ""})
    assert "is not a folder" in refusal(project, source, "--output", source)
    with zipfile.ZipFile(source) as wheel, source.open("r+b") as file:
        file.seek(wheel.getinfo("pkg/last.txt").header_offset)
        file.write(b"????")
    assert "damaged at pkg/last.txt" in refusal(project, source)


def test_a_run_that_is_stopped_leaves_the_folder_as_it_was(project, monkeypatch):
    def stop(_writer):
        raise Stopped

    project.spec(patch(TIMEOUT))
    source = make_wheel(project.folder)
    wheel = built(project, source)
    whole = wheel.read_bytes()
    monkeypatch.setattr(archive.ZipWriter, "finish", stop)
    with pytest.raises(Stopped):
        build(project, source)
    assert list(wheel.parent.iterdir()) == [wheel] and wheel.read_bytes() == whole


def test_a_release_is_downloaded_for_the_python_on_the_path(project, monkeypatch):
    project.spec(patch(TIMEOUT))
    ours = "cp{}{}".format(*sys.version_info)
    for python in (ours, "cp39"):
        make_wheel(project.folder, name=f"pkg-1.0-{python}-{python}-linux_aarch64.whl")
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": project.folder, "XDG_CACHE_HOME": project.folder / "cache"}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    assert ours in build(project, "pkg==1.0", "--arch=aarch64")["wheel"]["path"]
    assert "cp39" in build(project, "pkg==1.0", "--arch=aarch64", "--python-version=3.9")["wheel"]["path"]
