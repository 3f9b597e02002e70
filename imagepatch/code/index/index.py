"""The way into the index. Every run loads this file, so it imports the resolver only when asked."""

from typing import TYPE_CHECKING

from imagepatch.code.environments.modules import Modules
from imagepatch.code.index.module_reader import ModuleReader

if TYPE_CHECKING:
    from imagepatch.code.index.code import Code
    from imagepatch.code.index.resolver import Resolver


class Index(ModuleReader):
    """One for each environment and run. It reads modules, and makes resolvers that follow names through them."""

    @classmethod
    def empty(cls) -> "Index":
        """For a step that is tried on one file alone."""
        from imagepatch.code.environments.environment import Environment
        from imagepatch.core.trees.listed import ListedTree

        return cls(Modules(ListedTree.of({}), Environment(name="nothing", roots=(), home="/")))

    def resolver(self, code: "Code", *, everywhere: bool = False) -> "Resolver":
        """Follows names from `code`, which stands in for its module: a step's source may not be in the tree yet.

        Anything outside the top-level package of `code` is External, unless `everywhere` is set and it is installed.
        """
        from imagepatch.code.index.resolver import Resolver

        return Resolver(self, code, everywhere=everywhere)
