"""Which mounts a spec gives, and the folder that holds them."""

import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.oci import PYTHON, SITE, Member, package
from support.project import cli, cli_json, contents, patch, run, stamps, write_files

from imagepatch.core.trees.file import File
from imagepatch.delivery.mounts import formats
from imagepatch.delivery.mounts.output import Output

SET = "- set_value: {name: A, to: 2}"
PKG = f"{SITE}/pkg"
BYTECODE = {"__pycache__/mod.cpython-311.pyc": "old", "__pycache__/__init__.cpython-311.pyc": "old"}


@pytest.fixture
def arguments(project, layout, tmp_path):
    project.spec(patch(SET))
    layout.image(PYTHON, {"etc": None}, package(**BYTECODE))
    return ["mounts", project.spec_path, "--image", layout.address(), "--output", tmp_path / "out"]


def mounted(arguments):
    """Each target, with its source's bytes, or the files of its folder."""
    sources = {mount["target"]: Path(mount["source"]) for mount in cli_json(*arguments)["mounts"]}
    return {target: contents(path) if path.is_dir() else path.read_bytes() for target, path in sources.items()}


def test_an_edit_mounts_its_file_and_hides_its_bytecode(arguments):
    assert mounted(arguments) == {f"{PKG}/mod.py": b"A = 2\n", f"{PKG}/__pycache__/mod.cpython-311.pyc": b""}


def test_an_addition_in_a_package_mounts_the_folder_and_one_elsewhere_itself(arguments, project):
    additions = [f"- add_file: {{file: {path}, content: x}}" for path in ("pkg/new.txt", "/etc/tool/settings")]
    project.spec(patch("\n".join([SET, *additions])))
    folder = {"__init__.py": b"", "mod.py": b"A = 2\n", "new.txt": b"x"}
    assert mounted(arguments) == {PKG: folder, "/etc/tool": {"settings": b"x"}}


def test_a_folder_that_launchers_mount_into_stays_free_even_if_the_image_lacks_it(arguments, project):
    project.spec(patch("- add_file: {file: /opt/tool/settings, content: x}"))
    assert mounted(arguments) == {"/opt/tool": {"settings": b"x"}}


def test_a_deletion_mounts_the_folder(arguments, project):
    write_files(project.folder, {"delete.patch": "--- a/pkg/mod.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-A = 1\n"})
    project.spec(patch("- diff: {path: delete.patch}", target=""))
    assert mounted(arguments) == {PKG: {"__init__.py": b""}}


def test_a_link_into_a_cache_is_patched_where_it_leads(arguments, layout):
    shared = {
        f"cache/{name}": content for name, content in {"__init__.py": "", "mod.py": "A = 1\n", **BYTECODE}.items()
    }
    layout.image(PYTHON, {**shared, PKG[1:]: "-> /cache"})
    assert mounted(arguments) == {"/cache/mod.py": b"A = 2\n", "/cache/__pycache__/mod.cpython-311.pyc": b""}
    assert "all that links there" in cli(*arguments).stderr


def venv(name, members):
    top = f"opt/venvs/{name}"
    own = {f"{top}/pyvenv.cfg": "home = /usr/bin\nversion = 3.11.2\n", f"{top}/bin/python3": "-> /usr/bin/python3"}
    return own | {f"{top}/lib/python3.11/site-packages/{path}": content for path, content in members.items()}


MAIN, TOOLS = (f"/opt/venvs/{name}/lib/python3.11/site-packages" for name in ("main", "tools"))
CACHE = {f"cache/{name}": content for name, content in {"__init__.py": "", "mod.py": "A = 1\n", **BYTECODE}.items()}
FILE_LINKS = {f"pkg/{name}": f"-> /cache/{name}" for name in ("__init__.py", "mod.py")}


def with_venvs(project, layout, main, tools, pythons='"!/opt/venvs/tools"'):
    layout.image(PYTHON, CACHE, venv("main", main), venv("tools", tools), Cmd=["/opt/venvs/main/bin/python3"])
    project.spec_path.write_text(f"version: 1\npythons: [{pythons}]\npatches:\n{patch(SET)}")


@pytest.mark.parametrize("pythons", ['"!/opt/venvs/tools"', "/opt/venvs/main"])
@pytest.mark.parametrize(("links", "folder"), [(FILE_LINKS, f"{MAIN}/pkg"), ({"pkg": "-> /cache"}, MAIN)])
def test_a_shared_file_is_patched_in_a_private_copy(arguments, project, layout, links, folder, pythons):
    with_venvs(project, layout, links, links, pythons)
    (mount,) = cli_json(*arguments)["mounts"]
    copy = Path(mount["source"].removesuffix(folder) + MAIN, "pkg")
    assert mount["target"] == folder and sorted(os.listdir(copy)) == ["__init__.py", "mod.py"]
    assert (copy / "mod.py").read_text() == "A = 2\n" and os.readlink(copy / "__init__.py") == "/cache/__init__.py"
    assert "/cache/mod.py" in (copy.parent / "00-imagepatch-mounts.pth").read_text()


def test_a_file_that_only_patched_environments_share_is_mounted_once(arguments, project, layout):
    with_venvs(project, layout, FILE_LINKS, FILE_LINKS, "/opt/venvs/*")
    assert mounted(arguments) == {"/cache/mod.py": b"A = 2\n", "/cache/__pycache__/mod.cpython-311.pyc": b""}


@pytest.mark.parametrize("main", [FILE_LINKS, {"pkg/__init__.py": "", "pkg/mod.py": "A = 1\n"}])
def test_a_ruled_out_environment_that_links_to_the_patched_one_is_refused(arguments, project, layout, main):
    with_venvs(project, layout, main, {"pkg": f"-> {MAIN}/pkg"})
    assert f"{TOOLS}/pkg/mod.py leads to {MAIN}/pkg/mod.py" in cli(*arguments, code=2).stderr


def test_a_private_file_is_readable_for_the_job_but_not_for_other_users(arguments, layout, tmp_path):
    layout.image(PYTHON, package(Member("A = 1\n", 0o640, (1000, 1000))))
    (mount,) = cli_json(*arguments)["mounts"]
    (root,) = tmp_path.glob("out/*/root")
    assert [os.stat(path).st_mode & 0o777 for path in (mount["source"], root)] == [0o644, 0o700]


def test_check_tells_a_newer_image_whose_files_go_beside_the_old_ones(arguments, layout, tmp_path):
    assert "is stale" in cli(*arguments, "--check", code=1).stderr and not (tmp_path / "out").exists()
    printed, written = cli(*arguments).stdout, stamps(tmp_path / "out")
    assert cli(*arguments, "--check").stdout == cli(*arguments).stdout == printed
    assert stamps(tmp_path / "out") == written
    layout.image(PYTHON, package("A = 1\nNEWER = 1\n", **BYTECODE))
    done = cli(*arguments, "--check", code=1)
    assert "is stale" in done.stderr and not done.stdout
    assert mounted(arguments)[f"{PKG}/mod.py"] == b"A = 2\nNEWER = 1\n"
    del written[tmp_path / "out"]
    assert written.items() <= stamps(tmp_path / "out").items()


def test_a_damaged_folder_stays_and_gets_a_sibling(arguments):
    damaged = Path(cli_json(*arguments)["mounts"][-1]["source"])
    damaged.write_text("mine")
    assert "damaged" in cli(*arguments, "--check", code=1).stderr
    assert mounted(arguments)[f"{PKG}/mod.py"] == mounted([*arguments, "--check"])[f"{PKG}/mod.py"] == b"A = 2\n"
    assert damaged.read_text() == "mine"


def test_runs_at_once_agree_on_one_folder(tmp_path):
    content = {f"/app/{number}.py": File(b"x") for number in range(10)}
    with ThreadPoolExecutor(4) as pool:
        places = set(pool.map(lambda _: Output(str(tmp_path), content).write(), range(4)))
    assert list(places) == list(tmp_path.iterdir()) and len(places) == 1


def test_drift_prints_no_mounts_and_keeps_the_old_ones(arguments, layout, tmp_path):
    cli(*arguments)
    written = stamps(tmp_path / "out")
    layout.image(PYTHON, package("B = 1\n"))
    done = cli(*arguments, "--format", "docker", code=1)
    assert not done.stdout and "drifted" in done.stderr and stamps(tmp_path / "out") == written


def test_the_users_files_stay(arguments, tmp_path):
    mine = {"root/notes": b"mine", "mounts.json": b"mine"}
    write_files(tmp_path / "out", mine)
    cli(*arguments)
    assert mine.items() <= contents(tmp_path / "out").items()
    assert "is not a folder" in cli(*arguments[:-1], tmp_path / "out/mounts.json", code=2).stderr


def test_under_pyxis_a_mount_sets_the_variables_once(arguments, project, layout, tmp_path):
    layout.image(PYTHON, package(), {"etc/profile": "# no /etc/profile.d here\nOWN=1"})
    values = {"A": "b c", "UCX_TLS": "rc,sm '$(id)\""}
    project.spec(patch(SET), patch(f"- env: {{set: {json.dumps(values)}}}", "env", ""))
    (flag,) = shlex.split(cli(*arguments, "--format", "pyxis").stdout)
    (root,) = tmp_path.glob("out/*/root")
    script = "/etc/profile.d/zy-imagepatch-mounts.sh"
    binds = [f"{root}{target}:{target}:ro" for target in (f"{PKG}/mod.py", script, "/etc/profile")]
    assert flag == f"--container-mounts={','.join(binds)}"
    assert f"OWN=1\nif [ -r {script} ]; then . {script}; fi" in (root / "etc/profile").read_text()
    job = f". {root}{script}; printenv A UCX_TLS; A=later; . {root}{script}; printenv A"
    done = run("/bin/sh", "-euc", job, env={"A": "the user's", "IMAGEPATCH_ANY_IMAGE": "1"})
    assert done.stdout.splitlines() == [*values.values(), "later"]
    assert "can't mount" in cli(*arguments[:-1], tmp_path / "a,b", "--format", "pyxis", code=2).stderr
    assert not (tmp_path / "a,b").exists()


@pytest.mark.parametrize(("mode", "options"), [("1", "ro,z"), ("0", "ro")])
def test_mounts_get_a_label_where_selinux_enforces(tmp_path, monkeypatch, mode, options):
    write_files(tmp_path, {"enforce": mode})
    monkeypatch.setattr(formats, "_SELINUX_MODE", tmp_path / "enforce")
    assert formats.render(formats.Launch({"/b": "/a"}, {}), "docker") == f"-v /a:/b:{options}"
