"""The interface between the planner and the steps. The planner knows no step by name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from imagepatch.code.index.index import Index
from imagepatch.code.syntax.imports import package_of
from imagepatch.code.syntax.source_cache import bytes_of, read_source
from imagepatch.code.syntax.text import Source
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import File
from imagepatch.spec.steps.mends import Mend, field_mends

if TYPE_CHECKING:
    from imagepatch.code.index.code import Code
    from imagepatch.spec.location import Location


class Unpatched(NamedTuple):
    """A file before any patch, as far as the record knows; otherwise as the run found it."""

    data: bytes | None
    was_patched: bool  # by this very patch, so what the file has gained since may be its work


class Context(NamedTuple):
    """What a step may know besides the file's content."""

    patch: str
    number: int  # of the step in its patch, from 1
    path: str
    module: str
    warn: Callable[[str], None]  # for housekeeping, which never stops a patch
    # For harm or doubt. It raises the drift, unless the patch accepts its code or this is only a trial.
    object_to: Callable[[Drift], None]
    read: Callable[[str], File]  # another file, by its absolute path
    # The environment's code, with the edits that are planned so far.
    index: Index  # type: ignore[assignment]  # it hides tuple.index
    accepted: tuple[str, ...] = ()  # the codes of drift that the patch accepts
    other_ids: Callable[[], Iterable[str]] = tuple  # under which the record has the same steps in this file
    # Has a check run at the end of the run, for what a later step may still mend.
    defer: Callable[[Callable[[], None]], None] = lambda _: None
    unpatched: Callable[[], Unpatched] = lambda: Unpatched(None, was_patched=False)
    # A file, by its absolute path, as it may have been before the run's other steps changed it.
    versions: Callable[[str], Iterable[bytes]] = lambda _: ()

    @property
    def package(self) -> str:
        return package_of(self.module, self.path)

    def code(self, source: Source) -> "Code":
        """The step's own module, for `index.resolver`."""
        from imagepatch.code.index.code import Code

        return Code(self.module, self.path, source)

    def silenced(self) -> "Context":
        """For a trial, which asks only what the step would write."""
        return self._replace(warn=lambda _: None, object_to=lambda _: None, defer=lambda _: None)


class Part(NamedTuple):
    """What a step that names its own files does to one of them. `path` starts at the import root."""

    kind: str  # as fingerprints know it, so it never changes
    path: str
    step: "FileStep"
    compared: tuple[str, ...] = ()  # as in Location
    readings: tuple[str, ...] = ()  # likewise


class Step:
    """A frozen dataclass whose fields are spec keys. It refuses bad mixes of them in `__post_init__`."""

    exactly_one_of: ClassVar[tuple[str, ...]] = ()

    def parts(self) -> Sequence[Part]:
        """A step that names its own files stands for one step on each of them."""
        return ()

    def located(self, location: "Location") -> "Location":
        """How it reads its `module` or `file`. Raises Invalid if it can't work there."""
        return location


class Wanted(NamedTuple):
    """What an environment must have of one distribution."""

    name: str  # in its normal form
    version: str = ""  # empty if it must not be installed
    hashes: tuple[str, ...] = ()  # if there are any, the wheel's sha256 must be one of them
    file: str = ""  # the wheel on this machine, unless it comes from the package index


class PackageStep(Step):
    @property
    def wanted(self) -> Wanted:
        raise NotImplementedError


class FileStep(Step):
    creates_files: ClassVar[bool] = False
    # It sets a value outright, so doing it again can never do it twice.
    overwrites: ClassVar[bool] = False
    # Other modules have such code for their own reasons, as with an import, so that is no sign of a move.
    finds_common_code: ClassVar[bool] = False

    @property
    def names_old_value(self) -> bool:
        """Whether it says which value it replaces, and so knowingly builds on the patch that wrote that."""
        return False

    def plan(self, file: File, context: Context) -> File:
        """The file with the step in place, which is `file` if it already is. Raises Drift."""
        raise NotImplementedError

    def is_in_place(self, file: File, context: Context) -> bool:
        return self.plan(file, context) == file

    def weigh(self, file: File, context: Context) -> None:
        """Objects, with the code `unproven`, to a site that seems done but doesn't show it. The record may still."""

    def undo(self, file: File, context: Context) -> File:
        """Roughly what the file was before. Never written: it only uncovers the steps that lie beneath this one."""
        return file

    def follow_up(self, file: File, context: Context) -> File:
        """What a step that fits any file still has to do there, once later steps have changed it."""
        return file

    def may_hold(self, data: bytes) -> bool:
        """False if a glance shows that the code is not in this file."""
        return True

    @property
    def anchored(self) -> bool:
        """Whether it looks for code. A step that fits any file follows its patch's other steps."""
        return True

    @property
    def batch(self) -> int | None:
        """Parts of one step that have the same number belong together: upstream can't have only some of them."""
        return None

    @property
    def chain(self) -> frozenset[str]:
        """The files of a series that hands a name from one to another. None of them alone shows how far it got."""
        return frozenset()

    def shared_out(self, sites: int) -> "FileStep | None":
        """If it expects this many sites in all its files together, the step to plan on each of those files."""
        return None

    def mends(self, drift: Drift, context: Context) -> Iterator[Mend]:
        """Edits to this step that might cure the drift. The planner offers only one that it has tried."""
        return field_mends(self, drift)


class PythonStep(FileStep):
    def rewrite(self, source: Source, context: Context) -> Source:
        raise NotImplementedError

    def unwrite(self, source: Source, context: Context) -> Source:
        return source

    def plan(self, file: File, context: Context) -> File:
        return file.holding(bytes_of(self.rewrite(read_source(file.data or b""), context)))

    def undo(self, file: File, context: Context) -> File:
        return file.holding(bytes_of(self.unwrite(read_source(file.data or b""), context)))
