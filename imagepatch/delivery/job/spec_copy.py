"""The spec as it was when a job started, for the plans that its children may need."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from imagepatch.core.limits import FILE_BYTES
from imagepatch.core.resources import PACKAGE
from imagepatch.delivery.build_context import spec_root
from imagepatch.spec.choice import without
from imagepatch.spec.files import Moved, SpecFiles
from imagepatch.spec.find import find_specs
from imagepatch.spec.load import load
from imagepatch.spec.model import Spec
from imagepatch.spec.packs import pack_name

_START = "import sys; sys.path.append(sys.argv.pop(1)); from imagepatch.delivery.job.replan import main; main()"
# With -I, the job's own hook and variables don't reach it.
PLANNER = [sys.executable, "-I", "-c", _START, os.path.dirname(PACKAGE)]


def spec_files(spec: Spec, skipped: Sequence[str] = (), drafts: Mapping[str, bytes] | None = None) -> dict[str, bytes]:
    """By their paths in the hook's folder. `skipped` are more patches to turn off."""
    root = os.path.abspath(spec_root(spec))
    found = [path for source in spec.sources for path in find_specs(source)]
    sources = [pack_name(path) or f"./{os.path.relpath(path, root)}" for path in found]
    settings = {"root": root, "sources": sources, "params": spec.params, "skipped": [*spec.skipped_ids, *skipped]}
    settings["hashes"] = {os.path.relpath(path, root): sha256 for path, sha256 in spec.large_files.items()}
    files = SpecFiles(drafts=drafts)
    copies = {
        f"spec/{os.path.relpath(path, root)}": files.content(path, FILE_BYTES)
        for path in spec.files
        if path not in spec.large_files
    }
    return {**copies, "spec.json": json.dumps(settings).encode()}


def load_copy(folder: str) -> Spec:
    settings = json.loads(Path(folder, "spec.json").read_bytes())
    copies = os.path.join(folder, "spec")
    sources = [os.path.join(copies, name) if name.startswith("./") else name for name in settings["sources"]]
    hashes = {os.path.realpath(os.path.join(copies, name)): sha256 for name, sha256 in settings["hashes"].items()}
    spec = load(sources, settings["params"], Moved(settings["root"], copies), hashes=hashes)
    return without(spec, settings["skipped"])
