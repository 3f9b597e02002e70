"""The `remove_file` step."""

from dataclasses import dataclass
from typing import ClassVar

from imagepatch.core.drift import Absent
from imagepatch.core.fields import Invalid
from imagepatch.core.trees.file import MISSING, File
from imagepatch.spec.location import Location
from imagepatch.spec.steps.base import Context, FileStep


@dataclass(frozen=True, kw_only=True)
class RemoveFile(FileStep):
    """Remove a file, whatever it holds."""

    creates_files: ClassVar[bool] = True  # in that it can be planned where there is no file

    def located(self, location: Location) -> Location:
        if len(location.file) != 1:  # of alternatives, its second run would take the next
            raise Invalid("takes one `file`", "write a step for each file, with its path")
        return location.literal()

    def plan(self, file: File, context: Context) -> File:
        return MISSING

    def weigh(self, file: File, context: Context) -> None:
        if file.content is None:
            found = "none, and nothing shows that this patch has removed it"
            fix = "correct `file`; if only some versions have the file, accept this"
            context.object_to(Absent("a file to remove", found, fix=fix, key="file", code="unproven"))
