"""The `diff` step."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from imagepatch.code.diffs.names import fits_glob, stripped, without_folders
from imagepatch.code.diffs.parse import Entry, Parsed, parse_diff
from imagepatch.core.fields import ATTACHMENT, WHOLE_NUMBER, WORDS, Attachment, Invalid, key
from imagepatch.spec.steps.base import Part, Step
from imagepatch.spec.steps.files.file_diff import Arrive, Create, FileDiff, Leave, Remarks, Remove


@dataclass(frozen=True, kw_only=True)
class Diff(Step):
    """Apply a unified, git or mail-format diff."""

    path: Attachment = key(ATTACHMENT, "The diff, beside the spec.")
    strip: int | None = key(
        WHOLE_NUMBER, "Leading folders to drop from its paths. If unset: a/ and b/, if it has them.", None
    )
    include: tuple[str, ...] = key(WORDS.listed(), "Apply it only to the files that fit these globs or folders.", ())
    exclude: tuple[str, ...] = key(WORDS.listed(), "Leave out the files that fit these, such as `tests/*`.", ())
    files: list[FileDiff] = field(default_factory=list, init=False)
    compared: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        try:
            self._read()
        except Invalid as error:
            raise Invalid(f"names {self.path.name}, which {error}", error.hint, key=error.key or "path") from None

    def _read(self) -> None:
        parsed = parse_diff(self.path.data)
        prefix = 1 if any(entry.is_prefixed for entry in parsed.entries) else 0
        strip = prefix if self.strip is None else self.strip
        # A glob may start at the import root or at the top of the repository.
        paths = [{without_folders(entry.name, count) for count in (prefix, strip)} - {""} for entry in parsed.entries]
        wanted = [entry for entry, names in zip(parsed.entries, paths, strict=True) if self._wants(names)]
        if not wanted:
            example = without_folders(parsed.entries[0].name, prefix)
            hint = f"its paths are like {example}"
            raise Invalid("has no file that is wanted", hint, key="include" if self.include else "exclude")
        idle = [glob for glob in self.include if not any(_fits(names, [glob]) for names in paths)]
        parsed.gaps += [f"has no file that fits `{glob}`, of `include`" for glob in idle]
        if self.strip is None and prefix:
            self.compared.extend(_compared_folders(wanted))
        remarks = _remarks(self.path.name, parsed)
        # Within one commit, a copy starts from the file as it was.
        for entry in sorted(wanted, key=lambda entry: (entry.commit, not entry.is_copy)):
            if entry.refusal:
                raise entry.refusal
            self.files.extend(_parts(entry, strip, remarks, self.path))

    def _wants(self, names: Set[str]) -> bool:
        return (not self.include or _fits(names, self.include)) and not _fits(names, self.exclude)

    def parts(self) -> list[Part]:
        return [Part(file.kind, file.path, file, tuple(self.compared)) for file in self.files]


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


def _parts(entry: Entry, strip: int, remarks: Remarks, source: Attachment) -> list[FileDiff]:
    old = None if entry.old is None else stripped(entry.old, strip, entry.line)
    new = None if entry.new is None else stripped(entry.new, strip, entry.line)
    common: dict[str, Any] = {
        "commit": entry.commit,
        "hunks": tuple(entry.hunks),
        "hashes": entry.hashes,
        "executable": entry.executable,
        "remarks": remarks,
        "source": source,
        "line": entry.line,
        "written": entry.name,
    }
    if not new:
        return [Remove(path=old or "", **common)]
    if not old:
        return [Create(path=new, **common)]
    if not entry.is_move:
        return [FileDiff(path=min(new, old, key=len), **common)]  # of `mod.py.orig` and `mod.py`
    arrive = Arrive(path=new, origin=old, keeps_origin=entry.is_copy, **common)
    return [arrive] if entry.is_copy else [arrive, Leave(path=old, destination=new, **common)]
