"""All that a plan may read."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from imagepatch.code.environments.accounts import home_of
from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.interpreter import default_environment, environment_of, with_absolute_path
from imagepatch.code.environments.launch import Launch, has_top_module, launches
from imagepatch.code.environments.patterns import environments_named
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.spec.image_config import ImageConfig
from imagepatch.spec.model import NamedPython, Spec
from imagepatch.targets.record.store import Store


@dataclass(frozen=True, kw_only=True)
class View:
    """A tree, its Python environments, the image's config and the record. Trees cache, so each plan gets a new one."""

    tree: Tree
    name: str = ""
    pythons: tuple[str, ...] = ()  # the interpreters that were asked for
    paths: tuple[str, ...] = ()  # or the import roots, with their links followed
    specs_pythons: tuple[NamedPython, ...] = ()  # those that the spec adds or rules out
    specs_packages: frozenset[str] = frozenset()  # the top-level names that the spec patches
    default_python: str = ""  # the one on PATH, if the target has been asked for it
    is_image: bool = True  # and not a machine that is running, whose own command we don't know
    is_being_built: bool = False  # so its variables are final
    is_only_code: bool = False  # steps on the image, and its other environments, are somebody else's concern
    chosen: tuple[Environment, ...] = ()  # in the place of all these
    architecture: str = ""  # as an image's config states it, such as `arm64`
    config: ImageConfig = field(default_factory=ImageConfig)
    store: Store = field(default_factory=Store)
    other_states: tuple[str, ...] = ()  # the state folders of its other checkouts, which are not read
    pristine: bool = False  # upstream's own code, which nobody has patched
    notes: tuple[str, ...] = ()  # for the user, on how it was opened

    @property
    def files_only(self) -> bool:
        """Whether it is only code, and no image."""
        return bool(self.paths) or self.is_only_code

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
        if self.chosen:
            return self.chosen
        if self.paths:
            name = self.name or ", ".join(map(self.tree.shown, self.paths))
            return (Environment(name=name, roots=self.paths, home=self.paths[0]),)
        asked_for = [environment for python in self.pythons for environment in self._named(python)]
        from_spec = [environment for environment in self._from_spec() if not self.is_ruled_out(environment)]
        usual = asked_for or self._default(is_needed=not from_spec and not self._started([]))
        by_roots: dict[tuple[str, ...], Environment] = {}
        for environment in (*usual, *from_spec, *self._started(usual)):
            by_roots.setdefault(environment.roots, environment)
        return tuple(by_roots.values())

    def for_spec(self, spec: Spec) -> "View":
        packages = {
            placed.location.package.removesuffix(".py") for patch in spec.patches for placed in patch.file_steps
        }
        return replace(self, specs_pythons=spec.pythons, specs_packages=frozenset(packages))

    @property
    def knows_what_runs(self) -> bool:
        """Whether the user or the image's command says which environments matter."""
        return bool(self.pythons) or not self.is_image or all(launch.python for launch in self._launches)

    @cached_property
    def _variables(self) -> dict[str, str]:
        """As the image's first process gets them."""
        variables = dict(self.config.variables or {})
        if self.is_image:
            variables.setdefault("HOME", home_of(self.tree, self.config.user))
        return variables

    @cached_property
    def _launches(self) -> list[Launch]:
        if not self.is_image:
            return []
        return launches(self.tree, self.config.whole_command, self._variables, self.config.workdir)

    def _started(self, usual: Sequence[Environment]) -> list[Environment]:
        """Those in which the image's command runs. Where we can't tell its Python, we take the usual ones."""
        found = []
        for launch in self._launches:
            environments = list(usual)
            with contextlib.suppress(UsageError):  # it may be a shim
                if launch.python:
                    variables = with_absolute_path(launch.variables, launch.workdir)
                    environments = [environment_of(self.tree, launch.python, variables)]
            for environment in environments:
                if not self.is_ruled_out(environment):
                    roots = (*self._if_it_matters(launch.first_folder), *environment.roots)
                    found.append(replace(environment, roots=tuple(dict.fromkeys(roots)), is_started=True))
        return found

    def _if_it_matters(self, folder: str) -> list[str]:
        """A folder ahead of the path matters only if it has a package that the spec patches."""
        if folder and any(has_top_module(self.tree, folder, name) for name in self.specs_packages):
            return [self.tree.real(folder)]
        return []

    def on(self, tree: Tree) -> "View":
        """The same environments, in a tree that has some edits."""
        return replace(self, tree=tree, chosen=self.environments)

    def only(self, environment: Environment) -> "View":
        return replace(self, chosen=(environment,))

    def is_ruled_out(self, environment: Environment) -> bool:
        return environment.roots in self.ruled_out_roots

    @cached_property
    def ruled_out_roots(self) -> set[tuple[str, ...]]:
        roots: set[tuple[str, ...]] = set()
        for python in self.specs_pythons:
            if python.is_ruled_out:
                with contextlib.suppress(UsageError):  # this image has no such environment
                    roots.update(environment.roots for environment in self._named(python.name))
        return roots

    def _named(self, python: str) -> list[Environment]:
        return environments_named(self.tree, python, with_absolute_path(self._variables, self.config.workdir))

    def _from_spec(self) -> list[Environment]:
        """With --python, the target may be a developer's machine, which has none of the image's environments."""
        found = []
        for python in self.specs_pythons:
            if python.is_ruled_out:
                continue
            try:
                found += self._named(python.name)
            except UsageError as error:
                if not self.pythons:
                    raise UsageError(f"{python.origin}: {error.message}", "correct `pythons`") from None
        return found

    def _default(self, *, is_needed: bool) -> list[Environment]:
        try:
            if self.default_python:
                (default,) = self._named(self.default_python)
            else:
                default = default_environment(self.tree, with_absolute_path(self._variables, self.config.workdir))
        except UsageError:
            if is_needed:
                raise
            return []
        return [default] if is_needed or not self.is_ruled_out(default) else []
