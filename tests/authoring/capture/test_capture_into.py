"""Capturing into a spec that is there already, and from an installed package."""

import json
import re
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.downloads import wheel
from support.project import cli, commit_all, git, patch, run, states, write_files

from imagepatch.targets.download import download_wheel

SOURCE = "A = 1\nB = 1\nC = 1\n"
FIRST = patch("- set_value: {name: A, to: 2}  # why not", id="first")


def into(project, *arguments, **options):
    return cli("capture", project.tree, "--into", project.spec_path, *arguments, **options)


def from_the_original(project):
    git(project.tree, "checkout", ".")
    project.revert()
    git(project.tree, "checkout", ".")
    assert project.apply().ok
    return project.module.read_text()


@pytest.fixture
def checkout(project):
    project.source(SOURCE)
    commit_all(project.tree)
    project.spec(FIRST, rest="# the end\n")
    return project


@pytest.mark.parametrize("is_applied", [True, False])
def test_only_what_is_new_is_added(checkout, is_applied):
    before = checkout.spec_path.read_text()
    if is_applied:
        checkout.apply()
    checkout.source(checkout.module.read_text().replace("B = 1", "B = 2"))
    into(checkout, "--id", "second", "--why", "More: B.")
    added = checkout.spec_path.read_text().removeprefix(before.removesuffix("# the end\n"))
    assert added.startswith("  - id: second") and added.endswith("# the end\n") and "name: A" not in added
    assert from_the_original(checkout) == "A = 2\nB = 2\nC = 1\n"


def test_a_patch_is_replaced_by_its_id_and_keeps_its_other_keys(checkout):
    second = patch("- set_value: {name: B, to: 2}", id="second", extra="only_if: {find: C = $_}")
    checkout.spec(second, FIRST)
    checkout.apply()
    checkout.source("A = 2\nB = 3\nC = 3\n")
    into(checkout, "--id", "second")
    text = checkout.spec_path.read_text()
    assert text.endswith(FIRST) and "only_if" in text and "Captured" not in text
    assert from_the_original(checkout) == "A = 2\nB = 3\nC = 3\n"


@pytest.mark.parametrize(
    "spec",
    [
        "version: 1\npatches: []  # none yet\n",
        "version: 1\npatches:\n",
        "version: 1\nuse: [efa]",
        "version: 1\r\npatches:\r\n- {id: x, why: y, module: pkg.mod, steps: [set_value: {name: A, to: 1}]}\r\n",
        '{"version": 1, "patches": []}',
    ],
)
def test_every_layout_of_spec_takes_a_patch_and_then_another_version_of_it(checkout, spec):
    checkout.spec_path.write_bytes(spec.encode())
    for value in ("2", '"""a\n\n  b\n"""'):
        checkout.source(SOURCE.replace("C = 1", f"C = {value}"))
        into(checkout, "--id", "new")
        assert checkout.load().patches[-1].file_steps[0].step.to.written == value
    text = checkout.spec_path.read_bytes()
    assert text.count(b"\r\n") in (0, text.count(b"\n"))
    assert not spec.startswith("{") or json.loads(text)


def test_an_edit_to_what_another_patch_wrote_goes_on_top_of_that(checkout):
    checkout.apply()
    assert "nothing to capture" in into(checkout, code=2).stderr
    checkout.source(SOURCE.replace("A = 1", "A = 3"))
    into(checkout)
    assert from_the_original(checkout).startswith("A = 3")


def test_a_patch_that_would_make_a_later_one_drift_is_not_written(checkout):
    checkout.spec(patch("- set_value: {name: B, to: 2}", id="early"), patch("- insert: {after: C = 1, code: D = 1}"))
    before = checkout.spec_path.read_text()
    checkout.source(SOURCE.replace("C = 1", "C = 2"))
    assert "case would drift" in into(checkout, "--id", "early", code=2).stderr
    assert checkout.spec_path.read_text() == before


def test_steps_that_still_hold_stay_as_they_are_written(checkout):
    own = "- set_value: {name: A, to: {param: a}}  # mine\n- set_value: {module: other, name: Z, to: 2}"
    checkout.spec(patch(own + "\n- set_value: {name: B, to: 2}", id="fix"), rest="params: {a: 2}\n")
    checkout.source("A = 2\nB = 3\nC = 1\n")
    assert "this step stays" in into(checkout, "--id", "fix").stdout
    text = checkout.spec_path.read_text()
    assert all(line in text for line in own.splitlines()) and "{name: B, to: 2}" not in text and "to: 3" in text


def test_capturing_the_same_edit_again_leaves_the_spec_as_it_is(checkout):
    checkout.apply()
    before = checkout.spec_path.read_text()
    into(checkout, "--id", "first")
    assert checkout.spec_path.read_text() == before


def test_a_param_is_not_lost_to_a_new_value(checkout):
    checkout.spec(patch("- set_value: {name: A, to: {param: a}}", id="fix"), rest="params: {a: 2}\n")
    checkout.source(SOURCE.replace("A = 1", "A = 3"))
    assert "would lose its param a" in into(checkout, "--id", "fix", code=2).stderr


def test_runs_at_the_same_time_take_turns(checkout):
    def capture(name):
        copy = shutil.copytree(checkout.tree, checkout.folder / name)
        (copy / f"pkg/{name}.py").write_text("A = 1\n")
        cli("capture", copy, "--into", checkout.spec_path, "--id", name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(capture, "wxyz"))
    assert sorted(each.id for each in checkout.load().patches) == ["first", *"wxyz"]


def test_secrets_and_ignored_files_stay_out_and_are_named(checkout):
    secrets = {
        ".env": "A=secret",
        "pkg/.aws/config": "secret",
        "hf_token.txt": "secret",
        "pkg/mod.py~": "secret = 1",
        "pkg/notes": "-----BEGIN PRIVATE KEY----- secret",
    }
    write_files(checkout.tree, {**secrets, ".git/info/exclude": "local.py\n", "pkg/local.py": "secret = 1\n"})
    checkout.source(SOURCE + "D = 1\n")
    said = into(checkout).stdout
    assert all(name in said for name in (*secrets, "pkg/local.py"))
    assert "secret" not in checkout.spec_path.read_text()


@pytest.mark.parametrize(
    "edited",
    [
        "A = 1\nB = 2  # Why.\nC = 1\n",
        "A = 1\n# Why.\nB = 2\nC = 1\n",
        "A = 1\nB = max(\n    1,\n    2,  # Why.\n)\nC = 1\n",
        "A = 1\n# Why.\n\nD = 1\n# And why.\nB = 1\nC = 1\n",
        "A = 1\nif A:  # Why.\n    # And why.\n    B = 1\nC = 1\n",
        "#!/usr/bin/env python3\nA = 1\nB = 1\nC = 1\n",
        "A = 1\nB = 1  # noqa\nC = 1\n",
    ],
)
def test_no_comment_of_an_edit_is_lost(checkout, edited):
    checkout.spec_path.write_text("version: 1\npatches: []\n")
    checkout.source(edited)
    into(checkout)
    assert re.findall("#.*", from_the_original(checkout)) == re.findall("#.*", edited)


def test_a_diff_beyond_the_limit_is_refused(checkout):
    with (checkout.folder / "huge.patch").open("wb") as huge:
        huge.truncate(65 << 20)
    assert "limit of 64 MiB" in into(checkout, "--diff", huge.name, code=2).stderr


def installed(project, archive):
    """Unpacked as an installer would, into a venv that could be of any machine."""
    run(sys.executable, "-m", "venv", "--without-pip", project.folder / "venv")
    site = next(project.folder.glob("venv/lib/*/site-packages"))
    zipfile.ZipFile(archive).extractall(site)
    return site, ["--python", project.folder / "venv"]


@pytest.mark.downloads
def test_the_original_is_the_wheel_for_the_targets_own_platform(project):
    site, target = installed(project, download_wheel("numpy", "2.2.6", ["3.10"], machine="aarch64"))
    config = site / "numpy/__config__.py"  # it describes the machine that built the wheel
    config.write_text(config.read_text() + "PATCHED = True\n")
    cli("capture", "--package", "numpy", *target, "--output", project.spec_path)
    assert "PATCHED = True" in project.spec_path.read_text()


@pytest.mark.downloads
def test_an_installed_package_that_was_patched_and_then_edited(project):
    original = wheel("verl==0.9.1")
    site, target = installed(project, original)
    module, state = site / "verl/utils/fs.py", ["--state", project.state]
    project.spec(patch("- insert: {at: end, code: A = 1}", id="first", target="module: verl.utils.fs"))
    cli("apply", project.spec_path, *target, *state)
    module.write_text(module.read_text() + "B = 1\n")
    edited = module.read_text()
    cli("capture", "--package", "verl", *target, *state, "--into", project.spec_path, "--id", "second")
    assert project.spec_path.read_text().count("code:") == 2
    zipfile.ZipFile(original).extractall(project.tree)
    assert states(project.apply()) == ["applied", "applied"]
    assert (project.tree / "verl/utils/fs.py").read_text() == edited
