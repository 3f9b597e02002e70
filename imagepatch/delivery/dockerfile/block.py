"""Keeps our marked block in a user's Dockerfile current."""

import os
import re
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.text import encode_like
from imagepatch.delivery.docker_text import docker_text
from imagepatch.delivery.dockerfile.stages import Instruction, Stage, read_stages, stage_named
from imagepatch.delivery.folder.atomic_files import replace_file

_BEGIN, _END = "# imagepatch: begin", "# imagepatch: end"
_BACKTICK_ESCAPE = re.compile(r"(#.*\n)*?#\s*escape\s*=\s*`")  # "Parser directives" in the Dockerfile reference


class Block:
    """Its place: where it is now, unless that is not in the wanted stage; or else the end of that stage."""

    def __init__(self, path: str, wanted_stage: str | None) -> None:
        if not os.path.isfile(path):
            raise UsageError(f"there is no Dockerfile at {path}", "start one with its FROM line")
        self.path = path
        self._data = Path(path).read_bytes()
        self._text = docker_text(self._data, path)
        if _BACKTICK_ESCAPE.match(self._text):
            raise UsageError(f"{path} sets ` as its escape character, and the block needs \\", "remove the directive")
        self._lines = re.findall(r".*\n|.+", self._text)
        self._old = self._marked_lines()
        # Blank lines in its place keep the numbers of the others.
        stages = read_stages(["\n" if number in self._old else line for number, line in enumerate(self._lines)])
        if not stages:
            raise UsageError(f"{path} has no FROM line, so it is not a Dockerfile", "give --update the Dockerfile")
        self.stage = self._chosen(stages, wanted_stage)
        self._start = self._old.start if self._holder(stages) is self.stage else self._end_of_stage(stages)

    def above(self, stage: Stage) -> list[Instruction]:
        """A stage's instructions that take effect before the block."""
        return [each for each in stage.instructions if each.line < self._start]

    @property
    def below(self) -> list[Instruction]:
        return [each for each in self.stage.instructions if each.line >= self._start]

    def place_of(self, instruction: Instruction) -> str:
        return f"{self.path}:{instruction.line + 1}"

    def update(self, fragment: str, *, write: bool) -> bool:
        """Returns whether the block was stale."""
        newline = "\r\n" if "\r\n" in self._text else "\n"
        lines = ["" if number in self._old else line for number, line in enumerate(self._lines)]
        before, after = "".join(lines[: self._start]), "".join(lines[self._start :])
        if not before.endswith("\n"):
            before += newline
        new = before + fragment.replace("\n", newline) + after
        if write and new != self._text:
            replace_file(self.path, encode_like(self._data, new))
        return new != self._text

    def _marked_lines(self) -> range:
        begins, ends = self._lines_with(_BEGIN), self._lines_with(_END)
        if not begins and not ends:
            return range(0)
        if len(begins) != 1 or len(ends) != 1 or ends[0] < begins[0]:
            message = f"{self.path} must have one `{_BEGIN}` line, and one `{_END}` line after it"
            raise UsageError(message, "mend the markers")
        return range(begins[0], ends[0] + 1)

    def _lines_with(self, marker: str) -> list[int]:
        return [number for number, line in enumerate(self._lines) if re.match(rf"{marker}\b", line)]

    def _holder(self, stages: list[Stage]) -> Stage | None:
        earlier = [stage for stage in stages if stage.instructions[0].line < self._old.start]
        return earlier[-1] if earlier else None

    def _chosen(self, stages: list[Stage], wanted: str | None) -> Stage:
        stage = stage_named(stages, wanted, self.path) if wanted else self._holder(stages) or stages[-1]
        if stage.has_system or (wanted and len(stage.instructions) > 1):
            return stage
        titles = ", ".join(each.title for each in stages if each.has_system) or "none"
        raise UsageError(
            f"{self.place_of(stage.instructions[0])}: the stage {stage.title} starts from scratch, and has no Python",
            f"name the stage of the training image with --stage; those that could be are {titles}",
        )

    def _end_of_stage(self, stages: list[Stage]) -> int:
        """Comments above the next FROM line belong to that."""
        return len(self._lines) if self.stage is stages[-1] else self.stage.instructions[-1].end
