"""What the steps have in common that can follow their code out of the definition that `in` names."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import FLAG, key
from imagepatch.core.trees.file import File
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.count_key import Counted


@dataclass(frozen=True, kw_only=True)
class Following(Counted, PythonStep):
    follow: bool = key(FLAG, "If the code has left what `in` names, look in the whole module, with a warning.", False)

    if TYPE_CHECKING:

        @property
        def in_(self) -> tuple[str, ...]: ...

    @property
    def has_pattern(self) -> bool:
        """Whether there is anything to look for besides `in`."""
        return True

    def plan(self, file: File, context: Context) -> File:
        if wide := self.followed(file, context):
            context.warn(f"its code is not in {' or '.join(self.in_)} any more, but elsewhere in the module")
            return wide.plan(file, context)
        return super().plan(file, context)

    def undo(self, file: File, context: Context) -> File:
        wide = self.followed(file, context)
        return wide.undo(file, context) if wide else super().undo(file, context)

    def followed(self, file: File, context: Context) -> "Following | None":
        """The step for the whole module, if that leaves no doubt while the step as it is written finds too little."""
        if not (self.follow and self.in_ and self.has_pattern):
            return None
        narrow = dataclasses.replace(self, follow=False)
        try:
            if not narrow._has_doubts(file, context):
                return None
        except Absent:
            pass
        except Drift:
            return None
        wide = dataclasses.replace(narrow, in_=())  # type: ignore[call-arg]
        try:
            result = wide.plan(file, context.silenced())  # beside it, what is left at the old place shows
            return None if wide._has_doubts(file, context) or wide._has_doubts(result, context) else wide
        except Drift:
            return None

    def _has_doubts(self, file: File, context: Context) -> bool:
        """About where its code is."""
        objections: list[Drift] = []
        context = context.silenced()._replace(object_to=objections.append)
        if self.plan(file, context) == file:
            self.weigh(file, context)
        return any(drift.code in ("unproven", "ambiguous") for drift in objections)
