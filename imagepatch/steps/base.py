"""What every step on files has in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import Count
from imagepatch.fs.file import File
from imagepatch.source.import_time import package_of
from imagepatch.source.text import Source, read_source


class Context(NamedTuple):
    """What a step may know besides the file's content."""

    patch: str
    number: int  # of the step in its patch, from 1
    path: str
    module: str
    # Other modules of the same package that hold all the given words: (name, package, content).
    neighbours: Callable[[Sequence[str]], Iterator[tuple[str, str, bytes]]]
    warn: Callable[[str], None]
    read: Callable[[str], File]  # another file, by its absolute path

    @property
    def package(self) -> str:
        return package_of(self.module, self.path)


class Step:
    """A frozen dataclass whose fields are spec keys. It refuses bad mixes of them in `__post_init__`."""

    exactly_one_of: ClassVar[tuple[str, ...]] = ()

    def expanded(self) -> "Sequence[tuple[str, FileStep]]":
        """For a step that names its own files: each of them, from the import root, with what happens to it."""
        return ()


class FileStep(Step):
    creates_files: ClassVar[bool] = False
    # It sets a value outright, so doing it again can never do it twice.
    overwrites: ClassVar[bool] = False

    def plan(self, file: File, context: Context) -> File:
        """The file with the step in place, which is `file` if it already is. Raises Drift."""
        raise NotImplementedError

    def is_in_place(self, file: File, context: Context) -> bool:
        return self.plan(file, context) == file

    def undo(self, file: File, context: Context) -> File:
        """Roughly what the file was before. Never written: it only uncovers the steps that lie beneath this one."""
        return file

    def may_hold(self, data: bytes) -> bool:
        """False if a glance shows that the code is not in this file."""
        return True

    @property
    def anchored(self) -> bool:
        """Whether it looks for code. A step that fits any file follows its patch's other steps."""
        return True


class PythonStep(FileStep):
    def rewrite(self, source: Source, context: Context) -> Source:
        raise NotImplementedError

    def unwrite(self, source: Source, context: Context) -> Source:
        return source

    def plan(self, file: File, context: Context) -> File:
        return file.holding(self.rewrite(read_source(file.data or b""), context).data)

    def undo(self, file: File, context: Context) -> File:
        return file.holding(self.unwrite(read_source(file.data or b""), context).data)


def how_many(count: Count, one: str, many: str) -> str:
    return f"one or more {many}" if count == "all" else f"{count} {one if count == 1 else many}"


def check_count(count: Count, lines: Sequence[int], expected: str, *, note: str = "", narrow: str = "`in`") -> None:
    """`lines` has an entry for each site, done or not."""
    if not lines:
        raise Absent(expected, "none")
    if count not in ("all", len(lines)):
        shown = ", ".join(map(str, sorted(lines)[:8])) + ", ..." * (len(lines) > 8)
        too_many = isinstance(count, int) and len(lines) > count
        raise Drift(
            expected,
            f"{len(lines)}, on line{'s' * (len(lines) > 1)} {shown}{note}",
            line=min(lines),
            fix=f"narrow it with {narrow}, or set `count: {len(lines)}`"
            if too_many
            else f"see where the others went; if they are gone, set `count: {len(lines)}`",
            key="in" if note else "count",  # code that was never ours must not be counted in
            sites=len(lines),
        )
