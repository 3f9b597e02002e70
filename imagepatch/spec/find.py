"""From what a user calls a spec to its files."""

import os

from imagepatch.core.errors import UsageError, nearest
from imagepatch.core.results import Origin
from imagepatch.spec.packs import pack_paths
from imagepatch.spec.yaml_nodes import spec_error

DEFAULT_SPEC = "imagepatch.yaml"


def find_specs(name: str, folder: str = "", used_at: Origin | None = None) -> list[str]:
    """A file, a pack, or every spec in a folder. A pack beats a folder of its name, which is often the checkout."""
    path, packs = os.path.join(folder, name), pack_paths()
    if name in packs and not os.path.isfile(path):
        return [packs[name]]
    if os.path.isdir(path):
        return _specs_in(path, used_at)
    if os.path.exists(path):
        return [path]
    other_spelling = os.path.join(folder, "imagepatch.yml")
    if name == DEFAULT_SPEC and os.path.isfile(other_spelling):
        return [other_spelling]
    hint = "`imagepatch list` shows the packs; `imagepatch init` starts a spec"
    if close := nearest(name, packs):
        hint = f"did you mean the pack `{close}`?"
    raise _error(used_at, f"there is no file or pack named {path}", hint)


def _specs_in(folder: str, used_at: Origin | None) -> list[str]:
    names = sorted(name for name in os.listdir(folder) if name.endswith((".yaml", ".yml")) and not name.startswith("."))
    if not names:
        raise _error(used_at, f"the folder {folder} holds no .yaml file", "name a spec file or a pack")
    if DEFAULT_SPEC in names:
        names = [DEFAULT_SPEC]
    return [os.path.join(folder, name) for name in names]


def _error(used_at: Origin | None, problem: str, hint: str) -> UsageError:
    return spec_error(used_at, problem, hint) if used_at else UsageError(problem, hint)
