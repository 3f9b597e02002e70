"""A git commit, read from the object store. No checkout is made or changed, and no hook or filter runs."""

import contextlib
import os
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Sequence

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.fs.listed import ListedTree
from imagepatch.fs.tree import Tree
from imagepatch.planning.view import View

_SOURCE_FOLDERS = ("/src", "/python", "/lib")


def _command(repository: str, *arguments: str) -> list[str]:
    return [
        "git",
        "--no-optional-locks",
        "-c",
        "protocol.ext.allow=never",
        "-c",
        "core.fsmonitor=",
        "-C",
        repository,
        *arguments,
    ]


def _variables() -> dict[str, str]:
    """In a git hook, these would point at the repository that is being committed to."""
    others = {
        k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX")
    }
    return {**others, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def git(repository: str, *arguments: str) -> bytes:
    try:
        done = subprocess.run(_command(repository, *arguments), capture_output=True, env=_variables())
    except FileNotFoundError:
        raise MachineError("there is no `git` command on PATH", "install git") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        if arguments[0] == "fetch" and "remote ref" not in said and "not our ref" not in said:
            raise MachineError(
                f"git can't fetch {arguments[-2]}: {said}", "check the address, the network and your credentials"
            )
        raise UsageError(
            f"git {arguments[0]} {arguments[-1]}: {said}",
            "check the repository and the ref; a remote commit needs its full hash",
        )
    return done.stdout


def import_roots(tree: Tree, checkout: str = "/") -> list[str]:
    """A checkout's top, and the folders in which projects usually keep their packages."""
    folders = (checkout.rstrip("/") + name for name in _SOURCE_FOLDERS)
    return [
        checkout,
        *(folder for folder in folders if tree.is_dir(folder) and not tree.exists(f"{folder}/__init__.py")),
    ]


@contextlib.contextmanager
def open_commit(repository: str, ref: str) -> Iterator[ListedTree]:
    listing = git(repository, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", ref)
    rows = (row.partition(b"\t") for row in listing.split(b"\0") if row)
    blobs = {f"/{os.fsdecode(name)}": fields.split() for fields, _, name in rows if b" blob " in fields}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        _command(repository, "cat-file", "--batch"), stdin=pipe, stdout=pipe, env=_variables()
    ) as reader:

        def content(path: str, limit: int) -> bytes:
            assert reader.stdin and reader.stdout
            reader.stdin.write(blobs[path][2] + b"\n")
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            if len(header) != 3:
                raise MachineError(f"git can't read {path[1:]} at {ref}", "fetch the repository's missing objects")
            return reader.stdout.read(int(header[2]) + 1)[:-1]

        yield ListedTree(
            {path: int(fields[0], 8) | 0o644 * stat.S_ISLNK(int(fields[0], 8)) for path, fields in blobs.items()},
            content,
        )


@contextlib.contextmanager
def open_git(given: str, paths: Sequence[str] = ()) -> Iterator[View]:
    """`given` is REPO@REF: a folder or an address, and without a ref, its HEAD."""
    repository, _, ref = given.rpartition("@")
    if not repository or os.path.isdir(given) or ":" in ref or ("://" in repository and repository.count("/") == 2):
        repository, ref = given, "HEAD"  # the @ belongs to the address
    name = f"{os.path.basename(repository.rstrip('/')).removesuffix('.git')}@{ref[:12] if len(ref) == 40 else ref}"
    with contextlib.ExitStack() as stack:
        if not os.path.isdir(repository):
            if ":" not in repository:
                raise UsageError(f"--git {given}: {repository} is neither a folder nor an address")
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="imagepatch-"))
            git(scratch, "init", "--quiet", "--bare", "--template=")
            git(scratch, "fetch", "--quiet", "--depth=1", "--no-tags", "--end-of-options", repository, ref)
            repository, ref = scratch, "FETCH_HEAD"
        tree = stack.enter_context(open_commit(repository, ref))
        yield View(tree, name=name, paths=[f"/{path}" for path in paths] or import_roots(tree), pristine=True)
