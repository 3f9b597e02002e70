import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO

import click

from imagepatch.cli.options import format_option
from imagepatch.core.errors import UsageError
from imagepatch.diagnose.explain import explain


@click.command("explain")
@click.argument("log", type=click.File("rb"))
@format_option("text", "json")
def command(log: IO[bytes], format_: str) -> None:
    """Name the likely cause of the errors in a log (- for standard input).

    \b
    Example:
      imagepatch explain slurm-1234.out
    """
    name = str(getattr(log, "name", "-"))
    try:
        diagnosis = explain(_lines(log), name)
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise UsageError(f"{name} can't be read: {error}", "unpack it first") from None
    nothing = "no known error is in this log; `imagepatch doctor` looks at the node itself"
    click.echo(diagnosis.as_json() if format_ == "json" else diagnosis.as_text() if diagnosis.findings else nothing)
    raise SystemExit(0 if diagnosis.ok else 1)


def _lines(log: IO[bytes]) -> Iterator[str]:
    stream = io.BufferedReader(log)  # type: ignore[type-var]
    start = stream.peek(2)[:2]
    encoding = "utf-16" if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
    text = io.TextIOWrapper(
        gzip.GzipFile(fileobj=stream) if start == b"\x1f\x8b" else stream, encoding, "replace", newline="\n"
    )
    return iter(lambda: text.readline(1 << 20), "")  # a progress bar can make one endless line
