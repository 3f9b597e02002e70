"""For each parser that we wrote: a function that may raise nothing, and inputs to start from."""

import contextlib
from functools import partial
from pathlib import Path

from imagepatch.code.index.index import Index
from imagepatch.code.match.pattern import Pattern, PatternError
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.fields import Attachment, Invalid
from imagepatch.core.trees.file import MISSING, File
from imagepatch.node.loader.cache import CacheError, parse_cache
from imagepatch.node.loader.elf import ElfError, parse_elf, parse_notes
from imagepatch.node.loader.gpu_code import parse_gpu_code
from imagepatch.node.loader.symbols import Definitions, parse_relocated, parse_tables, references_in
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.diff import Diff
from imagepatch.spec.steps.files.replace import Replace

CONTEXT = Context("fuzz", 1, "/x.py", "x", lambda _: None, lambda _: None, lambda _: MISSING, Index.empty())


def exercise(step, data):
    with contextlib.suppress(Drift, RecursionError):  # the planner reports both as drift
        step.undo(step.plan(File(data), CONTEXT), CONTEXT)


def pattern(data):
    """`find`, `with` and the code, with `?` between them."""
    find, new, code = [*data.split(b"?"), b"", b""][:3]
    with contextlib.suppress(PatternError, Invalid):
        patterns = [Pattern(text.decode(errors="replace")) for text in (find, new)]
        exercise(Replace(find=patterns[0], with_=patterns[1], count="all"), code)


def diff(data):
    """The diff and the file, with a NUL byte between."""
    text, _, file = data.partition(b"\0")
    with contextlib.suppress(Invalid, UsageError):
        for part in Diff(path=[Attachment("fuzz.patch", text)]).parts():
            exercise(part.step, file)


def symbols(data):
    tables = parse_tables(data)
    return Definitions(tables), references_in(tables)


def elf(data):
    for parse in (parse_elf, parse_notes, parse_relocated, symbols, partial(parse_gpu_code, gpu=90)):
        with contextlib.suppress(ElfError):
            parse(data)


def cache(data):
    with contextlib.suppress(CacheError):
        parse_cache(data)


TARGETS = {"pattern": pattern, "diff": diff, "elf": elf, "cache": cache}


def seeds(name):
    if name == "pattern":
        return [
            b"f($X, $$$A)?g($$$A, k=$X * 2)?y = f(a + b, (c),  # c\n d=[1, 2])",
            b"if $C:\n  $$$B?try:\n  $$$B\nexcept $C: $$$B?if a: b; c\nelif d:\n\t'''x\ny'''\n",
            b"def $F($$$P): $S?$F = lambda: [$$$P]?@d\ndef f(a, *, b=f'{x}'): return 1",
            b"[$$$A, $X.$N]?($X, $$$A)[$N]?x = [1, *a, b.c]",
        ]
    if name == "diff":
        head = (
            b'diff --git "a/\\303x" b/y\nold mode 100644\nnew mode 100755\nrename from x\nrename to y\nindex '
            b"1234567..89abcde\n"
        )
        hunks = b"--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline\n@@ -4,0 +5 @@\n+d\n\0a\nb\nc\r\n"
        return [hunks, head + hunks]
    paths = [Path("/etc/ld.so.cache")] if name == "cache" else Path("/usr/lib").glob("*/libdl.so.2")
    return [path.read_bytes() for path in paths]
