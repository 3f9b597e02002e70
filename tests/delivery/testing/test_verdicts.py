"""`imagepatch test`, on a real venv and in real containers."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.containers import SITE, exists
from support.project import cli, cli_json, patch, stamps, write_files
from support.venvs import Venv

SOURCE = "A = 1\nB = 1\n"


def set_to_2(name, code=None, **keys):
    """A patch whose id is its name. `mod` is imported for its test."""
    test = {"python": f"from pkg import mod\n{code}", **keys} if code else keys
    return patch(f"- set_value: {{name: {name}, to: 2}}", name, extra=f"test: {json.dumps(test)}" if test else "")


@pytest.fixture
def env(project, tmp_path, monkeypatch):
    monkeypatch.setenv("IMAGEPATCH_STATE", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    return Venv(tmp_path / "env", SOURCE)


def verdicts(env, code=0):
    return [each["verdict"] for each in cli_json("test", "--python", env.folder, code=code)["patches"]]


def test_each_verdict_before_and_after_apply(env, project, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    env.write({"pkg/mod.py": "".join(f"{name} = 1\n" for name in "ABCDE")})
    project.spec(
        set_to_2("A", "assert mod.A == 2"),
        set_to_2("B", "assert mod.A == 2"),
        set_to_2("C", command=["python3", "-c", "from pkg import mod; assert mod.C == 3, 'the reason'"]),
        set_to_2("D"),
        set_to_2("E", "assert False", gpu=True),
        patch(
            "- set_value: {name: A, to: 2}", "absent", "module: other", "optional: true\ntest: {python: assert False}"
        ),
    )
    expected, before = ["proven", "unneeded", "broken", "untested", "skipped", "skipped"], stamps(env.folder)
    assert verdicts(env, code=1) == expected and stamps(env.folder) == before
    cli("apply", "--python", env.folder)
    assert verdicts(env, code=1) == expected
    reports = {
        each: cli("test", "--python", env.folder, "--format", each, code=1).stdout
        for each in ("text", "markdown", "junit", "github")
    }
    assert all("the reason" in report and "broken" in report and "unneeded" in report for report in reports.values())
    assert ElementTree.fromstring(reports["junit"])[0].attrib["failures"] == "1"


def test_a_test_changes_no_fingerprint_and_only_test_runs_it(env, project, tmp_path):
    project.spec(set_to_2("A"))
    cli("apply", "--python", env.folder)
    project.spec(set_to_2("A", f"open({str(tmp_path / 'ran')!r}, 'w')"))
    for command in ("apply", "check", "verify"):
        assert cli_json(command, "--python", env.folder)["patches"][0]["state"] == "present"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("is_applied", [False, True])
def test_a_patch_that_needs_the_tested_one_stays_out(env, project, is_applied):
    first = patch("- insert: {at: end, code: C = 1}", "first", extra="test: {python: 'from pkg.mod import C'}")
    second = patch("- insert: {after: C = 1, code: D = C}", "second", extra="test: {python: 'from pkg.mod import D'}")
    project.spec(first, second)
    if is_applied:
        cli("apply", "--python", env.folder)
    assert verdicts(env) == ["proven", "proven"]


@pytest.mark.parametrize("check", ["assert A == 1", "if A == 2: raise SystemExit(0)"])
def test_a_module_that_imported_must_still_import(env, project, check):
    env.write({"pkg/mod.py": f"{SOURCE}{check}\n", "pkg/never.py": "A = 1\nraise SystemExit(1)\n"})
    project.spec(set_to_2("A"), set_to_2("B"), patch("- set_value: {name: A, to: 2}", "never", "module: pkg.never"))
    assert verdicts(env, code=1) == ["broken", "untested", "untested"]


def test_variables_are_set_and_taken_out(env, project, monkeypatch):
    monkeypatch.setenv("MODE", "fast")
    project.spec(patch("- env: {set: {MODE: fast}}", target="", extra="test: {command: [sh, -c, 'test $MODE = fast']}"))
    assert verdicts(env) == ["proven"]


def test_what_a_hook_cannot_swap_is_never_proven(env, project):
    env.write({"pkg/tile.h": "TILE 64\n", "early.pth": "import pkg.mod"})
    header = patch("- text: {file: pkg/tile.h, find: TILE 64, with: TILE 32}", "tile", "", "test: {command: ['true']}")
    project.spec(header, set_to_2("A", "assert mod.A > 0"))
    assert verdicts(env) == ["skipped", "skipped"]
    cli("apply", "--python", env.folder)
    assert verdicts(env) == ["skipped", "skipped"]


def test_a_test_may_hang_abort_flood_and_leave_children(env, project, tmp_path):
    env.write({"pkg/mod.py": "A = 1\nB = 1\nC = 1\n"})
    daemon = "subprocess.Popen(['sleep', '999'], start_new_session=True)"
    project.spec(
        set_to_2("A", "while True: print('x' * 1000)", timeout=1),
        set_to_2("B", "import os; os.abort()"),
        set_to_2(
            "C", f"import subprocess; print({daemon}.pid, file=open({str(tmp_path / 'pids')!r}, 'a'), flush=True)"
        ),
    )
    hung, aborted, left = cli_json("test", "--python", env.folder, code=1)["patches"]
    assert "timed out after 1 s" in hung["message"] and 0 < len(hung["output"]) < 10_000
    assert "Aborted" in aborted["message"] and left["verdict"] == "unneeded"
    for pid in (tmp_path / "pids").read_text().split():
        status = Path(f"/proc/{pid}/stat")
        assert not status.exists() or " Z " in status.read_text()


@pytest.mark.parametrize("test", ["{}", "{python: a, command: [b]}", "{command: pytest -x}", "{python: a, timeout: 0}"])
def test_a_bad_test_names_its_line(env, project, test):
    project.spec(patch("- set_value: {name: A, to: 2}", extra=f"test: {test}"))
    assert "imagepatch.yaml:6" in cli("list", "imagepatch.yaml", code=2).stderr


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_update_fails_on_a_broken_test_and_names_an_unneeded_patch(project, flags):
    write_files(
        project.folder, {f"old/pkg/{name}": text for name, text in {"__init__.py": "", "mod.py": SOURCE}.items()}
    )
    project.source(f"{SOURCE}FIXED = True\n")
    project.spec(set_to_2("A", "assert mod.A == 2 or mod.FIXED"), set_to_2("B", "assert not mod.FIXED"))
    update = ["update", "--from", "old", "--to", "tree", "--test", "--python", sys.executable, *flags]
    report = cli_json(*update, cwd=project.folder, code=1)
    assert [each["verdict"] for each in report["patches"]] == ["unneeded", "broken"]
    project.source(f"import not_installed\n{SOURCE}")
    assert [each["verdict"] for each in cli_json(*update, cwd=project.folder)["patches"]] == ["skipped"] * 2


def test_in_an_image_and_in_builds(base, images, buildkit, project, layout):
    project.source(SOURCE)
    image = images.build(f"FROM {base}\nCOPY tree {SITE}\nUSER nobody", project.folder)
    project.spec(set_to_2("A", "import os; assert mod.A == 2 and os.getuid()"), set_to_2("B"))
    tested = cli_json("test", project.spec_path, "--image", image)
    assert [each["verdict"] for each in tested["patches"]] == ["proven", "untested"]
    tag = images.tag()
    assert "proven   A" in cli("build", project.spec_path, "--from", image, "--tag", tag, env=buildkit).stdout
    assert "were not run" in cli("build", project.spec_path, "--from", image, "--tag", layout.address()).stdout
    project.spec(set_to_2("A", "assert mod.A == 3"))
    untagged = images.tag()
    assert (
        "fails a test" in cli("build", project.spec_path, "--from", tag, "--tag", untagged, code=1, env=buildkit).stdout
    )
    assert not exists(untagged)
