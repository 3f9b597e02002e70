"""All that a plan may read."""

from dataclasses import dataclass, field
from functools import cached_property

from imagepatch.changes.config import ImageConfig
from imagepatch.fs.tree import Tree, is_inside
from imagepatch.pyenv.environment import Environment
from imagepatch.pyenv.interpreter import default_environment, environment_of, which
from imagepatch.record.store import Store


@dataclass(frozen=True, kw_only=True)
class View:
    """A tree, its Python environments, the image's config and the record. Trees cache, so each plan gets a new one."""

    tree: Tree
    name: str = ""
    pythons: tuple[str, ...] = ()  # the interpreters that were asked for
    paths: tuple[str, ...] = ()  # or the import roots, with their links followed
    config: ImageConfig = field(default_factory=ImageConfig)
    store: Store = field(default_factory=Store)
    other_states: tuple[str, ...] = ()  # the state folders of its other checkouts, which are not read
    pristine: bool = False  # upstream's own code, which nobody has patched
    notes: tuple[str, ...] = ()  # for the user, on how it was opened

    @property
    def files_only(self) -> bool:
        """Whether it is only code, and no image."""
        return bool(self.paths)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.paths or self.pythons)

    def covers(self, root: str, path: str) -> bool:
        """Whether a recorded file, from the import root `root`, is among what this view was asked to look at."""
        if not root:
            return True
        folders = [folder for env in self.environments for folder in (*env.roots, *env.mapped.values())]
        return root in folders or any(is_inside(path, folder) for folder in folders)

    @cached_property
    def environments(self) -> tuple[Environment, ...]:
        """Looked up on first use, since steps on the image need no Python. Raises UsageError if there is none."""
        if self.paths:
            name = self.name or ", ".join(map(self.tree.shown, self.paths))
            return (Environment(name=name, roots=self.paths, home=self.paths[0]),)
        variables = self.config.variables or {}
        if not self.pythons:
            return (default_environment(self.tree, variables),)
        by_roots = {}
        for python in self.pythons:
            on_path = None if "/" in python else which(self.tree, python, variables)
            environment = environment_of(self.tree, on_path or python, variables)
            by_roots[environment.roots] = environment
        return tuple(by_roots.values())
