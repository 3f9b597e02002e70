"""`imagepatch update` as a command: what OLD and NEW may be, its reports, and runs that are cut short."""

import json
import os
import shutil
import sys

import pytest
from support.downloads import fetch
from support.oci import PYTHON, SITE, Layout, package
from support.project import cli, commit_all, contents, patch, run, stamps, write_files
from support.upgrades import MODULE

OLD, OURS, NEW, MERGED = "dict(a=1)\n", "dict(a=1, b=2)\n", "dict(c=3, a=1)\n", "dict(c=3, a=1, b=2)\n"
WAIT, WAIT_FOR = (f"from net import {name}\n{name}(timeout=30)\n" for name in ("wait", "wait_for"))


@pytest.fixture
def ready(upgrade):
    upgrade.versions(OLD, NEW)
    upgrade.diff(OURS)
    return upgrade


def as_wheels(upgrade):
    return upgrade.wheel(upgrade.tree, 1), upgrade.wheel(upgrade.new, 2)


def as_commits(upgrade):
    commits = []
    for tree in (upgrade.tree, upgrade.new):
        write_files(upgrade.folder / "repo/src", contents(tree))
        commits.append(f"repo@{commit_all(upgrade.folder / 'repo')}")
    return commits


def as_checkouts(upgrade):
    shutil.copytree(upgrade.tree, upgrade.folder / "one/python")
    shutil.copytree(upgrade.new, upgrade.folder / "two/src")
    return "one", "two"


def as_images(upgrade):
    layout = Layout(upgrade.folder / "layout")
    layout.image(PYTHON, package(OLD), tag="old")
    layout.image(PYTHON, package(NEW), tag="new")
    return layout.address("old"), layout.address("new")


def as_a_patched_image_and_a_wheel(upgrade):
    base, _ = as_images(upgrade)
    patched = base.replace(":old", ":patched")
    cli("build", "--from", base, "--tag", patched, cwd=upgrade.folder)
    return patched, as_wheels(upgrade)[1]


def as_a_patched_folder(upgrade):
    cli("apply", "--path", "tree", cwd=upgrade.folder)
    return "tree", "new"


@pytest.mark.parametrize(
    "versions", [as_wheels, as_commits, as_checkouts, as_images, as_a_patched_image_and_a_wheel, as_a_patched_folder]
)
def test_each_kind_of_version(ready, versions):
    old, new = versions(ready)
    cli("update", "--from", old, "--to", new, cwd=ready.folder)
    assert ready.patched() == {MODULE: MERGED}


def test_our_own_edit_in_new_is_not_taken_for_upstreams(ready):
    ready.command()
    cli("apply", "--path", "new", cwd=ready.folder)
    assert "1 unchanged" in ready.command().stdout


def test_an_absolute_file_in_an_image(upgrade):
    layout, name = Layout(upgrade.folder / "layout"), f"{SITE}/pkg/mod.py"
    layout.image(PYTHON, package(WAIT), tag="old")
    layout.image(PYTHON, package(WAIT_FOR), tag="new")
    upgrade.spec(patch("- set_argument: {call: wait, name: timeout, to: 600}", target=f"file: {name}"))
    cli("update", "--from", layout.address("old"), "--to", layout.address("new"), cwd=upgrade.folder)
    assert "[wait, wait_for]" in upgrade.spec_path.read_text()


@pytest.mark.downloads
def test_releases_by_name(upgrade):
    upgrade.spec(patch("- set_value: {name: __author__, to: \"'us'\"}", target="module: six"))
    done = fetch("imagepatch", "update", "--from=six==1.15.0", "--to=six==latest", "--format=json", cwd=upgrade.folder)
    report = json.loads(done.stdout)
    assert report["from"] == "six 1.15.0"
    assert report["to"] >= "six 1.17"
    assert report["patches"][0]["state"] == "unchanged"


def test_a_dry_run_shows_the_change_and_writes_nothing(ready):
    before = stamps(ready.folder)
    assert f"++{MERGED}" in ready.command("--dry-run").stdout
    assert stamps(ready.folder) == before


def test_the_json_report(ready):
    report = json.loads(ready.command("--format=json").stdout)
    assert (report["ok"], report["written"], report["files"]) == (True, True, [str(ready.diff_path)])
    (entry,) = report["patches"]
    assert (entry["id"], entry["state"]) == ("case", "updated")
    assert [(each["kind"], each["file"], each["line"]) for each in entry["findings"]] == [("carried", MODULE, 1)]


def test_the_markdown_report_has_a_box_for_each_conflict(upgrade):
    upgrade.versions("a = 1\n", "a = 3\n")
    upgrade.diff("a = 2\n")
    report = upgrade.command("--format=markdown", code=1).stdout
    assert "| case | conflict |" in report
    assert report.count("- [ ] conflict: ") == 1


def test_an_unmet_goal_fails_and_the_rest_is_written(ready):
    write_files(ready.new, {"pkg/__init__.py": "import heavy\n"})
    ready.spec(
        patch("- diff: {path: fix.patch}", target=""), rest="expect:\n  - not_imported: {module: heavy, by: pkg}\n"
    )
    assert "heavy" in ready.command(code=1).stdout
    assert MERGED in ready.diff_path.read_text()


def test_a_version_of_another_project_is_no_success(ready):
    write_files(ready.folder, {"other/else/__init__.py": ""})
    before = contents(ready.folder)
    cli("update", "--from", "tree", "--to", "other", cwd=ready.folder, code=1)
    assert contents(ready.folder)["fix.patch"] == before["fix.patch"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--from", "tree"], "both --from and --to"),
        (["--from", "tree", "--to", "nwe"], "--to nwe: there is no such folder"),
        (["--from", "tree", "--to", "fix.patch"], "--to fix.patch"),
        (["--from", "tree@main", "--to", "new"], "tree"),
    ],
)
def test_bad_usage(ready, arguments, words):
    assert words in cli("update", *arguments, cwd=ready.folder, code=2).stderr


KILLED_AT_A_RENAME = """
import os, sys
from imagepatch.__main__ import run
left = int(sys.argv.pop(1))
def hook(event, _):
    global left
    if event in ("os.rename", "os.remove"):
        left -= 1
        if left == 0:
            os._exit(137)
sys.addaudithook(hook)
run()
"""


def killed(folder, count, *arguments):
    done = run(sys.executable, "-c", KILLED_AT_A_RENAME, count, "update", *arguments, cwd=folder, code=None)
    return done.returncode == 137


@pytest.mark.parametrize("count", range(1, 7))
def test_a_killed_update_is_finished_by_the_next(upgrade, count):
    names = ("pkg/a.py", "pkg/b.py", MODULE)
    upgrade.versions(
        dict(zip(names, [OLD, "a = 1\n", WAIT], strict=True)),
        dict(zip(names, [NEW, "a = 3\n", WAIT_FOR], strict=True)),
    )
    upgrade.diff({"pkg/a.py": OURS, "pkg/b.py": "a = 2\n"})
    upgrade.spec(patch("- diff: {path: fix.patch}\n- set_argument: {call: wait, name: timeout, to: 600}"))
    assert killed(upgrade.folder, count, "--from=tree", "--to=new")
    (conflict,) = upgrade.update().conflicts
    write_files("/", {conflict.copy: "a = 4\n"})
    killed(upgrade.folder, count, "--continue", "imagepatch.yaml")
    if os.path.exists(upgrade.conflict_folder / "update.json"):
        assert upgrade.resume().ok
    assert upgrade.patched() == dict(zip(names, [MERGED, "a = 4\n", WAIT_FOR.replace("30", "600")], strict=True))
