"""What the `apply` in a RUN line does for its build, besides applying."""

import contextlib
import importlib.util
import os
from collections.abc import Iterator, Sequence

from imagepatch.code.environments.bytecode import BYTECODE, compiled_copies, is_unchecked
from imagepatch.core.results import Result
from imagepatch.core.trees.folder import Folder
from imagepatch.delivery.verification import with_unpatched_copies
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.model import Spec
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference

_SOURCE_HASH = slice(8, 16)  # of a .pyc file; see PEP 552


@contextlib.contextmanager
def downloads_left_out(spec: Spec) -> Iterator[None]:
    """A wheel that the bundle lacks comes through the image's pip. Neither its cache nor ours belongs in the layer."""
    if not spec.steps_that_download:
        yield
        return
    import tempfile

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch  # the process ends with this step
        yield


def remove_stale_bytecode(overlaid: Sequence[str]) -> None:
    """We can't see which files COPY has brought, so unchecked bytecode is held to the hash of its source."""
    tree = Folder()
    for destination in overlaid:
        for source in _compiled_modules(os.path.realpath(destination)):
            for compiled in compiled_copies(tree, source):
                if is_unchecked(tree, compiled) and not _is_made_from(tree.read(compiled, 16), tree.read(source)):
                    os.unlink(compiled)


def _compiled_modules(top: str) -> Iterator[str]:
    if os.path.isfile(top):
        yield top
    for folder, folders, files in os.walk(top):
        if BYTECODE in folders:
            paths = [os.path.join(folder, name) for name in files if name.endswith(".py")]
            yield from filter(os.path.isfile, paths)
        folders[:] = [name for name in folders if not os.path.ismount(os.path.join(folder, name))]


def _is_made_from(header: bytes, source: bytes) -> bool:
    """Another Python's hash never matches ours. Its bytecode then goes, which costs only time."""
    return header[_SOURCE_HASH] == importlib.util.source_hash(source)


def verified(applied: Result, spec: Spec, reference: Reference, policy: Policy, overlaid: Sequence[str]) -> Result:
    """Only the files must be in place. Lines that don't know their base may leave its loader path untidy."""
    with open_view(reference) as view:
        again = plan_run(spec, view, policy).result
        if again.changes or not again.ok:
            return plan_run(spec, view, policy._replace(must_be_in_place=True)).result
        return with_unpatched_copies(applied, spec, view.tree, overlaid, policy)
