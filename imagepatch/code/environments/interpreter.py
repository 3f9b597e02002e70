"""Works out an interpreter's sys.path from the files around it, without starting it."""

import posixpath
import re
from collections.abc import Mapping

from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.sites import read_sites, site_folders, user_site_folders
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import Tree
from imagepatch.node.packages import USUAL_PREFIXES

STANDARD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def which(tree: Tree, name: str, variables: Mapping[str, str]) -> str | None:
    """The program of this name on PATH, or else in the standard folders."""
    search_path = f"{variables.get('PATH', '')}:{STANDARD_PATH}"
    for folder in search_path.split(":"):
        path = posixpath.join(folder, name)
        if folder.startswith("/") and tree.is_file(path):
            return path
    return None


def with_absolute_path(variables: Mapping[str, str], workdir: str) -> Mapping[str, str]:
    """A relative or empty entry of PYTHONPATH starts at the working directory."""
    if not variables.get("PYTHONPATH") or not workdir:
        return variables
    entries = [posixpath.normpath(posixpath.join(workdir, entry)) for entry in variables["PYTHONPATH"].split(":")]
    return {**variables, "PYTHONPATH": ":".join(entries)}


def default_environment(tree: Tree, variables: Mapping[str, str]) -> Environment:
    """That of the `python3` on PATH. An unpacked image has no PATH, so its usual prefixes are tried too."""
    python = which(tree, "python3", variables) or which(tree, "python", variables)
    if python:
        return environment_of(tree, python, variables)
    for prefix in USUAL_PREFIXES:
        if tree.glob(f"{prefix}/lib/python3*/*-packages"):
            return _environment(tree, f"{prefix}/bin/python3", variables)
    raise UsageError(
        f"there is no python3 on PATH in {tree.shown('/')}", "name one with --python, or an import root with --path"
    )


def environment_of(tree: Tree, python: str, variables: Mapping[str, str]) -> Environment:
    """`python` is an interpreter, or the folder of a virtual environment."""
    if tree.is_dir(python):
        name = "python3" if tree.exists(f"{python}/bin/python3") else "python"
        python = posixpath.join(python, "bin", name)
    if _venv_of(tree, python):  # its files tell enough, even if its link to the interpreter is broken
        return _environment(tree, python, variables)
    if not tree.is_file(python):
        raise UsageError(
            f"there is no Python at {tree.shown(python)}", "give --python an interpreter or a virtual environment"
        )
    is_script = tree.read(python, 2) == b"#!"
    if is_script and isinstance(tree, Folder) and tree.live:
        python = _behind_shim(python)
    return _environment(tree, python, variables)


def _behind_shim(script: str) -> str:
    """pyenv and its like choose an interpreter at run time. With -I -S, it loads no installed code."""
    import subprocess

    command = [script, "-I", "-S", "-c", "import sys; print(sys.executable)"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        raise UsageError(
            f"{script} is a script that starts no Python", "name the real interpreter with --python"
        ) from None
    return done.stdout.strip()


def _venv_of(tree: Tree, python: str) -> str | None:
    beside = posixpath.dirname(python)
    above = posixpath.dirname(beside)
    for folder in (above, beside):
        if tree.is_file(posixpath.join(folder, "pyvenv.cfg")):
            return folder
    return None


def _venv_settings(tree: Tree, venv: str) -> dict[str, str]:
    """The `key = value` lines of pyvenv.cfg."""
    return dict(re.findall(r"^([\w-]+)\s*=\s*(.*?)\s*$", tree.text(f"{venv}/pyvenv.cfg"), re.MULTILINE))


def _environment(tree: Tree, python: str, variables: Mapping[str, str]) -> Environment:
    venv = _venv_of(tree, python)
    settings = _venv_settings(tree, venv) if venv else {}
    executable = tree.real(python)
    base_prefix = posixpath.dirname(posixpath.dirname(executable))
    if venv and base_prefix == tree.real(venv):  # made with --copies
        base_prefix = posixpath.dirname(settings.get("home", ""))
    prefix = venv or base_prefix
    library_name = _library_name(tree, executable, prefix, settings)
    if not library_name:
        raise UsageError(
            f"found no lib/python3.* folder for {tree.shown(python)}",
            "name the real interpreter with --python, or an import root with --path",
        )

    venv_sites = site_folders(tree, venv, library_name) if venv else []
    user_sites = []
    system_sites = []
    if not venv or settings.get("include-system-site-packages", "").lower() == "true":
        user_sites = user_site_folders(variables, library_name)
        system_sites = site_folders(tree, base_prefix, library_name)
    sites = read_sites(tree, venv_sites + user_sites + system_sites, version_in(library_name))
    homes = venv_sites or system_sites or user_sites or [f"{prefix}/lib/{library_name}/site-packages"]

    python_path = [entry for entry in variables.get("PYTHONPATH", "").split(":") if entry.startswith("/")]
    standard_library = _standard_library(tree, base_prefix, library_name)
    wanted = python_path + standard_library + sites.roots
    roots = [tree.real(root) for root in wanted if tree.is_dir(root)]
    # Another user's home is closed to us as a rule, and is not where an image keeps its packages.
    locked = [root for root in wanted if tree.is_locked(root) and root not in user_sites]
    return Environment(
        name=tree.shown(python),
        roots=tuple(dict.fromkeys(roots)),
        home=tree.real(homes[0]),
        mapped=sites.finders.mapped,
        ahead_of_roots=frozenset(sites.finders.ahead_of_roots),
        closed=frozenset(sites.finders.closed),
        version=version_in(library_name),
        is_free_threaded=library_name.endswith("t"),
        interpreter=python,
        executable=executable if tree.is_file(executable) else "",
        venv=venv or "",
        standard_library=tuple(tree.real(folder) for folder in standard_library),
        locked=(*locked, *sites.locked),
    )


def _library_name(tree: Tree, executable: str, prefix: str, settings: Mapping[str, str]) -> str | None:
    """Such as `python3.11`: of the version that the venv or the executable's name states, or else the newest."""
    folders = tree.glob(f"{prefix}/lib*/python3*") + tree.glob(f"{prefix}/local/lib/python3*")
    present = [posixpath.basename(folder) for folder in folders]
    venv_version = settings.get("version") or settings.get("version_info", "")
    stated = re.search(r"3\.\d+t?", f"{venv_version} {posixpath.basename(executable)}")
    if not stated:
        return max(present, key=_numbers_in, default=None)
    name = f"python{stated.group()}"
    free_threaded = f"{name}t"
    if name not in present and free_threaded in present:
        return free_threaded
    return name


def _numbers_in(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]


def version_in(name: str) -> tuple[int, int] | None:
    """Of a name such as `python3.11`."""
    found = re.search(r"3\.(?P<minor>\d+)", name)
    return (3, int(found["minor"])) if found else None


def _standard_library(tree: Tree, base_prefix: str, library_name: str) -> list[str]:
    folders = [f"{base_prefix}/lib/{library_name}", f"{base_prefix}/lib64/{library_name}"]
    return [folder for folder in folders if tree.is_file(f"{folder}/os.py")]
