"""The ways to write one file's edit: steps where they can say it, and a diff for the rest."""

import posixpath
import re
from dataclasses import dataclass, field

from imagepatch.authoring.capture.edits import Edited
from imagepatch.authoring.capture.equivalence import gives, with_real_changes
from imagepatch.authoring.derive.as_patterns import Written
from imagepatch.authoring.derive.statement_edits import Positional
from imagepatch.authoring.derive.structural import TRIAL_ID, Deriver
from imagepatch.code.diffs.write import git_diff
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import File
from imagepatch.targets.view import View

_MOST_BANS = 6
_MOST_BYTES_IN_A_SPEC = 100_000  # of one new file


@dataclass(eq=False)
class Form:
    """It gets plainer each time that it fails its proof."""

    edit: Edited
    target: dict[str, str]  # its `module` or its `file`
    positional: Positional
    steps: list[Written] = field(default_factory=list)
    rest: tuple[File, File] | None = None  # what a diff has to do after the steps
    reasons: list[str] = field(default_factory=list)  # why it needs a diff
    is_copied: bool = False  # the edited file goes beside the spec, whole
    _banned: list[Written] = field(default_factory=list)

    def __post_init__(self) -> None:
        old, new = self.edit.old.data, self.edit.new.data
        is_large = old is None and len(new or b"") > _MOST_BYTES_IN_A_SPEC
        if new is not None and (is_large or b"\0" in (old or b"") + new):
            self.is_copied = True
        elif old is None and new is not None:
            self.steps = [{"add_file": {"content": new.decode(errors="replace"), **mode_of(self.edit.new)}}]
        elif new is None:
            self._as_diff("the file is deleted")
        elif not self.edit.path.endswith(".py"):
            self._as_diff("the file is not Python")
        else:
            self._derive()

    def _derive(self) -> None:
        _, path, old, new = self.edit
        try:
            deriver = Deriver(read_source(new.data or b""), path, module_of(path), self.positional, self._banned)
            self.steps, result, self.reasons = deriver.derive(read_source(old.data or b""))
            before = old.holding(result.data)
        except (Drift, RecursionError):
            self._as_diff("the file can't be parsed, or its encoding changes")
            return
        if old.is_executable != new.is_executable:
            self.reasons.append("the file's mode changes")
        elif not self.reasons and not (self.steps and gives(path, before, new)):
            self.reasons.append("the edit removes a comment")
        self.rest = (before, new.holding(with_real_changes(result.data, new.data or b""))) if self.reasons else None
        if marking := self._steps_that_mark_the_diff():
            self._banned += marking
            self._derive()

    def _steps_that_mark_the_diff(self) -> list[Written]:
        """The comment that `delete` leaves names the patch and the step's number, so a diff must not rest on it."""
        if not self.rest:
            return []
        diff = git_diff(self.edit.path, *self.rest)
        numbers = {
            int(number or 1) for number in re.findall(rb"removed by %b(?:, step (\d+))?" % TRIAL_ID.encode(), diff)
        }
        return [step for number, step in enumerate(self.steps, 1) if number in numbers and "delete" in step]

    def _as_diff(self, reason: str) -> None:
        self.steps, self.rest, self.reasons = [], (self.edit.old, self.edit.new), [reason]

    def simplify(self, step: Written | None, problem: str) -> bool:
        """Do without a step, or without them all. Returns False if there is no plainer form."""
        if step and "add_file" not in step and len(self._banned) < _MOST_BANS:
            self._banned.append(step)
            self._derive()
        elif self.steps:
            self._as_diff(f"steps failed their proof: {problem}")
        elif self.rest and self.edit.new.data is not None and not self.edit.path.endswith(".py"):
            self.rest, self.reasons, self.is_copied = None, [], True
        else:
            return False
        return True


def mode_of(file: File) -> dict[str, str]:
    return {"mode": f"{file.mode:04o}"} if file.is_executable else {}


def module_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def target_of(edit: Edited, view: View) -> dict[str, str]:
    """What lies loose in a checkout is no module: in the image its name may mean another one, or none."""
    module = module_of(edit.path)
    folders = [edit.path[:offset] for offset, character in enumerate(edit.path) if character == "/"]
    is_in_package = any(view.tree.is_file(posixpath.join(edit.root, folder, "__init__.py")) for folder in folders)
    is_module = edit.path.endswith(".py") and all(part.isidentifier() for part in module.split("."))
    is_loose = not is_in_package and edit.root in view.paths[:1]
    if is_module and not is_loose and edit.old.data is not None:
        return {"module": module}
    return {"file": edit.path}
