"""How Apptainer starts an image: it sources each script in /.singularity.d/env, and `run` then calls the runscript."""

import posixpath
import re
import shlex

from imagepatch.code.shell import Variables
from imagepatch.core.trees.tree import Tree
from imagepatch.node.layout import APPTAINER_HOOK
from imagepatch.spec.image_config import ImageConfig

_SCRIPTS = "/.singularity.d/env"
_RUNSCRIPT = "/.singularity.d/runscript"
_DEFAULT_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_FROM_OCI_CONFIG = ("10-docker2singularity.sh", "10-docker.sh")
# These serve Apptainer's flags. For --nv, /.singularity.d/libs ends every loader path, even one given with --env.
_FOR_FLAGS = ("95-apps.sh", "99-base.sh", "99-runtimevars.sh")
_FROM_HOST = ("HOME", "PWD")


def is_built_by_apptainer(tree: Tree) -> bool:
    return bool(_scripts(tree))


def _scripts(tree: Tree) -> list[str]:
    """Without our own hook, which any patched image has, and which sets only what a node decides."""
    return [path for path in tree.glob(f"{_SCRIPTS}/*.sh") if path != APPTAINER_HOOK]


def apptainer_config(tree: Tree) -> tuple[ImageConfig, list[str]]:
    """As under --cleanenv, without what Apptainer adds for its own use. It comes with notes for the user."""
    if not is_built_by_apptainer(tree):
        return ImageConfig(), []
    variables, notes = _variables(tree)
    return _start(tree)._replace(variables=variables), notes


def _variables(tree: Tree) -> tuple[dict[str, str], list[str]]:
    shell = Variables()
    shell.values.update({name: f"${name}" for name in _FROM_HOST})
    notes = []
    for path in _scripts(tree):
        name = posixpath.basename(path)
        if name == "90-environment.sh" and "PATH" not in shell.values:
            _complete_path(shell)
        if name not in _FOR_FLAGS and (lines := shell.read(tree.text(path))):
            notes.append(_unfollowed_note(path, lines))
        if name in _FROM_OCI_CONFIG:
            _complete_path(shell)
    if "PATH" not in shell.values:
        _complete_path(shell)
    shell.export("PATH", shell.values["PATH"])
    # A container runs as whoever starts it, in their home. The image's USER, and its ~/.local, play no part.
    shell.export("HOME", shell.values.get("HOME", "$HOME"))
    return shell.exported(), notes


def _complete_path(shell: Variables) -> None:
    own = shell.values.get("PATH", "")
    folders = own.split(":") if own else []
    missing = [folder for folder in _DEFAULT_PATH if folder not in folders]
    shell.export("PATH", ":".join(folders + missing))


def _unfollowed_note(path: str, lines: list[int]) -> str:
    return (
        f"{path}:{lines[0]} is more than an assignment, and was not run, so the image's variables may differ; "
        "if it chooses another Python, name that with --python"
    )


def _start(tree: Tree) -> ImageConfig:
    """The SIF's oci-config.json has these too, but it is out of date once a definition file has a %runscript."""
    if not tree.is_file(_RUNSCRIPT):
        return ImageConfig()
    shell = Variables()
    shell.read(tree.text(_RUNSCRIPT))
    try:
        return ImageConfig(entrypoint=_words(shell.values["OCI_ENTRYPOINT"]), command=_words(shell.values["OCI_CMD"]))
    except (KeyError, ValueError):
        return ImageConfig(entrypoint=(_RUNSCRIPT,))


def _words(quoted: str) -> tuple[str, ...]:
    # Between double quotes, a shell takes the backslash off a dollar or a backtick, and shlex doesn't.
    plain = re.sub(r"\\([$`])|(\\.)", r"\1\2", quoted)
    return tuple(shlex.split(plain))
