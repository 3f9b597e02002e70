"""Keeps our marked block in a user's Dockerfile current."""

import os
import re
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.text import decode_leniently, encode_like
from imagepatch.writing.files import replace_file

_BEGIN, _END = "# imagepatch: begin", "# imagepatch: end"
_BACKTICK_ESCAPE = re.compile(r"(#.*\n)*?#\s*escape\s*=\s*`")
_FROM = re.compile(r"^[ \t]*FROM\s+[^\s:]", re.MULTILINE | re.IGNORECASE)


def update_block(path: str, fragment: str, *, write: bool) -> bool:
    """Returns whether the block was stale."""
    if not os.path.isfile(path):
        raise UsageError(f"there is no Dockerfile at {path}", "start one with its FROM line")
    data = Path(path).read_bytes()
    old = decode_leniently(data)
    new = _with_block(old, fragment, path)
    if write and new != old:
        replace_file(path, encode_like(data, new))
    return new != old


def _with_block(dockerfile: str, fragment: str, name: str) -> str:
    """The Dockerfile with its marked block replaced, or with one added at the end."""
    if _BACKTICK_ESCAPE.match(dockerfile):
        raise UsageError(f"{name} sets ` as its escape character, and the block needs \\", "remove the directive")
    if not _FROM.search(dockerfile):
        raise UsageError(f"{name} has no FROM line, so it is not a Dockerfile", "give --update the Dockerfile")
    if "\r\n" in dockerfile:
        fragment = fragment.replace("\n", "\r\n")
    begins, ends = _marker_lines(dockerfile, _BEGIN), _marker_lines(dockerfile, _END)
    if not begins and not ends:
        separator = "" if dockerfile.endswith("\n") else "\n"
        return dockerfile + separator + fragment
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        raise UsageError(f"{name} must have one `{_BEGIN}` line, and one `{_END}` line after it", "mend the markers")
    return dockerfile[: begins[0].start()] + fragment + dockerfile[ends[0].end() :]


def _marker_lines(dockerfile: str, marker: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"^{marker}\b.*\n?", dockerfile, re.MULTILINE))
