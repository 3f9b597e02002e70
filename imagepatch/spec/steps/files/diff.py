"""The `diff` step."""

import contextlib
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from imagepatch.code.diffs.names import best_first, fits_glob, is_in_tree, stripped, without_folders
from imagepatch.code.diffs.parse import Entry, Parsed, parse_diff
from imagepatch.core.fields import FLAG, WHOLE_NUMBER, WORDS, Attachment, Invalid, key
from imagepatch.spec.files import ATTACHMENTS
from imagepatch.spec.steps.base import Part, Step
from imagepatch.spec.steps.files.file_diff import Arrive, Create, FileDiff, Leave, Remarks, Remove, RemoveCopy

_COVER_LETTER = "0000-cover-letter.patch"  # `git format-patch` writes it beside the diffs


class _Source(NamedTuple):
    """One diff of the step."""

    file: Attachment
    parsed: Parsed
    prefix: int  # 1 if its paths start with a/ and b/, or the like
    strip: int

    def names_of(self, entry: Entry) -> set[str]:
        """For globs, which may start at the import root or at the top of the repository."""
        names = [entry.name] if is_in_tree(entry.name, 0) else [entry.name, *entry.compared]
        return {without_folders(name, count) for name in names for count in (self.prefix, self.strip)} - {""}


@dataclass(frozen=True, kw_only=True)
class Diff(Step):
    """Apply a unified, context, git or mail-format diff."""

    path: list[Attachment] = key(ATTACHMENTS, "The diff, beside the spec, or a glob of diffs.")
    strip: int | None = key(
        WHOLE_NUMBER, "Leading folders to drop from its paths. If unset: a/ and b/, if it has them.", None
    )
    include: tuple[str, ...] = key(WORDS.listed(), "Apply it only to the files that fit these globs or folders.", ())
    exclude: tuple[str, ...] = key(WORDS.listed(), "Leave out the files that fit these, such as `tests/*`.", ())
    reverse: bool = key(FLAG, "Undo the diff, as `patch -R` does.", False)
    _parts: list[Part] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        diffs = [file for file in self.path if not file.name.endswith(_COVER_LETTER)]
        sources = [self._open(file) for file in diffs or self.path]
        names = [source.names_of(entry) for source in sources for entry in source.parsed.entries]
        if not any(map(self._wants, names)):
            first = sources[0]
            hint = f"its paths are like {without_folders(first.parsed.entries[0].name, first.prefix)}"
            with _blamed_on(first.file):
                raise Invalid("has no file that is wanted", hint, key="include" if self.include else "exclude")
        idle = [glob for glob in self.include if not any(_fits(each, [glob]) for each in names)]
        parts: list[Part] = []
        commits_before = 0
        if self.reverse:
            sources.reverse()
        for source in sources:
            source.parsed.gaps.extend(f"has no file that fits `{glob}`, of `include`" for glob in idle)
            for entry in source.parsed.entries:
                entry.commit += commits_before
            commits_before = source.parsed.entries[-1].commit + 1
            with _blamed_on(source.file):
                parts += self._parts_of(source)
        if self.strip:
            parts = _with_strays_marked(parts, self.strip)
        if len({part.path for part in parts}) < len(parts):
            from imagepatch.spec.steps.files.diff_series import as_series

            parts = as_series(parts)
        self._parts.extend(parts)

    def parts(self) -> list[Part]:
        return self._parts

    def _open(self, file: Attachment) -> _Source:
        with _blamed_on(file):
            parsed = parse_diff(file.data)
        prefix = 1 if any(entry.is_prefixed for entry in parsed.entries) else 0
        return _Source(file, parsed, prefix, prefix if self.strip is None else self.strip)

    def _wants(self, names: Set[str]) -> bool:
        return (not self.include or _fits(names, self.include)) and not _fits(names, self.exclude)

    def _parts_of(self, source: _Source) -> Iterator[Part]:
        wanted = [entry for entry in source.parsed.entries if self._wants(source.names_of(entry))]
        is_strip_a_guess = self.strip is None and bool(source.prefix)
        compared = tuple(_compared_folders(wanted)) if is_strip_a_guess else ()
        # Within one commit, a copy starts from the file as it was.
        wanted.sort(key=lambda entry: (entry.commit, not entry.is_copy))
        if self.reverse:
            wanted = [entry if entry.is_copy else entry.reversed() for entry in reversed(wanted)]
        for entry in wanted:
            if entry.refusal:
                raise entry.refusal
            readings = _readings(entry, source.strip, is_strip_a_guess=is_strip_a_guess)
            for step in _steps(entry, source, readings, is_reversed=self.reverse):
                yield Part(step.kind, step.path, step, compared, readings)


@contextlib.contextmanager
def _blamed_on(file: Attachment) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"names {file.name}, which {error}", error.hint, key=error.key or "path") from None


def _with_strays_marked(parts: list[Part], strip: int) -> list[Part]:
    """With `strip: 2`, a repository's `b/tests/new.py` would land beside the package of `b/python/pkg/old.py`."""

    def dropped(part: Part) -> str:
        assert isinstance(part.step, FileDiff)
        return "/".join(part.step.written.split("/")[1:strip])

    of_edits = {dropped(part) for part in parts if not isinstance(part.step, Create)}
    marked = []
    for part in parts:
        if isinstance(part.step, Create) and of_edits and dropped(part) not in of_edits:
            part = part._replace(step=replace(part.step, is_stray=True))
        marked.append(part)
    return marked


def _readings(entry: Entry, strip: int, *, is_strip_a_guess: bool) -> tuple[str, ...]:
    """If `diff` has compared two files with different names, either may be the target's."""
    paths = best_first(entry.compared, strip)
    is_same_path = len(paths) == 2 and paths[0] == paths[1]
    if is_strip_a_guess and not (is_same_path and all(is_in_tree(name, 0) for name in entry.compared)):
        return (*best_first(entry.compared, 0), *paths)  # in `../fork/x.cu` and `csrc/x.cu`, the tops are no prefixes
    return () if is_same_path else tuple(paths)


def _compared_folders(entries: Sequence[Entry]) -> list[str]:
    """`pkg` and `pkg.orig` for `diff -ru pkg.orig pkg`, but not git's prefixes."""
    tops = {name.partition("/")[0] for entry in entries for name in (entry.old, entry.new) if name}
    return sorted((top for top in tops if len(top) > 1), key=len)


def _fits(names: Set[str], globs: Sequence[str]) -> bool:
    return any(fits_glob(name, glob) for name in names for glob in globs)


def _remarks(name: str, parsed: Parsed) -> Remarks:
    return Remarks(
        gaps=tuple(f"{name} {gap}" for gap in parsed.gaps),
        cut_short=f"{name} is cut short in the hunk that ends on its line {parsed.last_line}",
    )


def _paths(entry: Entry, strip: int, readings: Sequence[str]) -> tuple[str, str]:
    """Before and after; empty where there is no file. The name of a copy outside the tree gives way to the other."""
    names = (entry.old, entry.new)
    if readings and not all(name is None or is_in_tree(name, strip) for name in names):
        old, new = ("" if name is None else readings[0] for name in names)
    else:
        old, new = ("" if name is None else stripped(name, strip, entry.line) for name in names)
    return old, new


def _steps(entry: Entry, source: _Source, readings: Sequence[str], *, is_reversed: bool) -> list[FileDiff]:
    old, new = _paths(entry, source.strip, readings)
    common: dict[str, Any] = {
        "commit": entry.commit,
        "hunks": tuple(entry.hunks),
        "hashes": entry.hashes,
        "executable": entry.executable,
        "remarks": _remarks(source.file.name, source.parsed),
        "source": source.file,
        "line": entry.line,
        "is_reversed": is_reversed,
        "written": entry.name,
    }
    if not new:
        return [Remove(path=old, was_executable=entry.deletes_executable, **common)]
    if not old:
        return [Create(path=new, **common)]
    if not entry.is_move:
        return [FileDiff(path=min(new, old, key=len), **common)]  # of `mod.py.orig` and `mod.py`
    arrive = Arrive(path=new, origin=old, keeps_origin=entry.is_copy, **common)
    if not entry.is_copy:
        return [arrive, Leave(path=old, destination=new, **common)]
    if is_reversed:
        common.update(hunks=(), hashes=())  # they are the copy's
        return [RemoveCopy(path=new, copy=arrive, **common)]
    return [arrive]
