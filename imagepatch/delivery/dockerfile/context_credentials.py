"""Keeps an overlay's credentials out of a user's own build, where only the context's .dockerignore can do that."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.delivery.dockerignore import IGNORE_FILE, DockerIgnore, line_for
from imagepatch.delivery.overlay import Overlay, unignored, untracked_credentials


class MissingLines(NamedTuple):
    path: str  # of an ignore file
    lines: list[str]

    def add(self) -> None:
        path = Path(self.path)
        ends_a_line = not path.exists() or path.read_bytes()[-1:] in (b"", b"\n")
        with open(path, "ab") as file:
            file.write(os.fsencode(("" if ends_a_line else "\n") + "".join(f"{line}\n" for line in self.lines)))

    def refusal(self) -> UsageError:
        message = f"an overlay would put untracked files with credentials into the image: {', '.join(self.lines)}"
        return UsageError(message, f"add those lines to {self.path}, as --update does; a leading ! includes the file")


def missing_lines(overlays: Sequence[Overlay], context: str, dockerfile: str | None) -> list[MissingLines]:
    """BuildKit reads a Dockerfile's own ignore file, if it has one, and other builders the context's."""
    paths = [os.path.normpath(os.path.join(context, IGNORE_FILE))]
    if dockerfile and os.path.isfile(dockerfile + IGNORE_FILE):
        paths.append(dockerfile + IGNORE_FILE)
    missing = [MissingLines(path, _lines(overlays, context, DockerIgnore(path))) for path in paths]
    return [each for each in missing if each.lines]


def _lines(overlays: Sequence[Overlay], context: str, rules: DockerIgnore) -> list[str]:
    named = {os.path.relpath(overlay.source, context) for overlay in overlays}
    found = []
    for overlay in overlays:
        if os.path.isdir(overlay.source):
            entries = list(unignored(overlay.source, context, rules))
            found += untracked_credentials(overlay.source, context, entries, rules)
    for relative in found:
        if not relative.isprintable():
            raise UsageError(f"{relative!r} holds credentials, and no {IGNORE_FILE} can name it", "rename it")
    return [line_for(relative) for relative in dict.fromkeys(found) if relative not in named]
