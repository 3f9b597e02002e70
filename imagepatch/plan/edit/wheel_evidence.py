"""What a patched wheel's SBOM knows of a patch. Such a wheel is installed without a record, so this stands in."""

import stat
from functools import cached_property

from imagepatch.code.environments.modules import Modules
from imagepatch.code.environments.patched_wheels import ShippedFile, shipped_files
from imagepatch.core.record import Version
from imagepatch.core.trees.file import read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger


class Shipped:
    """`modules` sees the run's edits. `start` is the tree before any of them."""

    def __init__(self, modules: Modules, start: Tree, ledger: Ledger) -> None:
        self._modules, self._start = modules, start
        self._histories_at_start = dict(ledger.histories)

    @cached_property
    def _files(self) -> dict[str, ShippedFile]:
        return shipped_files(self._start, self._modules.roots)

    def holds(self, patch: Patch, path: str) -> bool:
        """Whether the file came with this very patch, and is still the same, byte for byte."""
        return self._lists(patch, path) and self._is_as_shipped(path, Version.of(read_file(self._modules.tree, path)))

    def proves(self, patch: Patch, path: str) -> bool:
        """Whether the file came with this very patch, and only our own patches have changed it since."""
        if not self._lists(patch, path):
            return False
        file, history = read_file(self._start, path), self._histories_at_start.get(path)
        if history and history.latest.matches(file) and self._is_as_shipped(path, history.original):
            return True
        return self._is_as_shipped(path, Version.of(file))

    def is_intact(self, patch: Patch) -> bool:
        """Whether a wheel came with the patch, and each of its files proves it."""
        paths = [path for path in self._files if self._lists(patch, path)]
        return bool(paths) and all(self.proves(patch, path) for path in paths)

    def _lists(self, patch: Patch, path: str) -> bool:
        return path in self._files and patch.fingerprint in self._files[path].fingerprints

    def _is_as_shipped(self, path: str, version: Version) -> bool:
        shipped = self._files[path]
        return version.sha256 == shipped.sha256 and bool(version.mode & stat.S_IXUSR) == shipped.is_executable
