"""GitHub's workflow commands, which become annotations on the spec's lines."""

import re
from collections.abc import Sequence

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Result
from imagepatch.report.entries import entries


def _encoded(text: str, special: str) -> str:
    return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found.group()):02X}", text)


def _annotation(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={_encoded(str(value), ':,')}" for name, value in properties.items())
    return f"::{level} {listed}::{_encoded(message, '')}"


def render(results: Sequence[Result]) -> str:
    found = list(entries(results))
    lines = [
        _annotation(
            e.level.replace("note", "notice"), e.text, **(e.origin._asdict() if e.origin else {}), title=e.title
        )
        for e in found
        if e.level
    ]
    return "\n".join([*lines, f"imagepatch: {len(found)} checked, {sum(e.level == 'error' for e in found)} failed"])


def render_error(error: ImagepatchError) -> str:
    place = re.match(r"(.+?):(\d+): ", error.message)
    return _annotation(
        "error", str(error), **({"file": place[1], "line": place[2]} if place else {}), title="imagepatch"
    )
