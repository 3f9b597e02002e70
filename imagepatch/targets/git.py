"""A git commit, read from the object store. No checkout is made or changed, and no hook or filter runs."""

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from subprocess import PIPE

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.core.trees.listed import ListedTree
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View

SOURCE_FOLDERS = ("src", "python", "lib")
_RUN_NOTHING = ("--no-optional-locks", "-c", "protocol.ext.allow=never", "-c", "core.fsmonitor=")
# In a git hook, these would point at the repository that is being committed to.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX")
_FULL_HASH, _SHORT_HASH = 40, 12


def _command(repository: str, *arguments: str) -> list[str]:
    return ["git", *_RUN_NOTHING, "-C", repository, *arguments]


def _variables() -> dict[str, str]:
    others = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    return {**others, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def git(repository: str, *arguments: str) -> bytes:
    """What the command prints."""
    try:
        done = subprocess.run(_command(repository, *arguments), capture_output=True, env=_variables())
    except FileNotFoundError:
        raise MachineError("there is no `git` command on PATH", "install git") from None
    if not done.returncode:
        return done.stdout
    said = without_credentials(done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))
    is_wrong_ref = "remote ref" in said or "not our ref" in said
    if arguments[0] == "fetch" and not is_wrong_ref:
        hint = "check the address, the network and your credentials"
        address = arguments[arguments.index("--end-of-options") + 1]
        raise MachineError(f"git can't fetch {without_credentials(address)}: {said}", hint)
    hint = "check the repository and the ref; a remote commit needs its full hash"
    raise UsageError(f"git {arguments[0]} {arguments[-1]}: {said}", hint)


def without_credentials(text: str) -> str:
    """Each URL in it loses its user, its password and its query, any of which may be a token."""
    return re.sub(r"(://)(?:[^/\s]*@)?([^\s?']*)(?:\?[^\s']*)?", r"\1\2", text)


def import_roots(tree: Tree, checkout: str = "/") -> list[str]:
    """A checkout's top, and the folders in which projects usually keep their packages."""
    roots = [checkout]
    for name in SOURCE_FOLDERS:
        folder = f"{checkout.rstrip('/')}/{name}"
        if tree.is_dir(folder) and not tree.exists(f"{folder}/__init__.py"):
            roots.append(folder)
    return roots


@contextlib.contextmanager
def open_commit(repository: str, ref: str) -> Iterator[ListedTree]:
    modes, hashes = {}, {}
    listing = git(repository, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", ref)
    for row in filter(None, listing.split(b"\0")):
        details, _, name = row.partition(b"\t")
        mode, kind, digest = details.split()
        if kind == b"blob":
            path = f"/{os.fsdecode(name)}"
            modes[path], hashes[path] = int(mode, 8), digest
    command = _command(repository, "cat-file", "--batch")
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=_variables()) as reader:

        def content(path: str, _limit: int) -> bytes:
            assert reader.stdin and reader.stdout
            reader.stdin.write(hashes[path] + b"\n")
            reader.stdin.flush()
            size = reader.stdout.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise MachineError(f"git can't read {path[1:]} at {ref}", "fetch the repository's missing objects")
            return reader.stdout.read(int(size) + 1).removesuffix(b"\n")

        yield ListedTree(modes, content)


def split_ref(given: str) -> tuple[str, str]:
    """The ref may be missing. An address can hold an @ of its own, as in git@host:path and https://user@host/path."""
    repository, _, ref = given.rpartition("@")
    is_user_of_url = "://" in repository and repository.count("/") == 2
    if not repository or os.path.isdir(given) or ":" in ref or is_user_of_url:
        return given, ""
    return repository, ref


@contextlib.contextmanager
def open_git(reference: Reference) -> Iterator[View]:
    """Its name is REPO@REF: a folder or an address, and without a ref, its HEAD."""
    repository, ref = split_ref(reference.name)
    ref = ref or "HEAD"
    project = os.path.basename(repository.rstrip("/")).removesuffix(".git")
    name = f"{project}@{ref[:_SHORT_HASH] if len(ref) == _FULL_HASH else ref}"
    with contextlib.ExitStack() as stack:
        if not os.path.isdir(repository):
            if ":" not in repository:
                raise UsageError(f"--git {reference.name}: {repository} is neither a folder nor an address")
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="imagepatch-"))
            git(scratch, "init", "--quiet", "--bare", "--template=")
            git(scratch, "fetch", "--quiet", "--depth=1", "--no-tags", "--end-of-options", repository, ref)
            repository, ref = scratch, "FETCH_HEAD"
        tree = stack.enter_context(open_commit(repository, ref))
        paths = [f"/{path}" for path in reference.paths] or import_roots(tree)
        yield View(tree=tree, name=name, paths=tuple(map(tree.real, paths)), pristine=True)
