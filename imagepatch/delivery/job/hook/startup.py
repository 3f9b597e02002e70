"""Runs as `sitecustomize` in every Python of a job, so it imports next to nothing until that is needed."""

import _io
import _thread
import io
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
PATH_ENTRY = os.path.dirname(FOLDER)
machinery = sys.modules["_frozen_importlib_external"]  # importlib.machinery, without the cost of importing importlib


class Hook:
    """A finder for the patched packages, and the keeper of the plan."""

    def __init__(self) -> None:
        with open(os.path.join(FOLDER, "plan"), "rb") as file:
            self.plan = marshal.load(file)
        self.file_names = set(self.plan["file_names"])
        self._patches: Any = None
        self._loading_threads: set[int] = set()

    def patches(self) -> "Any":
        if self._patches is None:
            if _thread.get_ident() in self._loading_threads:
                raise RuntimeError("imagepatch's hook itself needs a module that is patched; use `imagepatch apply`")
            self._loading_threads.add(_thread.get_ident())
            module = type(sys)("imagepatch_hook")
            machinery.SourceFileLoader(module.__name__, os.path.join(FOLDER, "patches.py")).exec_module(module)
            patches = module.Patches(self.plan, FOLDER, self.file_names)
            self._patches = self._patches or patches  # another thread may have been quicker
        return self._patches

    def find_spec(self, name: str, path: object = None, target: object = None) -> "Any":
        if name.partition(".")[0] in self.plan["packages"]:
            return self.patches().find_spec(name)
        return None

    def patched_source(self, path: str) -> "Any":
        """None for a file that stays as it is."""
        if os.path.basename(path) not in self.file_names:
            return None
        # The standard library has an __init__.py and a types.py too, and `patches` imports those.
        if self._patches is None and os.path.realpath(path) not in self.plan["files"]:
            return None
        return self.patches().source_of(path)


def serve_patched_files(hook: Hook) -> None:
    """By path, whichever finder has found a file. Bytecode of a patched file is neither read nor written."""
    loader = machinery.SourceFileLoader
    get_code, get_data, open_code = loader.get_code, loader.get_data, io.open_code

    def patched_code(self: "Any", name: str) -> "Any":
        source = hook.patched_source(self.path)
        return get_code(self, name) if source is None else self.source_to_code(source, self.path)

    def patched_data(self: "Any", path: str) -> "Any":
        if self.name == "<py_compile>":  # which would store the patched bytecode as that of the file on disk
            return get_data(self, path)
        source = hook.patched_source(path)
        return get_data(self, path) if source is None else source

    def patched_file(path: str) -> "Any":  # for runpy.run_path
        source = hook.patched_source(path)
        return open_code(path) if source is None else _io.BytesIO(source)

    loader.get_code, loader.get_data, io.open_code = patched_code, patched_data, patched_file


def with_hook(python_path: bytes) -> bytes:
    ours = os.fsencode(PATH_ENTRY)
    others = python_path.split(b":") if python_path else []
    return b":".join([ours, *(entry for entry in others if entry != ours)])


def hooked_list(entries: "list[bytes]") -> "list[bytes]":
    variables = dict(entry.split(b"=", 1) for entry in entries)
    return [b"=".join(pair) for pair in hooked_mapping(variables).items()]


def hooked_mapping(given: "Any") -> "dict[bytes, bytes]":
    variables = {os.fsencode(name): os.fsencode(value) for name, value in given.items()}
    return {**variables, b"PYTHONPATH": with_hook(variables.get(b"PYTHONPATH", b""))}


def mend_argument(module: "Any", name: str, position: int, mend: "Callable[[Any], Any]") -> None:
    original = getattr(module, name)

    def call(*given: "Any", **options: "Any") -> "Any":
        arguments = list(given)
        if len(arguments) > position and arguments[position] is not None:
            arguments[position] = mend(arguments[position])
        return original(*arguments, **options)

    setattr(module, name, call)


def stay_on_childrens_path() -> None:
    """Launchers often replace PYTHONPATH, in their own environment or in a child's."""
    import _posixsubprocess

    putenv, unsetenv = os.putenv, os.unsetenv

    def put(name: "Any", value: "Any") -> None:
        putenv(name, with_hook(os.fsencode(value)) if os.fsencode(name) == b"PYTHONPATH" else value)

    def unset(name: "Any") -> None:
        if os.fsencode(name) == b"PYTHONPATH":
            putenv(name, PATH_ENTRY)
        else:
            unsetenv(name)

    os.putenv, os.unsetenv = put, unset
    mend_argument(_posixsubprocess, "fork_exec", 5, hooked_list)
    if hasattr(sys.modules.get("subprocess"), "_fork_exec"):  # a .pth file has imported it already
        mend_argument(sys.modules["subprocess"], "_fork_exec", 5, hooked_list)
    for name in ("execve", "posix_spawn", "posix_spawnp"):
        mend_argument(os, name, 2, hooked_mapping)


def start() -> None:
    hook = Hook()
    sys.meta_path.insert(0, hook)
    serve_patched_files(hook)
    stay_on_childrens_path()
    script = sys.argv[0] if getattr(sys, "argv", None) else ""
    if os.path.basename(script) in hook.file_names or not sys.modules.keys().isdisjoint(hook.plan["packages"]):
        hook.patches().refuse_what_is_past_us(script)


def run_the_environments_own() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != PATH_ENTRY]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    finally:
        sys.modules.setdefault("sitecustomize", ours)  # `site` itself passes over the error that there is none


if __name__ == "sitecustomize":
    try:
        start()
    except Exception as error:  # `site` would only print it, and go on without the patches
        sys.stderr.write(f"imagepatch: this Python can't start with the patches: {error}\n")
        sys.stderr.flush()
        os._exit(1)
    run_the_environments_own()
