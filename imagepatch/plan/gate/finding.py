"""What a check has found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import FileChange


class Finding(NamedTuple):
    """Harm in the result that was not there before. It need not be in a file that was edited."""

    code: str
    path: str
    line: int | None
    expected: str
    found: str
    fix: str
    word: str = ""  # the name that it is about, if there is one

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same while edits move its line."""
        return self.code, self.path, re.sub(r"\d+", "", self.found)

    def likely_cause(self, changes: Sequence[FileChange]) -> str | None:
        """The path of the change that took its name away, or else its own if that was changed."""
        word = self.word.encode()
        for path, before, after in changes:
            stem = path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]
            is_gone = after.data is None and stem == self.word
            if is_gone or (word and (before.data or b"").count(word) > (after.data or b"").count(word)):
                return path
        return next((change.path for change in changes if change.path == self.path), None)

    def as_drift(self) -> Drift:
        return Drift(self.expected, self.found, code=self.code, path=self.path, line=self.line, fix=self.fix)
