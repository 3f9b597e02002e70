"""Files that a launcher reads as the container starts, and that end the job if the image is another one."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.resources import shipped
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.delivery.mounts.content import Content
from imagepatch.delivery.mounts.witnesses import Witness
from imagepatch.node.layout import LOGIN_HOOK

# These two sort just ahead of the node's hooks, whose decisions start from the spec's variables.
_LOGIN_GUARD = "/etc/profile.d/zy-imagepatch-mounts.sh"
_APPTAINER_GUARD = "/.singularity.d/env/99-zy-imagepatch-mounts.sh"
_PYTHON_GUARD = "00-imagepatch-mounts.pth"
_PROFILE = "/etc/profile"
# In an image that has no folder of scripts, ours makes one, and Apptainer then sets the values of --env only after
# 99-base.sh (its action_script.sh).
_APPTAINERS_VARIABLES = "[ -f /.singularity.d/env/99-base.sh ] || . /.inject-apptainer-env.sh\n"
_MESSAGE = (
    "imagepatch: the mounts were made for another image, in which %s is different. "
    "Run `imagepatch mounts` on this image, or set IMAGEPATCH_ANY_IMAGE=1 in the container to go on."
)


class Guards(NamedTuple):
    targets: Mapping[str, list[str]]  # by launcher
    content: Content


def make_guards(
    tree: Tree, witnesses: Sequence[Witness], variables: Mapping[str, str], site_folders: Sequence[str]
) -> Guards:
    """`tree` is the image with its mounts."""
    check = _shell_check(witnesses)
    by_launcher: dict[str, Content] = {"pyxis": {}, "apptainer": {}, "docker": {}}
    if witnesses or variables:
        by_launcher["pyxis"] = {_LOGIN_GUARD: _login_script(check, variables), **_amended_profile(tree)}
        by_launcher["apptainer"] = {_APPTAINER_GUARD: _script(_APPTAINERS_VARIABLES + check)}
    if witnesses:
        # Docker runs nothing of ours unless we replace the entrypoint, but Python reads each .pth file.
        pth = _script(_python_check(witnesses))
        by_launcher["docker"] = {posixpath.join(folder, _PYTHON_GUARD): pth for folder in site_folders}
    return Guards(
        targets={launcher: [tree.real(path) for path in files] for launcher, files in by_launcher.items()},
        content={tree.real(path): file for files in by_launcher.values() for path, file in files.items()},
    )


def _script(text: str) -> File:
    return File(text.encode("utf-8", "surrogateescape"))


def _template(name: str) -> str:
    return Path(shipped("templates"), "mounts", name).read_text(encoding="utf-8")


def _shell_check(witnesses: Sequence[Witness]) -> str:
    if not witnesses:
        return ""
    expected = "\n".join(f"{size} {mtime} {path};" for path, size, mtime in witnesses)
    call = shlex.join(["_imagepatch_guard", _MESSAGE, expected, *(witness.path for witness in witnesses)])
    return f"{_template('guard.sh')}{call} || exit 1\nunset -f _imagepatch_guard\n"


def _python_check(witnesses: Sequence[Witness]) -> str:
    """Python runs a line of a .pth file only if it starts with `import`."""
    code = f"{_template('guard.py')}guard({_MESSAGE!a}, {[tuple(witness) for witness in witnesses]!a})\n"
    return f"import os; exec({code!a}, {{}})\n"


def _login_script(check: str, variables: Mapping[str, str]) -> File:
    """pyxis copies the variables of enroot's login shell over each task's own (`spank_import_container_env`).

    srun's --export would lose to a variable that the user has set, and can't hold a comma.
    """
    lines = [
        "# Written by imagepatch. A later login shell keeps what the job has set since.",
        'if [ -n "${IMAGEPATCH_MOUNTED-}" ]; then return 0; fi',
        check,
        *(f"export {shlex.quote(f'{name}={value}')}" for name, value in variables.items()),
        "export IMAGEPATCH_MOUNTED=1\n",
    ]
    return _script("\n".join(lines))


def _amended_profile(tree: Tree) -> Content:
    """For an image whose login shell would not read /etc/profile.d."""
    if re.search(r"^[^#\n]*/etc/profile\.d", tree.text(_PROFILE), re.MULTILINE):
        return {}
    own = read_file(tree, _PROFILE).data or b""
    lines = [f"\nif [ -r {script} ]; then . {script}; fi" for script in (_LOGIN_GUARD, LOGIN_HOOK)]
    return {_PROFILE: File(own + "".join(lines).encode() + b"\n")}
