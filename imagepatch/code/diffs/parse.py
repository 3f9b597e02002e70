"""Reads unified, context, git and mail-format diffs. A line that might hold a change is either read or refused.

The libraries for this work on text and lose what we need: carriage returns, modes, and a missing last newline.
"""

import re
from dataclasses import dataclass, field, replace

from imagepatch.code.diffs.blob import has_hash
from imagepatch.code.diffs.context_format import CHANGED, HUNK_START, at_context_names, read_context_hunk
from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.diffs.lines import split_lines
from imagepatch.code.diffs.mail import ENCODED, as_made, decoded_mails
from imagepatch.code.diffs.names import are_prefixed, git_names, unquoted
from imagepatch.code.diffs.reader import HUNK_HEADER, Reader, read_hunk
from imagepatch.code.diffs.scope import reversed_hunks
from imagepatch.core.fields import Invalid
from imagepatch.core.text import decode_leniently

_HEADER = re.compile(
    rb"((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:\w*similarity )?index) (.*)"
)
_HASHES = re.compile(rb"([0-9a-f]{7,})\.\.([0-9a-f]{7,})")
_EPOCH = re.compile(rb"\t(19(70-01-01|69-12-31) |(Thu Jan  1|Wed Dec 31) [\d:]{8} 19(70|69))")
_NO_FILE = "/dev/null"
_BY_PRODUCT = re.compile(rb"__pycache__|(\.pyc|\.orig|\.rej|\.swp|~|: \.git|: \.imagepatch)\s*$")
# Fingerprints hold the count of these lines.
_NEXT_COMMIT = re.compile(rb"From [0-9a-f]{40} |Subject: ")
_NEXT_MESSAGE = re.compile(rb"From[ :]|Subject: |commit [0-9a-f]{7}|[0-9a-f]{7,64} |# HG changeset")
_SEPARATOR = re.compile(rb"-{2,}\s*$|-{4,}\S+--\s*$|--[\w=.-]{16,}\s*$")  # a rule, or a MIME boundary
_BULLET = re.compile(rb"- \w")
_BINARY = re.compile(rb"GIT binary patch|Binary files .* differ")
_BINARY_FILES = re.compile(rb"Binary files (.*) and (.*) differ")
_OTHER_FORMAT = re.compile(
    rb"\*{15}.*\n\*\*\* \d"  # a hunk of diff -c, away from its file
    rb"|\d+(,\d+)?[acd]\d+(,\d+)?\n[<>]"  # diff, with no option
    rb"|(Files|Symbolic links) .* and .* differ\n|File .* is a .* while file "
)
_PAIRED_HEADERS = {b"old mode": b"new mode", b"deleted file mode": b"new file mode", b"rename from": b"rename to"}
_OPPOSITE_HEADERS = _PAIRED_HEADERS | {new: old for old, new in _PAIRED_HEADERS.items()}


@dataclass
class Entry:
    """One file of a diff. A path of None means that the file is created or deleted."""

    line: int
    commit: int
    old: str | None = ""
    new: str | None = ""
    # Of the two files that `diff` has compared, even if one was missing. git and /dev/null leave no such choice.
    compared: tuple[str, ...] = ()
    is_context_format: bool = False
    is_prefixed: bool = False  # its names start with a/ and b/, or the like
    headers: dict[bytes, bytes] = field(default_factory=dict)
    hunks: list[Hunk] = field(default_factory=list)
    lines: range = range(0)  # of the diff, from 0
    refusal: Invalid | None = None  # why it can't be applied; it can still be left out

    @property
    def name(self) -> str:
        """As the diff writes it."""
        return self.new or self.old or ""

    @property
    def is_copy(self) -> bool:
        return b"copy from" in self.headers

    @property
    def is_move(self) -> bool:
        return b"rename from" in self.headers or self.is_copy

    @property
    def hashes(self) -> tuple[str, ...]:
        """git's, of the file before and after."""
        hashes = _HASHES.match(self.headers.get(b"index", b""))
        return (hashes[1].decode(), hashes[2].decode()) if hashes else ()

    @property
    def executable(self) -> bool | None:
        mode = self.headers.get(b"new mode") or self.headers.get(b"new file mode")
        return bool(int(mode, 8) & 0o100) if mode else None

    @property
    def deletes_executable(self) -> bool:
        return bool(int(self.headers.get(b"deleted file mode", b"0"), 8) & 0o100)

    def reversed(self) -> "Entry":
        """The entry that undoes this one. A copy has none."""
        headers = {_OPPOSITE_HEADERS.get(name, name): value for name, value in self.headers.items()}
        if self.hashes:
            headers[b"index"] = "..".join(self.hashes[::-1]).encode()
        hunks = reversed_hunks(self.hunks)
        if self.old and self.new and not self.is_move:
            return replace(self, headers=headers, hunks=hunks)
        return replace(self, headers=headers, hunks=hunks, old=self.new, new=self.old)


@dataclass
class Parsed:
    entries: list[Entry] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # each goes on from the diff's name
    last_line: int = 0
    lines: list[bytes] = field(default_factory=list)  # as they were read: in UTF-8, with mails decoded


def parse_diff(data: bytes) -> Parsed:
    reader = _open(data)
    parsed = Parsed(lines=reader.lines)
    commit = 0
    while line := reader.peek():
        if _at_entry(reader):
            parsed.entries.append(_read_entry(reader, commit))
            _refuse_stray_changes(reader, parsed.entries[-1])
            continue
        _refuse_unreadable(reader)
        if _NEXT_COMMIT.match(line):
            commit += 1
        if re.match(rb"Only in .*: ", line) and not _BY_PRODUCT.search(line):
            note = line.decode(errors="replace").strip()
            parsed.gaps.append(f"says `{note}`, which changes nothing; `diff -N` includes such files")
        reader.take()
    if not parsed.entries:
        raise Invalid("holds no unified or context diff", "make it with `git diff`, `git format-patch` or `diff -u`")
    parsed.last_line = reader.line_number
    # git ends every line, but so many editors don't that this is no reason to refuse.
    if parsed.entries[-1].hashes and reader.ends_within_an_added_line():
        parsed.gaps.append(f"may be cut short: its line {parsed.last_line} has no ending")
    return parsed


def _open(data: bytes) -> Reader:
    utf8 = decode_leniently(data).encode(errors="surrogateescape")  # PowerShell's `>` writes UTF-16
    decoded = decoded_mails(utf8)
    return Reader(split_lines(as_made(decoded)), is_decoded=decoded != utf8)


def _at_entry(reader: Reader) -> bool:
    has_names = reader.at_file_names() or at_context_names(reader)
    return has_names or reader.peek().startswith(b"diff --git ") or bool(_BINARY_FILES.match(reader.peek()))


def _refuse_unreadable(reader: Reader) -> None:
    line = reader.peek()
    if _BINARY.match(line):
        raise _binary(reader)
    if HUNK_HEADER.match(line) or line.startswith((b"diff --cc ", b"diff --combined ")):
        raise reader.error("a hunk that belongs to no single file")
    if _OTHER_FORMAT.match(line + reader.peek(1)):
        raise reader.error("a change that is not a unified diff", "make it with `git diff` or `diff -u`")
    if ENCODED.match(line):
        raise reader.error("an encoded mail that doesn't start with its headers", "save the mails as an mbox file")


def _binary(reader: Reader) -> Invalid:
    return reader.error("a binary diff", "leave that file out with `exclude`, or add it with an `add_file` step")


def _refuse_stray_changes(reader: Reader, entry: Entry) -> None:
    """Looks at what follows a file's last hunk, as far as the next file, message or signature."""
    marks = (b"+", b"-", b"@@", CHANGED) if entry.is_context_format else (b"+", b"-", b"@@")
    follows_prose = False
    ahead = 0
    while line := reader.peek(ahead):
        following = reader.peek(ahead + 1)
        is_next_file = line.startswith(b"diff --git ") or (line.startswith(b"--- ") and following.startswith(b"+++ "))
        is_next_file = is_next_file or at_context_names(reader, ahead)
        is_signature = line.rstrip() == b"--" and not following.startswith((b"+", b"-"))
        if is_next_file or is_signature or HUNK_HEADER.match(line) or _NEXT_MESSAGE.match(line):
            return
        if line.startswith(b"diff -") and not following:
            raise reader.error("a file header without a change", ahead=ahead)
        is_harmless = _SEPARATOR.match(line) or (follows_prose and _BULLET.match(line))
        if line.startswith(marks) and not is_harmless:
            raise reader.error("more lines than the hunk's header counts", ahead=ahead)
        follows_prose = follows_prose or line[:1].isalpha()
        ahead += 1


def _read_entry(reader: Reader, commit: int) -> Entry:
    entry = Entry(reader.line_number, commit)
    start = reader.position
    if reader.peek().startswith(b"diff --git "):
        _read_git_header(reader, entry)
    if _BINARY.match(reader.peek()):
        _pass_over_binary(reader, entry)
    elif reader.at_file_names() or at_context_names(reader):
        _read_names_and_hunks(reader, entry)
    elif _promises_hunks(entry):
        raise reader.error("a file header without its hunks")
    if b"new file mode" in entry.headers:
        entry.old = None
    if b"deleted file mode" in entry.headers:
        entry.new = None
    has_change = entry.hunks or entry.headers.keys() - {b"index", b"old mode", b"similarity index"}
    if not (entry.old or entry.new) or not (has_change or entry.refusal):
        raise reader.error("a file header without a name or a change")
    entry.lines = range(start, reader.position)
    return entry


def _pass_over_binary(reader: Reader, entry: Entry) -> None:
    """Its content, if the diff has that, reads as prose."""
    entry.refusal = entry.refusal or _binary(reader)
    names = _BINARY_FILES.match(reader.take())
    if names and not entry.new:
        entry.old, entry.new = (None if name == _NO_FILE.encode() else unquoted(name) for name in names.groups())
        entry.is_prefixed = are_prefixed(entry.old, entry.new)


def _promises_hunks(entry: Entry) -> bool:
    """Whether git's header says that the content changes."""
    if entry.headers.get(b"similarity index", b"100%") != b"100%":
        return True
    contents = {short for short in entry.hashes if short.strip("0") and not has_hash(b"", short)}
    return bool(contents) and len(set(entry.hashes)) == 2


def _read_names_and_hunks(reader: Reader, entry: Entry) -> None:
    entry.is_context_format = at_context_names(reader)
    hunk_start, read = (HUNK_START, read_context_hunk) if entry.is_context_format else (b"@@", read_hunk)
    old_line, new_line = reader.take(), reader.take()
    while reader.peek().startswith(hunk_start):
        entry.hunks.append(read(reader))
    if not entry.hunks:
        raise reader.error("file names without a hunk")
    names = (_written_name(old_line), _written_name(new_line))
    if not entry.name and _NO_FILE not in names:
        entry.compared = names
    entry.old = _name(old_line, is_empty=not any(hunk.old for hunk in entry.hunks))
    entry.new = _name(new_line, is_empty=not any(hunk.new for hunk in entry.hunks))
    if not entry.is_move and are_prefixed(entry.old, entry.new):
        entry.is_prefixed = True


def _name(line: bytes, is_empty: bool) -> str | None:
    """From a `---` or `+++` line. `diff -N` marks a missing file by its date."""
    name = _written_name(line)
    if name == _NO_FILE or (is_empty and _EPOCH.search(line)):
        return None
    return name


def _written_name(line: bytes) -> str:
    return unquoted(line[len(b"--- ") :].partition(b"\t")[0].rstrip())


def _read_git_header(reader: Reader, entry: Entry) -> None:
    entry.old, entry.new = git_names(reader.take().removeprefix(b"diff --git ").rstrip(b"\n"))
    while header := _HEADER.match(reader.peek()):
        name, value = header[1], header[2].strip()
        mode = _mode_in(name, value)
        if mode is not None and not re.fullmatch(rb"100[0-7]{3}", mode):
            hint = "a diff may change regular files only; leave this one out with `exclude`"
            entry.refusal = entry.refusal or reader.error("a change to a link or a submodule", hint)
        entry.headers[name] = value
        reader.take()
    if entry.is_move:
        _name_the_move(reader, entry)
    else:
        entry.is_prefixed = are_prefixed(entry.old, entry.new)


def _mode_in(header: bytes, value: bytes) -> bytes | None:
    if header.endswith(b"mode"):
        return value
    if header == b"index" and len(value.split()) > 1:
        return value.split()[1]
    return None


def _name_the_move(reader: Reader, entry: Entry) -> None:
    """`rename from` and `rename to` never have a prefix. They get one if the `diff --git` line has."""
    verb = b"copy" if entry.is_copy else b"rename"
    if verb + b" to" not in entry.headers:
        raise reader.error("half of a rename")
    old, new = unquoted(entry.headers[verb + b" from"]), unquoted(entry.headers[verb + b" to"])
    # With spaces in them the two names may have been split wrongly, but their length holds.
    entry.is_prefixed = len(f"{entry.old}{entry.new}") > len(old + new) + 1
    entry.old, entry.new = (f"a/{old}", f"b/{new}") if entry.is_prefixed else (old, new)
