"""States, policies and exit codes of whole runs."""

import json

import pytest
from support.project import cli_json, patch, stamps, states

SOURCE = "def a(): wait(timeout=30)\n"
GOOD = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"
BAD = "- replace: {find: gone(), with: print()}"


@pytest.mark.parametrize(
    ("on_drift", "flags", "code"),
    [
        ("", [], 1),
        ("", ["--after-overlay"], 0),
        ("", ["--after-overlay", "--strict"], 1),
        ("on_drift: warn", [], 0),
        ("on_drift: warn", ["--strict"], 1),
        ("on_drift: fail", ["--after-overlay"], 1),
    ],
)
def test_drift_fails_or_warns(project, on_drift, flags, code):
    project.source(SOURCE)
    half_good = "- insert: {at: end, code: X = 1}\n" + BAD
    project.spec(patch(GOOD, "good"), patch(half_good, "bad", extra=f"impact: Aborts hang.\n{on_drift}"))
    report = json.loads(project.cli("apply", *flags, "--format", "json", code=code).stdout)
    assert [p["state"] for p in report["patches"]] == ["pending" if code else "applied", "drifted"]
    assert report["patches"][1]["impact"] == "Aborts hang."
    assert project.module.read_text() == (SOURCE if code else SOURCE.replace("30", "600"))
    assert project.state.exists() != bool(code)


def test_check_verify_and_dry_run_never_write(project):
    project.source(SOURCE)
    project.spec(patch(GOOD))
    before = stamps(project.folder)
    assert "pending" in project.cli("check").stdout
    assert "not applied yet" in project.cli("verify", code=1).stdout
    assert "-def a(): wait(timeout=30)\n+def a(): wait(timeout=600)\n" in project.cli("apply", "--dry-run").stdout
    assert stamps(project.folder) == before


def test_verify_tells_a_lost_patch(project):
    project.source(SOURCE)
    project.spec(patch(GOOD))
    project.apply()
    assert project.verify().ok
    project.source("# theirs\n" + SOURCE)
    assert "lost to an overlay" in project.verify().patches[0].message
    assert states(project.apply()) == ["applied"]


def test_the_default_record_ignores_itself_and_moves_with_the_checkout(project):
    project.source(SOURCE)
    project.spec(patch(GOOD))
    cli_json("apply", "--path", "tree", cwd=project.folder)
    assert (project.tree / ".imagepatch/.gitignore").read_text() == "*\n"
    moved = project.tree.rename(project.folder / "moved")
    (moved / "pkg/mod.py").write_text(SOURCE)
    assert "overlay" in cli_json("verify", "--path", moved, cwd=project.folder, code=1)["patches"][0]["message"]


@pytest.mark.parametrize(
    ("target", "extra", "state"),
    [
        ("module: pkg.mod", "requires: Pkg>=1,<2", "applied"),
        ("module: pkg.mod", "requires: pkg<1.5rc1", "skipped"),
        ("module: pkg.mod", "requires: unknown<1", "applied"),
        ("module: absent.mod", "optional: true", "skipped"),
        ("file: absent/mod.py", "optional: true", "skipped"),
        ("module: absent.mod", "", "drifted"),
        ("module: pkg.gone", "optional: true", "drifted"),
        ("module: pkg.gone", "if_present: true", "drifted"),  # its code is in pkg.mod
        ("module: pkg.gone", "if_present: true\naccept: [moved]", "skipped"),
        ("file: src/pkg/mod.py", "optional: true", "drifted"),
        ("module: absent.mod", "if_present: true", "drifted"),
    ],
)
def test_requires_and_optional(project, target, extra, state):
    project.write({"pkg/mod.py": SOURCE, "pkg-1.5rc2.dist-info/METADATA": "Name: pkg\nVersion: 1.5rc2\n"})
    project.spec(patch(GOOD, target=target, extra=extra))
    assert states(project.apply()) == [state]


def test_of_alternatives_the_first_that_holds_the_code(project):
    project.write({"pkg/empty.py": "def wait(): pass\n", "pkg/mod.py": SOURCE, "pkg/later.py": SOURCE})
    steps = "- insert: {at: end, code: X = 1}\n" + GOOD
    project.spec(patch(steps, target="module: [pkg.gone, pkg.empty, pkg.mod, pkg.later]"))
    assert [name for name, data in project.settles().items() if b"600" in data or b"X" in data] == ["pkg/mod.py"]


@pytest.mark.parametrize("count", ["1", "2", "all"])
def test_a_whole_package(project, count):
    project.write({"pkg/a.py": SOURCE, "pkg/space/b.py": SOURCE, "pkg/c.py": "def broken(:\n", "other.py": SOURCE})
    project.spec(patch(GOOD.replace("}", f", count: {count}}}"), target="module: pkg.**"))
    assert sorted(name for name, data in project.settles().items() if b"600" in data) == ["pkg/a.py", "pkg/space/b.py"]


def test_a_whole_package_without_the_code(project):
    result = project.outcome("X = 1\n", GOOD, target="module: pkg.**")
    assert (result.state, result.found) == ("drifted", "none in pkg.**")


def test_a_path_that_is_one_level_off_names_the_right_one(project):
    project.spec(patch(GOOD))
    (report,) = cli_json("check", project.spec_path, "--path", project.tree / "pkg", code=1)["patches"]
    assert report["hint"].endswith(f"--path {project.tree}")
