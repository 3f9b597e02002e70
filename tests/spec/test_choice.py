"""--only and --skip, and the keys `needs` and `conflicts`."""

import json

import pytest
from support.oci import PYTHON, package
from support.project import cli, cli_json, patch, states, write_files

import imagepatch

SOURCE = "A = 1\nB = 1\nC = 1\n"


def setting(name, extra="", to=2):
    return patch(f"- set_value: {{name: {name}, to: {to}}}", f"set-{name.lower()}", extra=extra)


@pytest.fixture(autouse=True)
def spec(project):
    project.source(SOURCE)
    project.spec(setting("A"), setting("B", "needs: set-a"), setting("C"))


def applied(project, *flags):
    report = json.loads(project.cli("apply", "--format", "json", *flags).stdout)
    assert report["leftovers"] == []
    return [patch["state"] for patch in report["patches"]]


def test_only_and_skip_take_globs(project):
    assert applied(project, "--only", "set-*", "--skip", "set-[ab]") == ["skipped", "skipped", "applied"]
    assert project.module.read_text() == "A = 1\nB = 1\nC = 2\n"
    assert states(imagepatch.plan(imagepatch.load(project.spec_path, only="set-a"), project.target))[0] == "pending"


def test_a_skipped_patch_stays_under_prune_and_above_an_edited_one(project):
    applied(project)
    project.spec(setting("A", to=3), setting("B", to=4), setting("C"))
    assert applied(project, "--prune", "--only", "set-a") == ["applied", "skipped", "skipped"]
    assert project.module.read_text() == "A = 3\nB = 2\nC = 2\n"
    assert project.revert().ok and project.module.read_text() == SOURCE


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--only", "set-d"], "no patch has such an id"),
        (["--skip", "x*"], "no patch has"),
        (["--skip", "set-a"], "needs `set-a`"),
    ],
)
def test_a_bad_choice_is_an_error(project, flags, cause):
    assert cause in project.cli("apply", *flags, code=2).stderr and project.module.read_text() == SOURCE


def test_of_two_that_conflict_one_must_be_left_out(project):
    project.spec(setting("A"), setting("B", "conflicts: [set-a]"))
    assert "conflicts with `set-a`" in project.cli("check", code=2).stderr
    cli("list", project.spec_path)
    assert applied(project, "--skip", "set-a") == ["skipped", "applied"]
    project.spec(setting("B", "conflicts: [set-z]"))
    assert "imagepatch.yaml:3" in project.cli("check", code=2).stderr


@pytest.mark.parametrize(("first", "second"), [("set-a", "set-b"), ("set-b", "set-a")])
def test_a_conflict_with_a_patch_that_is_left_out_but_still_in(project, first, second):
    project.spec(setting("A"), setting("B", "conflicts: [set-a]"))
    assert imagepatch.apply(imagepatch.load(project.spec_path, only=first), project.target).ok
    other = imagepatch.load(project.spec_path, only=second)
    with pytest.raises(imagepatch.UsageError, match=f"imagepatch revert {first}"):
        imagepatch.apply(other, project.target)
    project.source(SOURCE)  # as a reinstall would
    assert imagepatch.apply(other, project.target).ok and project.module.read_text().count("2") == 1


def test_a_patch_never_goes_in_without_one_that_it_needs(project):
    project.spec(setting("B", "needs: set-z"), setting("Z"), setting("C"))
    result = project.apply(after_overlay=True)
    assert [patch.code for patch in result.patches] == ["needs-patch", "not-found", ""]
    assert project.module.read_text() == "A = 1\nB = 1\nC = 2\n"


def test_a_goal_only_warns_while_one_of_its_patches_is_off(project):
    project.write({"heavy.py": "", "pkg/mod.py": f"import heavy\n{SOURCE}def use(): return heavy\n"})
    lazy = patch("- lazy_import: {module: heavy}", "lazy")
    project.spec(lazy, setting("A"), rest="expect: [not_imported: {module: heavy, by: pkg.mod}]")
    assert "unmet" in project.cli("check", "--skip", "lazy").stdout


def test_the_choice_reaches_builds_jobs_and_updates(project, layout):
    choice = [project.spec_path, "--only", "set-c"]
    cli("build", *choice, "--from", layout.image(PYTHON, package(SOURCE)), "--tag", layout.address("new"))
    assert layout.config("new")["config"]["Labels"]["imagepatch.patches"] == "set-c"
    assert '"--skip=set-a", "--skip=set-b"' in cli("dockerfile", *choice, cwd=project.folder).stdout
    job = ["python3", "-c", "from pkg.mod import *; print(A, C)"]
    assert cli("run", *choice, "--path", project.tree, "--", *job).stdout == "1 2\n"
    write_files(project.folder, {"new/pkg/__init__.py": "", "new/pkg/mod.py": "C = 2\n"})
    assert cli_json("update", *choice, "--from", project.tree, "--to", project.folder / "new")["ok"]
    assert [each.id for each in project.load().patches] == ["set-a", "set-b"]
