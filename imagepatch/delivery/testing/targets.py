"""Runs a spec's tests on any kind of target that can be run."""

import dataclasses
import posixpath
import tempfile
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.core.trees.tree import Tree
from imagepatch.delivery.testing.verdicts import Options, run_tests
from imagepatch.spec.model import Spec
from imagepatch.targets.oci.address import REGISTRY, needs_engine
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference


def can_be_run(reference: Reference) -> bool:
    return reference.kind != "image" or needs_engine(reference.name.removeprefix(REGISTRY))


def run_tests_on(spec: Spec, reference: Reference, options: Options) -> Result:
    if not can_be_run(reference):
        hint = "load it into Docker, or run `imagepatch test` in a container of it"
        raise UsageError(f"tests need a container, and Docker can't start {reference.name}", hint)
    if reference.kind == "image":
        return _in_image(spec, reference._replace(name=reference.name.removeprefix(REGISTRY)), options)
    with open_view(reference) as view:
        if reference.kind == "folder":
            return run_tests(spec, view, options)
        with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
            _unpack(view.tree, "/", Path(scratch))
            unpacked = Reference("folder", "/", paths=tuple(scratch + path for path in view.paths))
            return dataclasses.replace(run_tests_on(spec, unpacked, options), target=view.name)


def _in_image(spec: Spec, reference: Reference, options: Options) -> Result:
    from imagepatch.delivery.testing.container import run_tests_in_image

    wanted = {"--strict": options.policy.strict, "--after-overlay": options.policy.after_overlay}
    flags = [flag for flag, is_wanted in wanted.items() if is_wanted]
    return dataclasses.replace(run_tests_in_image(spec, reference, flags, options.progress.say), target=reference.name)


def _unpack(tree: Tree, folder: str, copy: Path) -> None:
    """A link to a file becomes a copy, and one to a folder is left out, so that nothing leads outside."""
    copy.mkdir(exist_ok=True)
    for name in tree.names(folder) - {"..", "."}:
        path = posixpath.join(folder, name)
        if tree.is_file(path):
            (copy / name).write_bytes(tree.read(path))
            (copy / name).chmod(0o644 | tree.mode(path) & 0o111)
        elif tree.is_dir(path) and tree.link(path) is None:
            _unpack(tree, path, copy / name)
