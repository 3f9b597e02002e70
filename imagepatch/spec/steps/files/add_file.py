"""The `add_file` step."""

import re
from dataclasses import dataclass
from typing import ClassVar

from imagepatch.code.match.matcher import could_be
from imagepatch.core.drift import Drift
from imagepatch.core.fields import FLAG, TEXT, Attachment, Invalid, Kind, key
from imagepatch.core.trees.file import MISSING, File
from imagepatch.spec.files import ATTACHMENT
from imagepatch.spec.location import Location
from imagepatch.spec.steps.base import Context, FileStep


def _permissions(text: str) -> int:
    if not re.fullmatch(r"(0o?)?[0-7]{3}", text):
        raise Invalid(f"{text!r} is not a mode", "write three octal digits, such as 0755")
    return int(text, 8)


@dataclass(frozen=True, kw_only=True)
class AddFile(FileStep):
    """Add a file."""

    creates_files: ClassVar[bool] = True
    overwrites: ClassVar[bool] = True

    exactly_one_of = ("content", "source")

    content: str | None = key(TEXT, "The file's text.", None)
    source: Attachment | None = key(ATTACHMENT, "A file beside the spec to copy.", None)
    mode: int | None = key(Kind(_permissions, {"type": ["string", "integer"]}), "Its permissions, in octal.", None)
    overwrite: bool = key(FLAG, "Replace a file with other content, which is otherwise drift.", False)

    def located(self, location: Location) -> Location:
        return location.literal()

    def plan(self, file: File, context: Context) -> File:
        data = self.source.data if self.source else (self.content or "").encode()
        mode = file.mode if self.mode is None else self.mode
        if file.data is None:
            return File(data, mode)
        if could_be(file.data, data):
            return File(file.data, mode)
        if not self.overwrite:
            fix = "choose another path, or set `overwrite: true`"
            raise Drift("no file, or one with this content", "one with other content", fix=fix)
        return File(data, mode)

    def undo(self, file: File, context: Context) -> File:
        return MISSING
