"""Annotations and SARIF name a spec from the repository's root, wherever and however the command runs."""

import json
import os
import re
from urllib.parse import unquote

import pytest
from click.testing import CliRunner
from support.project import commit_all, git, patch, write_files

from imagepatch.cli.main import main

DRIFTS = "version: 1\npatches:\n" + patch("- set_value: {name: GONE, to: 2}")
INVALID = "version: 1\npatches:\n" + patch("- nope: {}")
ODD = "ci/a b, 50%25: é.yaml"


def checkout(folder, name="org/app"):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "remote", "add", "origin", f"https://example.org/{name}")
    return folder


@pytest.fixture
def repository(project):
    project.source("A = 1\n")
    return checkout(project.folder / "workspace/main")


@pytest.fixture
def workflow(repository, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(repository.parent))
    monkeypatch.setenv("GITHUB_REPOSITORY", "Org/App")


@pytest.fixture
def report(project, monkeypatch):
    def report(format_, folder, *arguments):
        monkeypatch.chdir(folder)
        words = ["check", *map(str, arguments), "--path", str(project.tree), "--format", format_]
        return CliRunner().invoke(main, words, catch_exceptions=False).stdout

    return report


@pytest.fixture
def places(report):
    """FILE:LINE as GitHub would read it from the annotation, and from SARIF."""

    def places(folder, *arguments):
        annotated = re.match(r"::\w+ file=([^,:]*),line=(\d+),", report("github", folder, *arguments))
        (result,) = json.loads(report("sarif", folder, *arguments))["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        scanned = f"{unquote(place['artifactLocation']['uri'])}:{place['region']['startLine']}"
        return annotated and f"{unquote(annotated[1])}:{annotated[2]}", scanned

    return places


@pytest.mark.parametrize("in_workflow", [False, True])
def test_however_the_spec_is_named(repository, places, report, in_workflow, request):
    if in_workflow:
        request.getfixturevalue("workflow")
    write_files(repository, {ODD: DRIFTS, "src/user.yaml": f"version: 1\nuse: ['../{ODD}']\n"})
    outside = repository.parent
    (repository / "link.yaml").symlink_to(ODD)
    (outside / "link.yaml").symlink_to(repository / ODD)
    (outside / "linked").symlink_to(repository / "src")
    ways = [
        (repository, ODD),
        (repository / "src", f"../{ODD}"),
        (repository / "src", "user.yaml"),
        ("/", repository / ODD),
        (repository, "ci"),
        (repository, "link.yaml"),
        (outside, "link.yaml"),
        (outside, f"linked/../{ODD}"),
    ]
    for folder, name in ways:
        assert places(folder, name) == (f"{ODD}:7",) * 2, (folder, name)
    write_files(repository, {ODD: INVALID})
    for folder, name in ways:
        assert report("github", folder, name).startswith("::error file=ci/a b%2C 50%2525%3A é.yaml,line=7,")


def test_a_worktree_is_a_repository_and_a_submodule_is_not_part_of_one(project, repository, places):
    shared = checkout(project.folder / "shared", "org/specs")
    write_files(shared, {"ci/imagepatch.yaml": DRIFTS})
    commit_all(shared)
    git(shared, "worktree", "add", "-q", "../second")
    assert places(project.folder / "second/ci") == ("ci/imagepatch.yaml:7",) * 2
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(shared), "vendor")
    write_files(repository, {"own.yaml": "version: 1\nuse: [vendor/ci]\n"})
    assert places(repository / "vendor", "../own.yaml") == ("own.yaml:1",) * 2
    assert places(repository, "vendor/ci")[0] is None


def test_a_name_that_starts_with_dots_is_inside(repository, places):
    write_files(repository, {"..old.yaml": DRIFTS})
    assert places(repository, "..old.yaml") == ("..old.yaml:7",) * 2


@pytest.mark.parametrize("other", ["../common", "vendor/common"])
def test_another_checkout_is_not_taken_for_ours(repository, workflow, places, report, other, monkeypatch):
    shared = checkout(repository / other, "org/app-specs")
    write_files(shared, {"imagepatch.yaml": DRIFTS})
    write_files(repository, {"ci/own.yaml": f"version: 1\nuse: [../{other}]\n", ".github/workflows/ci.yml": "on: push"})
    assert places(shared, repository / "ci/own.yaml") == ("ci/own.yaml:1",) * 2
    assert places(shared) == (None, f"file://{shared.resolve()}/imagepatch.yaml:7")
    assert "%0Aspec: imagepatch.yaml:7" in report("github", shared)
    monkeypatch.setenv("GITHUB_WORKFLOW_REF", "org/app/.github/workflows/ci.yml@refs/heads/main")
    assert places(shared) == (None, ".github/workflows/ci.yml:1")


def test_a_fork_and_a_checkout_without_git(repository, workflow, places, monkeypatch):
    write_files(repository, {"ci/imagepatch.yaml": DRIFTS})
    monkeypatch.setenv("GITHUB_REPOSITORY", "upstream/app")
    assert places(repository / "ci") == ("ci/imagepatch.yaml:7",) * 2
    os.rename(repository / ".git", repository / "no-git")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(repository))
    assert places(repository / "ci") == ("ci/imagepatch.yaml:7",) * 2


def test_a_venv_in_the_checkout_is_not_part_of_it(repository, places):
    write_files(repository, {".venv/lib/site-packages/x.yaml": DRIFTS})
    assert places(repository, ".venv/lib/site-packages/x.yaml")[0] is None


def test_an_error_without_a_place_names_no_file(repository, report):
    assert report("github", repository, "host:5000: x").startswith("::error title=imagepatch::there is no file")
    assert report("sarif", repository, "missing.yaml") == ""
