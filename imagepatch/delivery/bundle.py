"""The tool as one folder that runs on an image's own Python, with no network, pip or compiler."""

import hashlib
import importlib.metadata
import importlib.util
import os
import platform
import re
import shutil
import sys
import sysconfig
import tempfile
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import UsageError, choose_from
from imagepatch.core.resources import PACKAGE, shipped
from imagepatch.plan.gate.ty.program import bundled_name, find_ty
from imagepatch.targets.download import download_wheel

# `t` marks a free-threaded build. libcst has no wheels for 3.13t, which was an experiment.
PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t")
MACHINES = ("x86_64", "aarch64")
# Copied from this installation without their compiled parts, which all but libcst can do without.
_LIBRARIES = {
    "click": "click",
    "dockerfile_parse": "dockerfile-parse",
    "installer": "installer",
    "jinja2": "jinja2",
    "libcst": "libcst",
    "markupsafe": "markupsafe",
    "packaging": "packaging",
    "tomli": "tomli",
    "yaml": "PyYAML",
}
_LEFT_OUT = shutil.ignore_patterns("__pycache__", "*.so", "*.c", "*.exe", "*.pyi", "tests", "codemod", "codegen")


def pythons_for(image_python: str) -> Sequence[str]:
    """What a bundle must cover for an image whose first Python is, say, `3.12` or `3.14t`."""
    if image_python in PYTHONS or _numbers(image_python) > _numbers(PYTHONS[-1]):
        return [image_python]
    return PYTHONS  # that one can't run the tool, so the launcher will look for another


def _numbers(python: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", python)]


def write_bundle(folder: str, pythons: Sequence[str] = (), machines: Sequence[str] = ()) -> None:
    """Replaces an earlier bundle, and nothing else. Without `pythons` or `machines`, it covers all."""
    _check_choices(pythons, machines)
    is_free = not os.path.lexists(folder) or (os.path.isdir(folder) and not os.listdir(folder))
    if not is_free and not _is_bundle(folder):
        raise UsageError(f"{folder} exists, and is not a bundle", "name another folder")
    wanted = [(python, machine) for python in pythons or PYTHONS for machine in machines or MACHINES]
    with ThreadPoolExecutor(4) as pool:
        natives = dict(pool.map(lambda pair: _native_module(*pair), wanted))
        checkers = dict(pool.map(_type_checker, machines or MACHINES))
    parent = os.path.dirname(os.path.abspath(folder))
    os.makedirs(parent, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, prefix=".imagepatch-") as scratch:
        bundle = Path(scratch, "bundle")
        _copy_sources(bundle)
        for name, data in natives.items():
            (bundle / "lib/libcst" / name).write_bytes(data)
        for name, data in checkers.items():
            (bundle / "lib" / name).write_bytes(data)
        programs = [bundle / "imagepatch", *(bundle / "lib" / name for name in checkers)]
        for path in [bundle, *bundle.rglob("*")]:  # whatever the umask, and for any user of the image
            path.chmod(0o755 if path.is_dir() or path in programs else 0o644)
        if os.path.lexists(folder):
            os.rename(folder, Path(scratch, "old"))
        bundle.rename(folder)


def _check_choices(pythons: Sequence[str], machines: Sequence[str]) -> None:
    for python in pythons:
        if not re.fullmatch(r"3\.[1-9]\dt?", python):
            raise UsageError(f"the Python version {python} is not 3.10 or newer", 'write it like "3.12" or "3.14t"')
    for machine in machines:
        if machine not in MACHINES:
            raise UsageError(f"a bundle can't cover {machine}", choose_from(machine, MACHINES))


def cached_bundle(pythons: Sequence[str], machines: Sequence[str]) -> str:
    """For builders that read their files later, after we have returned."""
    versions = [importlib.metadata.version(name) for name in (*_LIBRARIES.values(), "ty")]
    digest = hashlib.sha256(repr([versions, sorted(pythons), sorted(machines)]).encode())
    for top in (PACKAGE, shipped("patches"), shipped("templates")):
        for path in sorted(Path(top).rglob("*")):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    folder = cache_folder("bundles", digest.hexdigest()[:16])
    if not _is_bundle(folder):
        write_bundle(folder, pythons, machines)
    return folder


def _is_bundle(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("imagepatch", "__main__.py", "lib/libcst"))


def _native_module(python: str, machine: str) -> tuple[str, bytes]:
    """libcst's parser is built for each Python version, and each build has a name of its own."""
    name = f"native.cpython-{python.replace('.', '')}-{machine}-linux-gnu.so"
    installed = Path(_location("libcst"), name)
    if name == f"native{sysconfig.get_config_var('EXT_SUFFIX')}" and installed.exists():
        return name, installed.read_bytes()
    try:
        path = download_wheel("libcst", importlib.metadata.version("libcst"), [python], machine)
    except UsageError as error:
        hint = f"run the bundle on another Python in the image, one of {', '.join(PYTHONS)}"
        raise UsageError(f"a bundle can't cover Python {python}: {error.message}", hint) from None
    with zipfile.ZipFile(path) as wheel:
        return name, wheel.read(f"libcst/{name}")


def _type_checker(machine: str) -> tuple[str, bytes]:
    """ty is one program for each processor, whatever the Python."""
    if sys.platform == "linux" and machine == platform.machine() and platform.libc_ver()[0] == "glibc":
        return bundled_name(machine), Path(find_ty()).read_bytes()
    version = importlib.metadata.version("ty")
    with zipfile.ZipFile(download_wheel("ty", version, PYTHONS, machine)) as wheel:
        return bundled_name(machine), wheel.read(f"ty-{version}.data/scripts/ty")


def _location(package: str) -> str:
    found = importlib.util.find_spec(package)
    assert found and found.origin
    return os.path.dirname(found.origin)


def _copy_sources(bundle: Path) -> None:
    library = bundle / "lib"
    shutil.copytree(PACKAGE, library / "imagepatch", ignore=_LEFT_OUT)
    for name in ("patches", "templates"):
        shutil.copytree(shipped(name), library / "imagepatch" / name, dirs_exist_ok=True)
    for package, distribution in _LIBRARIES.items():
        shutil.copytree(_location(package), library / package, ignore=_LEFT_OUT)
        _copy_licences(distribution, library / package)
    _copy_licences("ty", library / "ty-licence")
    shutil.copyfile(os.path.join(shipped("templates"), "bundle-launcher.sh"), bundle / "imagepatch")
    shutil.copyfile(os.path.join(shipped("templates"), "bundle-main.py"), bundle / "__main__.py")
    (bundle / ".gitignore").write_text("*\n")


def _copy_licences(distribution: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in importlib.metadata.files(distribution) or ():
        if file.name.upper().startswith("LICENSE"):
            shutil.copyfile(str(file.locate()), folder / file.name)
