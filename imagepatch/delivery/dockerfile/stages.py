"""The stages of a user's Dockerfile.

See "Format", "FROM" and "Here-Documents" in the Dockerfile reference.
"""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.core.errors import UsageError, choose_from

_HEREDOC = re.compile(r"""(?<!\S)\d*<<(-?)\s*(["']?)([\w.-]+)\2|"(?:[^"\\]|\\.)*"|'[^']*'""")


class Instruction(NamedTuple):
    name: str  # in capitals
    value: str
    line: int  # its first, from 0
    end: int  # the line after it


class Stage(NamedTuple):
    number: int
    name: str  # in lower case; empty if it has none
    base: str  # as its FROM line has it
    instructions: list[Instruction]  # with the FROM line
    parent: "Stage | None"

    @property
    def title(self) -> str:
        return self.name or str(self.number)

    @property
    def lineage(self) -> "list[Stage]":
        """The stages that it is built on, and then itself."""
        return [*self.parent.lineage, self] if self.parent else [self]

    @property
    def has_system(self) -> bool:
        """False for a stage that starts from scratch only to export some files."""
        first = self.lineage[0]
        if first.base != "scratch":
            return True
        return any(_brings_system(each) for stage in self.lineage for each in stage.instructions)


def _brings_system(instruction: Instruction) -> bool:
    if instruction.name == "COPY":
        return instruction.value.split()[-2:] == ["/", "/"]
    return instruction.name == "RUN" or (instruction.name == "ADD" and ".tar" in instruction.value)


def read_stages(lines: Sequence[str]) -> list[Stage]:
    stages: list[Stage] = []
    for instruction in _instructions(lines):
        if instruction.name == "FROM":
            stages.append(_new_stage(instruction, stages))
        elif stages:
            stages[-1].instructions.append(instruction)
    return stages


def _new_stage(start: Instruction, earlier: list[Stage]) -> Stage:
    words = [word for word in start.value.split() if not word.startswith("--")]
    base = words[0] if words else ""
    name = words[2].lower() if len(words) > 2 else ""
    parent = next((stage for stage in earlier if stage.name and stage.name == base.lower()), None)
    return Stage(len(earlier), name, base, [start], parent)


def stage_named(stages: Sequence[Stage], wanted: str, file: str) -> Stage:
    for stage in stages:
        if wanted.lower() in (stage.name, str(stage.number)):
            return stage
    raise UsageError(f"{file} has no stage {wanted}", choose_from(wanted, [stage.title for stage in stages]))


def _instructions(lines: Sequence[str]) -> list[Instruction]:
    """The parser knows neither here-documents nor blank lines within an instruction, so it gets comments for those."""
    shown = [line.rstrip("\r\n") if line.strip() else "#" for line in lines]
    instructions: list[Instruction] = []
    while len(parsed := _parse(shown)) > len(instructions):
        for instruction in parsed[len(instructions) :]:
            end = _end_of_heredocs(instruction, lines)
            instructions.append(instruction._replace(end=end))
            if end > instruction.end:
                shown[instruction.end : end] = ["#"] * (end - instruction.end)
                break
    return instructions


def _parse(lines: Sequence[str]) -> list[Instruction]:
    from dockerfile_parse import DockerfileParser

    parser = DockerfileParser(fileobj=io.BytesIO("\n".join(lines).encode(errors="replace")))
    return [
        Instruction(each["instruction"], each["value"].strip(), each["startline"], each["endline"] + 1)
        for each in parser.structure
        if each["instruction"] != "COMMENT"
    ]


def _end_of_heredocs(instruction: Instruction, lines: Sequence[str]) -> int:
    end = instruction.end
    if instruction.name not in ("RUN", "COPY", "ADD", "ONBUILD"):
        return end
    for dash, _, delimiter in _HEREDOC.findall(instruction.value):
        if not delimiter:  # a quotation
            continue
        for number in range(end, len(lines)):
            line = lines[number].rstrip("\r\n")
            if (line.lstrip("\t") if dash else line) == delimiter:
                end = number + 1
                break
    return end
