"""Where a line of a spec is in the repository that GitHub shows.

The runner passes a relative `file` on as it is, whatever the step's working directory, and shortens an absolute one
only by the workspace (actions/runner, IssueCommandExtension). Code scanning starts at the repository's root, and
follows no links ("SARIF support for code scanning", "Specifying the location for source files").
"""

import contextlib
import glob
import os
import re
from collections.abc import Sequence

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Origin
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import folders_above, is_inside
from imagepatch.spec.find import DEFAULT_SPEC, find_specs
from imagepatch.spec.packs import pack_name

_INSTALLED = {"site-packages", "dist-packages"}


class Repository:
    """`specs` are as the user named them."""

    def __init__(self, specs: Sequence[str]) -> None:
        self.spec_files = _spec_files(specs)
        self.root = _root(self.spec_files)

    def place(self, origin: Origin | None) -> Origin | None:
        """With its path from the root. None if the repository doesn't hold that file."""
        if origin is None or not os.path.isfile(origin.file):
            return None
        real = os.path.realpath(origin.file)
        if not is_inside(real, self.root):
            return None
        relative = os.path.relpath(real, self.root)
        if _is_installed(relative) or _is_in_another_checkout(real, self.root):
            return None
        return Origin(relative, max(origin.line, 1))

    def nearest_place(self, origin: Origin | None) -> Origin | None:
        """A pack's patch or a leftover has no line here, so the top of the spec that was named stands in."""
        for candidate in (origin, *(Origin(file, 1) for file in self.spec_files)):
            if place := self.place(candidate):
                return place
        return None

    def workflow(self) -> Origin | None:
        """The top of the workflow that is running. The variable holds OWNER/NAME/PATH@REF."""
        named = re.search(r"/(\.github/workflows/.+?)@", os.environ.get("GITHUB_WORKFLOW_REF", ""))
        return self.place(Origin(os.path.join(self.root, named[1]), 1)) if named else None


def _checkouts_above(folder: str) -> list[str]:
    """The top of each git checkout that holds the folder, the nearest first."""
    return [top for top in (folder, *folders_above(folder)) if os.path.exists(os.path.join(top, ".git"))]


def _spec_files(specs: Sequence[str]) -> list[str]:
    files = []
    for spec in specs or [DEFAULT_SPEC]:
        with contextlib.suppress(ImagepatchError, OSError):  # this may be the very error that is being reported
            files += find_specs(spec)
    return files


def _root(spec_files: Sequence[str]) -> str:
    # A link to a spec may lie in the repository and lead out of it, or the other way round.
    own = [file for file in spec_files if not pack_name(file)]
    folders = [os.path.realpath(os.path.dirname(file)) for file in own]
    folders += [os.path.dirname(os.path.realpath(file)) for file in own]
    checkouts = [
        top for folder in (*folders, os.getcwd()) for top in _checkouts_above(folder) if not _is_submodule(top)
    ]
    workspace = os.environ.get("GITHUB_WORKSPACE")
    if workspace:
        return _root_in_workflow(checkouts, os.path.realpath(workspace))
    return checkouts[0] if checkouts else os.getcwd()


def _root_in_workflow(checkouts: Sequence[str], workspace: str) -> str:
    """A workflow may check out several repositories, each in any folder of the workspace."""
    beside = sorted(glob.glob(os.path.join(glob.escape(workspace), "*", ".git")))
    for top in (*checkouts, workspace, *map(os.path.dirname, beside)):
        if _is_the_workflows_own(top):
            return top
    # A fork's checkout has another address, and one that was made without git has none.
    if os.path.exists(os.path.join(workspace, ".git")):
        return workspace
    return next((top for top in checkouts if is_inside(top, workspace)), workspace)


def _is_the_workflows_own(top: str) -> bool:
    """The config is read as text, since a job's container may lack git, or git may distrust the checkout's owner."""
    name = os.environ.get("GITHUB_REPOSITORY")
    if not name:
        return False
    address = rf"^\s*url\s*=.*[/:]{re.escape(name)}(\.git)?/?\s*$"
    return bool(re.search(address, Folder().text(os.path.join(top, ".git", "config")), re.MULTILINE | re.IGNORECASE))


def _is_submodule(top: str) -> bool:
    """See gitrepository-layout(5): its `.git` is a file that names a folder under the outer one's `modules`."""
    return bool(re.match(r"gitdir: .*\.git/(worktrees/[^/]+/)?modules/", Folder().text(os.path.join(top, ".git"))))


def _is_in_another_checkout(path: str, root: str) -> bool:
    return any(top != root and is_inside(top, root) for top in _checkouts_above(os.path.dirname(path)))


def _is_installed(path: str) -> bool:
    """A venv may lie in the checkout, with our packs in it."""
    return not _INSTALLED.isdisjoint(path.split("/"))
