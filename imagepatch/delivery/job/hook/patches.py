"""Serves the patched files in one process, once it has seen that the plan was made for the copies that it imports."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.machinery
import importlib.util
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class NotPatched(RuntimeError):
    """No ImportError, which a job would take for a missing option, and go on."""


class Patches:
    """`hook_files.py` says what a plan holds. `file_names` is shared with the hook, and grows with each new plan."""

    def __init__(self, plan: dict[str, Any], folder: str, file_names: set[str]) -> None:
        self._plan, self._folder, self._file_names = plan, folder, file_names
        self._files = {path: (folder, *entry) for path, entry in plan["files"].items()}
        self._copies: dict[str, dict[str, Any]] = {}  # by package: the plan for the copy that this process imports
        self._served: dict[str, bytes] = {}

    def find_spec(self, name: str) -> importlib.machinery.ModuleSpec | None:
        package = name.partition(".")[0]
        if package not in self._copies and not self._settle(package):
            return None
        copy = self._copies[package]
        if name in copy["added"]:
            return _new_module(name, copy["added"][name])
        if name in copy["removed"]:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None

    def _settle(self, package: str) -> bool:
        """False if the package is not installed, and no patch adds it."""
        places = _places_of(package)
        copy = _copy_at(places, self._plan["packages"][package])
        if not copy and not places and not any(each["is_new"] for each in self._plan["packages"][package]):
            return False
        self._copies[package] = {"added": {}, "removed": {}}  # planning may import the package's modules
        try:
            self._copies[package] = copy = copy or self._plan_again(package, places)
        except BaseException:
            del self._copies[package]
            raise
        if copy["added"] or copy["removed"]:
            _list_in_pkgutil(copy)
        return True

    def _plan_again(self, package: str, places: list[str]) -> dict[str, Any]:
        import subprocess

        problem = f"{package} in {sys.executable} is not the copy that was planned"
        paths = [os.path.abspath(entry) for entry in sys.path if isinstance(entry, str)]
        command = [*self._plan["planner"], self._folder, sys.executable, *paths]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError:
            hint = "start the job on this machine with `imagepatch run`, or plan for its image"
            raise _failure(f"{problem}, and there is no imagepatch here to plan for it; {hint}") from None
        if done.returncode:
            raise _failure(f"{problem}, and can't be patched:\n{done.stderr.decode(errors='replace').strip()}")
        sys.stderr.write(done.stderr.decode(errors="replace"))
        folder = os.fsdecode(done.stdout)
        with open(os.path.join(folder, "plan"), "rb") as file:
            plan = marshal.load(file)
        copy = _copy_at(places, plan["packages"][package])
        if not copy:
            raise _failure(f"{problem}: it comes from {', '.join(places)}, which can't be patched")
        self._files = {path: entry for path, entry in self._files.items() if entry[1] != package}
        self._files.update({path: (folder, *entry) for path, entry in plan["files"].items() if entry[0] == package})
        self._file_names.update(plan["file_names"])
        return copy

    def source_of(self, path: str) -> bytes | None:
        source = self.own_source_of(path)
        if source is None:
            return None
        for hook in _hooks():
            if hook.patches().own_source_of(path) not in (None, source):
                raise _failure(f"two nested runs each patch {path}; give both specs to one run")
        if not self._served:
            _show_in_tracebacks(self._served)
        self._served[path] = source
        getattr(sys.modules.get("linecache"), "cache", {}).pop(path, None)  # another thread may still be importing it
        return source

    def own_source_of(self, path: str) -> bytes | None:
        entry = self._files.get(os.path.realpath(path))
        if entry is None:
            return None
        folder, _package, expected, stored = entry
        found = _hash_of(path)
        if found not in (expected, stored):
            raise _failure(f"{path} has changed since the patches were planned; start the job again")
        with open(os.path.join(folder, "files", stored), "rb") as file:
            return file.read()

    def refuse_what_is_past_us(self, script: str) -> None:
        """Python reads a script by itself, and some modules before it runs any hook."""
        if os.path.realpath(script) in self._files:
            raise NotPatched(f"{script} is patched, and runs as a script; run it as a module, with `python -m`")
        for name, module in list(sys.modules.items()):
            package, path = name.partition(".")[0], getattr(module, "__file__", None)
            if package in self._plan["packages"]:
                self.find_spec(package)
                if path and os.path.realpath(path) in self._files:
                    raise NotPatched(f"{name} is imported before any hook can patch it; use `imagepatch apply`")


def _failure(message: str) -> NotPatched:
    """It is printed too, since the job may catch it."""
    sys.stderr.write(f"imagepatch: {message}\n")
    return NotPatched(message)


def _hooks() -> list[Any]:
    return [finder for finder in sys.meta_path if hasattr(finder, "patched_source")]


def _hash_of(path: str) -> str:
    """Empty if there is no such file."""
    try:
        with open(path, "rb") as file:
            return hashlib.sha256(file.read()).hexdigest()
    except FileNotFoundError:
        return ""


def _places_of(package: str) -> list[str]:
    """The folders of the package that Python would import, or the file of such a module."""
    spec = getattr(sys.modules.get(package), "__spec__", None)
    for finder in sys.meta_path:
        if spec is None and finder not in _hooks() and hasattr(finder, "find_spec"):
            spec = finder.find_spec(package, None)
    if spec is None:
        return []
    paths = list(spec.submodule_search_locations or ()) or [spec.origin or ""]
    return [os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)) for path in paths]


def _copy_at(places: list[str], copies: list[dict[str, Any]]) -> dict[str, Any] | None:
    for copy in copies:
        if copy["places"]:
            is_there = set(copy["places"]) <= set(places)
        else:
            is_there = not places and copy["home"] in map(os.path.realpath, sys.path)
        if is_there and all(_hash_of(path) == expected for path, expected in copy["witnesses"].items()):
            return copy
    return None


def _new_module(name: str, path: str) -> importlib.machinery.ModuleSpec | None:
    if path.endswith(".py"):
        return importlib.util.spec_from_file_location(name, path)
    namespace = importlib.machinery.ModuleSpec(name, None, is_package=True)
    namespace.submodule_search_locations = [path]
    return namespace


def _list_in_pkgutil(copy: dict[str, Any]) -> None:
    """Frameworks find their models and plugins by listing a package."""
    import pkgutil

    lister: Any = pkgutil.iter_importer_modules  # type: ignore[attr-defined]
    on_disk = lister.dispatch(importlib.machinery.FileFinder)

    def as_patched(finder: Any, prefix: str = "") -> Iterator[tuple[str, bool]]:
        folder = os.path.realpath(finder.path)
        listed = dict(on_disk(finder, ""))
        for name, path in [*copy["removed"].items(), *copy["added"].items()]:
            is_package = path.endswith("/__init__.py")
            parent = os.path.dirname(os.path.dirname(path) if is_package else path)
            if parent == folder and path.endswith(".py"):
                listed[name.rpartition(".")[2]] = is_package if name in copy["added"] else None
        return ((prefix + name, listed[name]) for name in sorted(listed) if listed[name] is not None)

    lister.register(importlib.machinery.FileFinder, as_patched)


def _show_in_tracebacks(served: dict[str, bytes]) -> None:
    """`inspect` and `traceback` read through linecache. Before 3.13, Python's own last words don't."""
    served[""] = b""  # what we import here may be patched too
    import linecache

    update_from_disk = linecache.updatecache

    def update(path: str, module_globals: Any = None) -> list[str]:
        if not served.get(path):
            return update_from_disk(path, module_globals)
        text = importlib.util.decode_source(served[path])
        lines = [f"{line}\n" for line in text.rstrip("\n").split("\n")]
        linecache.cache[path] = (len(text), None, lines, path)  # with no date, it is never compared with the disk
        return lines

    linecache.updatecache = update  # type: ignore[assignment]
    if sys.version_info < (3, 13):
        _print_errors_through_linecache()


def _print_errors_through_linecache() -> None:
    import threading

    def in_main_thread(*error: Any) -> None:
        import traceback

        traceback.print_exception(*error)

    def in_other_thread(error: Any) -> None:
        if error.exc_type is not SystemExit:
            with contextlib.suppress(AttributeError):  # stderr may be None
                sys.stderr.write(f"Exception in thread {error.thread.name}:\n")
            in_main_thread(error.exc_type, error.exc_value, error.exc_traceback)

    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = sys.__excepthook__ = in_main_thread
    if isinstance(threading.excepthook, type(print)):
        threading.excepthook = in_other_thread
