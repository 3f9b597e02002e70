"""From REPO@COMMIT, a range or a pull request, to the two commits between which the change lies."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core.errors import ImagepatchError, UsageError
from imagepatch.targets.git import git, split_ref, without_credentials

_PULL_REQUEST = re.compile(r"(?:refs/)?((?:pull|merge-requests)/\d+)/head")
_RANGE = re.compile(r"\.\.\.?")
_PLAIN_REF = re.compile(r"\w[\w./+-]*")
_DEFAULT_BRANCHES = ("refs/remotes/upstream/HEAD", "refs/remotes/origin/HEAD")


class Repository:
    """`folder` is git's own. `address` is where it is fetched from, if the user has named no folder."""

    def __init__(self, folder: str, name: str, address: str = "") -> None:
        self.folder, self.name, self.address = folder, name, address
        self._has_history = not address

    def run(self, *arguments: str) -> str:
        return os.fsdecode(git(self.folder, *arguments)).rstrip("\n")

    def find(self, ref: str) -> str:
        """The commit's full hash, or nothing."""
        with contextlib.suppress(UsageError):
            return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return ""

    def commit(self, ref: str) -> str:
        if found := self.find(ref):
            return found
        if not self.address and _PULL_REQUEST.fullmatch(ref):
            name = f"refs/{ref.removeprefix('refs/')}"
            raise UsageError(
                f"{self.name} has no {ref}", f"run `git fetch origin {name}:{name}` there, or name its URL"
            )
        hint = (
            "a commit that is on no branch needs its full hash"
            if self.address
            else "fetch it first, or give more of its hash"
        )
        raise UsageError(f"{ref} is not one commit of {self.name}", f"check the name; {hint}")

    def fetch(self, *refspecs: str, depth: str = "") -> None:
        options = ["--quiet", "--no-tags", *([depth] if depth else [])]
        self.run("fetch", *options, "--end-of-options", self.address, *refspecs)

    def fetch_history(self) -> None:
        """One commit needs only its parent, and a large project's history takes minutes."""
        if not self._has_history:
            is_shallow = self.run("rev-parse", "--is-shallow-repository") == "true"
            refspecs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
            self.fetch(*refspecs, depth="--unshallow" if is_shallow else "")
            self._has_history = True


class Commits(NamedTuple):
    """`base` is the empty tree if `head` has no parent."""

    repository: Repository
    base: str
    head: str
    pull_request: str = ""  # such as pull/12
    is_range: bool = False


@contextlib.contextmanager
def open_commits(given: str) -> Iterator[Commits]:
    place, ref = split_ref(given)
    if not ref:
        raise UsageError(
            f"{without_credentials(given)} names no commit", "write REPO@COMMIT, REPO@A..B or REPO@pull/N/head"
        )
    name = os.path.basename(without_credentials(place).rstrip("/")).removesuffix(".git")
    if os.path.isdir(place):
        yield _resolve(_local(place), ref)
    elif ":" in place:
        with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
            git(scratch, "init", "--quiet", "--bare", "--template=")
            yield _resolve(Repository(scratch, name, address=place), ref)
    else:
        raise UsageError(f"{place} is neither a folder nor an address", "name a git repository ahead of the @")


def _local(folder: str) -> Repository:
    try:
        own = os.fsdecode(git(folder, "rev-parse", "--absolute-git-dir")).rstrip("\n")
    except UsageError as error:
        raise UsageError(f"{folder} is not a git repository ({error.message})", "name a clone, or its URL") from None
    return Repository(own, os.path.basename(own.partition("/.git/")[0].removesuffix("/.git")).removesuffix(".git"))


def _resolve(repository: Repository, ref: str) -> Commits:
    if pull_request := _PULL_REQUEST.fullmatch(ref):
        return _pull_request(repository, pull_request[1])
    if _RANGE.search(ref):
        start, head = (_fetched(repository, end or "HEAD", needs_history=True) for end in _RANGE.split(ref, 1))
        base = _merge_base(repository, start, head)
        if base == head:
            raise UsageError(f"the range {ref} has no commits", "write it as OLDER..NEWER; it leaves OLDER out")
        return Commits(repository, base, head, is_range=True)
    head = _fetched(repository, ref, needs_history=False)
    return Commits(repository, _first_parent(repository, head), head)


def _fetched(repository: Repository, ref: str, *, needs_history: bool) -> str:
    """A server gives out refs and full hashes. A short hash, or `main~2`, can only be looked up in the history."""
    if not repository.address:
        return repository.commit(ref)
    name, steps = re.split(r"(?=[~^]|$)", ref, maxsplit=1)
    if needs_history or steps:
        repository.fetch_history()
    if _PLAIN_REF.fullmatch(name):
        with contextlib.suppress(ImagepatchError):
            repository.fetch(name, depth="" if needs_history or steps else "--depth=2")
            return repository.commit(f"FETCH_HEAD{steps}")
    repository.fetch_history()
    return repository.commit(ref)


def _first_parent(repository: Repository, commit: str) -> str:
    """Read from the commit itself, since the oldest commit of a shallow clone would pass for a root."""
    header = repository.run("cat-file", "commit", commit).partition("\n\n")[0]
    parent = re.search(r"^parent (\w+)$", header, re.MULTILINE)
    if not parent:
        return repository.run("hash-object", "-t", "tree", os.devnull)
    if not repository.find(parent[1]):
        raise UsageError(f"{repository.name} lacks the parent of {commit[:12]}", "run `git fetch --deepen=1` there")
    return parent[1]


def _merge_base(repository: Repository, one: str, other: str) -> str:
    try:
        return repository.run("merge-base", one, other)
    except UsageError:
        message = f"{one[:12]} and {other[:12]} have no common history in {repository.name}"
        raise UsageError(message, "in a shallow clone, run `git fetch --unshallow`") from None


def _pull_request(repository: Repository, name: str) -> Commits:
    ref = f"refs/{name}/head"
    if repository.address:
        repository.fetch(f"HEAD:{_DEFAULT_BRANCHES[0]}", f"{ref}:{ref}")
    head, branch = repository.commit(ref), _default_branch(repository)
    if _merge_base(repository, branch, head) == head:
        branch = _before_merging(repository, head, branch)
    return Commits(repository, _merge_base(repository, branch, head), head, pull_request=name)


def _default_branch(repository: Repository) -> str:
    """What a work tree has checked out is often a release, or the pull request itself."""
    is_bare = repository.run("rev-parse", "--is-bare-repository") == "true"
    names = [*_DEFAULT_BRANCHES, *(["HEAD"] if is_bare else []), "refs/heads/main", "refs/heads/master"]
    return next(filter(None, map(repository.find, names)), "") or repository.commit("HEAD")


def _before_merging(repository: Repository, head: str, branch: str) -> str:
    """The branch's last commit without `head`."""
    descendants = set(repository.run("rev-list", "--ancestry-path", f"{head}..{branch}").split())
    own = repository.run("rev-list", "--first-parent", f"{head}..{branch}").split()
    merges = [commit for commit in own if commit in descendants]
    before = _first_parent(repository, merges[-1]) if merges else head
    if before == head:
        message = "the pull request's commits are on the default branch, with no merge commit to show where they start"
        raise UsageError(message, f"name them as a range, such as {head[:12]}~2..{head[:12]}")
    return before
