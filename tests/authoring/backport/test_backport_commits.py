"""The ways to name a change, and what the patch says of it."""

import pytest
from support.backports import BACKPORTED, FIXED, MODULE, RELEASED, SOURCE
from support.project import git

NEW = {"python/pkg/new.py": "NEW = 1\n"}
BOTH = {MODULE: BACKPORTED, "pkg/new.py": "NEW = 1\n"}


def pull_request(backport):
    """Two commits, beside which the default branch has moved on."""
    backport.git("checkout", "-q", "--detach")
    backport.commit({SOURCE: FIXED})
    backport.git("update-ref", "refs/pull/7/head", backport.commit(NEW, "Add a module"))
    backport.git("checkout", "-q", "main")
    backport.commit({"python/pkg/unrelated.py": "A = 1\n"})


@pytest.mark.parametrize(("is_url", "digits"), [(False, 7), (True, 7), (True, 40)])
def test_a_commit_is_merged_into_the_release(backport, is_url, digits):
    commit = backport.commit({SOURCE: FIXED})
    backport.commit(NEW)
    backport.run(commit[:digits], place=backport.repository.as_uri() if is_url else "repo/python")
    assert backport.patched() == {MODULE: BACKPORTED}
    assert backport.patch().why == "Wait longer"
    assert backport.patch().upstream.endswith(f"@{commit}")
    assert str(backport.folder) not in backport.spec.read_text()


@pytest.mark.parametrize("is_url", [False, True])
def test_a_range_leaves_out_its_start(backport, is_url):
    backport.commit({"python/pkg/earlier.py": "A = 1\n"})
    backport.commit({SOURCE: FIXED})
    backport.commit(NEW, "Add a module")
    backport.run("main~2..main", place=backport.repository.as_uri() if is_url else "repo")
    assert backport.patched() == BOTH
    assert backport.patch().why == "Wait longer; Add a module"


@pytest.mark.parametrize(
    ("ref", "is_url", "is_merged"), [("pull/7/head", False, True), ("refs/pull/7/head", True, False)]
)
def test_a_pull_request_is_its_own_commits(backport, ref, is_url, is_merged):
    pull_request(backport)
    if is_merged:
        backport.git("merge", "-q", "--no-edit", "pull/7/head")
        backport.commit({"python/pkg/later.py": "A = 1\n"})
        backport.git("checkout", "-q", "--detach", backport.root)
    assert "2 commits" in backport.run(ref, place=backport.repository.as_uri() if is_url else "repo")
    assert backport.patched() == BOTH


def test_a_pull_request_without_a_merge_commit_needs_a_range(backport):
    backport.git("update-ref", "refs/pull/7/head", backport.commit({SOURCE: FIXED}))
    backport.commit(NEW)
    assert "as a range" in backport.refusal("pull/7/head")


def test_a_merge_commit_is_what_it_brings(backport):
    pull_request(backport)
    backport.git("merge", "-q", "--no-edit", "pull/7/head")
    backport.run()
    assert backport.patched() == BOTH
    assert backport.patch().why == "Wait longer; Add a module"


def test_a_root_commit_adds_its_files(backport):
    backport.git("checkout", "-q", "--orphan", "other")
    backport.commit({SOURCE: RELEASED, **NEW})
    backport.run("other")
    assert backport.patched() == {"pkg/new.py": "NEW = 1\n"}


def test_the_start_of_a_shallow_clone_is_no_root(backport):
    backport.commit({SOURCE: FIXED})
    git(backport.folder, "clone", "-q", "--depth=1", backport.repository.as_uri(), "shallow")
    assert "--deepen" in backport.refusal(place="shallow")


def test_reverse_undoes_a_commit(backport):
    backport.commit({SOURCE: FIXED, **NEW})
    assert "already" in backport.refusal("main", "--reverse", code=0)
    backport.install(BOTH)
    backport.run("main", "--reverse")
    assert backport.patched() == {MODULE: RELEASED, "pkg/new.py": None}
    assert backport.patch().why == 'Revert "Wait longer"'


@pytest.mark.parametrize(
    ("ref", "place", "words"),
    [
        ("nothing", "repo", "is not one commit"),
        ("--all", "repo", "is not one commit"),
        ("", "repo", "names no commit"),
        ("main..main", "repo", "has no commits"),
        ("pull/8/head", "repo", "git fetch origin refs/pull/8/head"),
        ("main", "site", "is not a git repository"),
        ("main", "absent", "neither a folder nor an address"),
    ],
)
def test_a_bad_name_is_explained(backport, ref, place, words):
    assert words in backport.refusal(ref, place=place)


@pytest.mark.parametrize("subject", ["a: b # ${c} {template: d} '\"", "null", "- [x", "*a \x1b[31m\u2028steps: []"])
def test_a_subject_stays_text(backport, subject):
    backport.commit({SOURCE: FIXED}, subject)
    backport.run()
    assert backport.patch().why == subject.replace("\x1b", "").replace("\u2028", " ")


@pytest.mark.parametrize(
    "address", ["https://me:hunter2@example.org/team/pkg.git?token=hunter2", "git@example.org:team/pkg.git"]
)
def test_upstream_is_a_link_without_credentials(backport, address):
    commit = backport.commit({SOURCE: FIXED})
    backport.git("remote", "add", "origin", address)
    backport.run()
    assert backport.patch().upstream == f"https://example.org/team/pkg/commit/{commit}"


def test_a_failed_fetch_shows_no_credentials(backport):
    said = backport.refusal(place=f"file://me:hunter2@localhost{backport.folder}/absent", code=3)
    assert "can't fetch" in said and "hunter2" not in said
