"""Works out an interpreter's sys.path from the files around it, without starting it."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from imagepatch.core.errors import UsageError
from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree
from imagepatch.node.packages import USUAL_PREFIXES
from imagepatch.pyenv.editable import finder_mappings
from imagepatch.pyenv.environment import Environment

STANDARD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def which(tree: Tree, name: str, variables: Mapping[str, str]) -> str | None:
    folders = [folder for folder in f"{variables.get('PATH', '')}:{STANDARD_PATH}".split(":") if folder.startswith("/")]
    return next((path for folder in folders if tree.is_file(path := posixpath.join(folder, name))), None)


def default_environment(tree: Tree, variables: Mapping[str, str]) -> Environment:
    """That of the `python3` on PATH. An unpacked image has no PATH, so its usual prefixes are tried too."""
    if python := which(tree, "python3", variables) or which(tree, "python", variables):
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
        python = posixpath.join(python, "bin", "python3" if tree.exists(f"{python}/bin/python3") else "python")
    if not tree.is_file(python) and not _venv_of(tree, python):
        raise UsageError(
            f"there is no Python at {tree.shown(python)}", "give --python an interpreter or a virtual environment"
        )
    if not _venv_of(tree, python) and tree.read(python, 2) == b"#!" and isinstance(tree, Folder) and tree.live:
        python = _behind_shim(python)
    return _environment(tree, python, variables)


def _behind_shim(script: str) -> str:
    """pyenv and its like choose an interpreter at run time. With -I -S, it loads no installed code."""
    import subprocess

    command = [script, "-I", "-S", "-c", "import sys; print(sys.executable)"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        raise UsageError(
            f"{script} is a script that starts no Python", "name the real interpreter with --python"
        ) from None


def _venv_of(tree: Tree, python: str) -> str | None:
    folder = posixpath.dirname(python)
    return next((f for f in (posixpath.dirname(folder), folder) if tree.is_file(posixpath.join(f, "pyvenv.cfg"))), None)


def _environment(tree: Tree, python: str, variables: Mapping[str, str]) -> Environment:
    venv = _venv_of(tree, python)
    settings = (
        dict(re.findall(r"^([\w-]+)\s*=\s*(.*?)\s*$", tree.text(f"{venv}/pyvenv.cfg"), re.MULTILINE)) if venv else {}
    )
    real = tree.real(python)
    prefix = posixpath.dirname(posixpath.dirname(real))
    if venv and prefix == tree.real(venv):  # made with --copies
        prefix = posixpath.dirname(settings.get("home", ""))
    name = _library_name(tree, real, venv or prefix, settings)
    if not name:
        raise UsageError(
            f"found no lib/python3.* folder for {tree.shown(python)}",
            "name the real interpreter with --python, or an import root with --path",
        )
    sites = list(_site_folders(tree, venv, name)) if venv else []
    if not venv or settings.get("include-system-site-packages", "").lower() == "true":
        user_base = variables.get("PYTHONUSERBASE") or f"{variables.get('HOME', '/root')}/.local"
        user = [] if variables.get("PYTHONNOUSERSITE") else [f"{user_base}/lib/{name}/site-packages"]
        system = list(_site_folders(tree, prefix, name))
        home = (sites or system or user)[:1]
        sites += user + system
    else:
        home = sites[:1]
    library = [f"{prefix}/{lib}/{name}" for lib in ("lib", "lib64") if tree.is_file(f"{prefix}/{lib}/{name}/os.py")]
    roots = [entry for entry in variables.get("PYTHONPATH", "").split(":") if entry.startswith("/")] + library
    mapped: dict[str, str] = {}
    for site in sites:
        roots += [site, *_pth_entries(tree, site, mapped)]
    version = re.search(r"3\.(\d+)", name)
    return Environment(
        name=tree.shown(python),
        roots=tuple(dict.fromkeys(tree.real(root) for root in roots if tree.is_dir(root))),
        home=tree.real(home[0] if home else f"{venv or prefix}/lib/{name}/site-packages"),
        mapped=mapped,
        version=(3, int(version[1])) if version else None,
        executable=real if tree.is_file(real) else "",
        standard_library=tuple(tree.real(folder) for folder in library),
    )


def _library_name(tree: Tree, real: str, prefix: str, settings: Mapping[str, str]) -> str | None:
    """Such as `python3.11`."""
    found = [
        posixpath.basename(path)
        for path in tree.glob(f"{prefix}/lib*/python3*") + tree.glob(f"{prefix}/local/lib/python3*")
    ]
    stated = re.search(
        r"3\.\d+t?", f"{settings.get('version') or settings.get('version_info', '')} {posixpath.basename(real)}"
    )
    if stated:
        name = f"python{stated.group()}"
        return f"{name}t" if name not in found and f"{name}t" in found else name
    return max(found, key=lambda name: [int(number) for number in re.findall(r"\d+", name)], default=None)


def _site_folders(tree: Tree, prefix: str, name: str) -> Iterator[str]:
    debian = [f"local/lib/{name}/dist-packages", "lib/python3/dist-packages", f"lib/{name}/dist-packages"]
    plain = [f"lib64/{name}/site-packages", f"lib/{name}/site-packages"]
    is_debian = "dist-packages" in tree.text(f"{prefix}/lib/{name}/site.py")
    red_hat = (
        [f"local/{folder}" for folder in plain] if prefix == "/usr" and tree.is_file("/etc/redhat-release") else []
    )
    folders = debian if is_debian else red_hat + plain + debian
    return (path for folder in folders if tree.is_dir(path := posixpath.join(prefix or "/", folder)))


def _pth_entries(tree: Tree, site: str, mapped: dict[str, str]) -> Iterator[str]:
    for name in sorted(name for name in tree.names(site) if name.endswith(".pth") and not name.startswith(".")):
        for line in tree.text(f"{site}/{name}").splitlines():
            if line.startswith(("import ", "import\t")):
                for module, path in finder_mappings(tree, site, line):
                    mapped.setdefault(module, path)
            elif line.strip() and not line.startswith("#"):
                yield posixpath.join(site, line.rstrip())
