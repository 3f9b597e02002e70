"""A pull request's diff, applied in part and from the right folder."""

import os

import pytest
from support.project import commit_all, contents, git, patch, write_files

import imagepatch


@pytest.fixture
def pull_request(project):
    """Of a repository that keeps its package under python/."""
    repository = project.folder / "upstream"
    code = {"pkg/mod.py": "A = 1\n", "pkg/other.py": "B = 1\n"}
    project.write(code)
    write_files(repository / "python", code)
    write_files(repository, {"README.md": "old\n", "test/unit/test_mod.py": "WANT = 1\n"})
    commit_all(repository)
    write_files(repository / "python", {"pkg/mod.py": "A = 2\n", "pkg/other.py": "B = 2\n"})
    write_files(
        repository, {"README.md": "new\n", "test/unit/test_mod.py": "WANT = 2\n", "test/x.bin": os.urandom(999) + b"\0"}
    )
    (repository / "test/link").symlink_to("x.bin")
    git(repository, "add", "-A")
    write_files(project.folder, {"pr.patch": git(repository, "diff", "--cached", "--binary")})
    write_files(project.folder, {"web.patch": git(repository, "diff", "--cached")})
    return project


def with_diff(project, keys, name="pr.patch"):
    project.spec(patch(f"- diff: {{path: {name}, {keys}}}", target=""))


@pytest.mark.parametrize("name", ["pr.patch", "web.patch"])
@pytest.mark.parametrize(
    ("keys", "changed"),
    [
        ("exclude: [test/*, '*.md']", ["pkg/mod.py", "pkg/other.py"]),
        ("include: python/", ["pkg/mod.py", "pkg/other.py"]),
        ("include: 'pkg/**/*.py', exclude: '**/other.py'", ["pkg/mod.py"]),
    ],
)
def test_only_the_wanted_files_change(pull_request, name, keys, changed):
    before = contents(pull_request.tree)
    with_diff(pull_request, f"strip: 2, {keys}", name)
    after = pull_request.settles()
    assert sorted(path for path in after if after[path] != before.get(path)) == changed


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("strip: 2", "at most `strip: 1`"),
        ("strip: 2, exclude: README.md", "a link"),
        ("strip: 2, exclude: [README.md, test/link]", "a binary diff"),
        ("include: src", "its paths are like README.md"),
    ],
)
def test_what_is_refused(pull_request, keys, said):
    with_diff(pull_request, keys)
    with pytest.raises(imagepatch.UsageError) as refusal:
        pull_request.load()
    assert said in f"{refusal.value.message} {refusal.value.hint}"


def test_a_glob_of_include_that_fits_nothing_is_drift(pull_request):
    with_diff(pull_request, "strip: 2, include: [pkg/mod.py, pkg/ohter.py]")
    (result,) = pull_request.apply().patches
    assert result.code == "incomplete-diff" and "pkg/ohter.py" in result.message


@pytest.mark.parametrize("strip", ["", "strip: 0, ", "strip: 3, "])
def test_the_hint_gives_the_number_to_strip(pull_request, strip):
    with_diff(pull_request, f"{strip}include: python/pkg/mod.py")
    assert pull_request.apply().patches[0].hint == "set `strip: 2`"


def test_strip_puts_no_test_beside_the_package(project):
    edit = "--- a/python/pkg/mod.py\n+++ b/python/pkg/mod.py\n@@ -1 +1 @@\n-A = 1\n+A = 2\n"
    added = "--- /dev/null\n+++ b/{}\n@@ -0,0 +1 @@\n+B = 1\n"
    project.write({"pkg/mod.py": "A = 1\n"})
    write_files(project.folder, {"pr.patch": edit + added.format("python/tool.py") + added.format("tests/test_a.py")})
    with_diff(project, "strip: 2")
    (result,) = project.apply().patches
    assert result.code == "ambiguous" and "b/tests/test_a.py" in result.found
    with_diff(project, "strip: 2, exclude: tests")
    assert project.apply().ok and (project.tree / "tool.py").exists()


def test_a_new_file_outside_every_package_is_drift(project):
    write_files(project.folder, {"pr.patch": "--- /dev/null\n+++ b/python/pkg/new.py\n@@ -0,0 +1 @@\n+A = 1\n"})
    with_diff(project, "")
    (result,) = project.apply().patches
    assert result.code == "ambiguous" and "`strip: 2`" in result.hint
