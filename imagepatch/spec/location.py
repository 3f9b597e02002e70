"""What a step works on, and what a patch's conditions look for."""

import posixpath
from dataclasses import dataclass, field, replace
from functools import cached_property

from imagepatch.code.environments.patterns import is_glob
from imagepatch.code.match.pattern import Pattern, PatternError
from imagepatch.core.fields import DOTTED_NAME, MODULES, PATHS, TEXT, Invalid, key


@dataclass(frozen=True, kw_only=True)
class Location:
    module: tuple[str, ...] = key(MODULES, "The module to patch, alternatives, or `pkg.**` for a whole package.", ())
    file: tuple[str, ...] = key(
        PATHS, "The file to patch, a glob, or alternatives: absolute, or from an import root.", ()
    )
    beside: tuple[str, ...] = ()  # other files that start from the same import root
    # The folders that a diff was made from. If one is a package, the paths may start inside it.
    compared: tuple[str, ...] = field(default=(), compare=False)
    # If a diff has two names for the file, the paths that they may mean. The first that is there is taken.
    readings: tuple[str, ...] = field(default=(), compare=False)
    is_literal: bool = field(default=False, compare=False)  # `file` is no glob, whatever it holds

    def __post_init__(self) -> None:
        if self.module and self.file:
            raise Invalid("takes `module` or `file`, not both", key="file")

    def __bool__(self) -> bool:
        return bool(self.module or self.file)

    def literal(self) -> "Location":
        """For a file that need not exist. Brackets are common in names, but `*` was surely meant as a wildcard."""
        for file in self.file:
            if "*" in file:
                raise Invalid(f"takes no glob, and {file} is one", "give the step one `file`")
        return replace(self, is_literal=True)

    @property
    def has_wildcard(self) -> bool:
        return any(map(is_glob, self.module if self.is_literal else (*self.module, *self.file)))

    @property
    def relative_paths(self) -> list[str]:
        """The files that it may mean, as they would be written under `file`."""
        stems = [name.removesuffix(".**").replace(".", "/") for name in self.module]
        return [*self.file, *(stem + suffix for stem in stems for suffix in (".py", "/__init__.py"))]

    @property
    def package(self) -> str:
        """The top package of its first entry; for an absolute file, that file's folder."""
        if self.module:
            return self.module[0].partition(".")[0]
        if self.file[0].startswith("/"):
            return posixpath.dirname(self.file[0])
        return self.file[0].partition("/")[0]


@dataclass(frozen=True, kw_only=True)
class Condition:
    """`find` stays text until it is known whether the file is Python."""

    find: str = key(TEXT._replace(shape="python"), "A pattern; for a file that is not Python, plain text.")
    in_: tuple[str, ...] = key(DOTTED_NAME.listed(), "Look only in this function or class, or in these.", ())
    module: tuple[str, ...] = key(MODULES, "Look in these modules. If unset: in what the patch works on.", ())
    file: tuple[str, ...] = key(PATHS, "Or in these files.", ())
    inherited: tuple[Location, ...] = field(default=())  # what the patch works on

    def __post_init__(self) -> None:
        if not self.find.strip():
            raise Invalid("is empty", key="find")
        is_python = any(place.module or any(name.endswith(".py") for name in place.file) for place in self.locations)
        if is_python or self.in_:
            self._check_pattern()

    @property
    def locations(self) -> tuple[Location, ...]:
        own = Location(module=self.module, file=self.file)
        return (own,) if own else self.inherited

    @cached_property
    def pattern(self) -> Pattern | None:
        try:
            return Pattern(self.find)
        except PatternError:
            return None

    def _check_pattern(self) -> None:
        try:
            pattern = Pattern(self.find)
        except PatternError as error:
            hint = "write a whole expression or statement; for a function, `def name($$$_): $$$_`"
            raise Invalid(str(error), hint, key="find") from None
        if pattern.matches_anything:
            raise Invalid("matches any code", "spell out some of it", key="find")
