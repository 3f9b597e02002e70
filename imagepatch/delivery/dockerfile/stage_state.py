"""What our Dockerfile lines start from: the base image, and the user's own lines above them.

See "Environment replacement" and "Understand how CMD and ENTRYPOINT interact" in the Dockerfile reference.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from imagepatch.code.shell import Variables
from imagepatch.core.errors import UsageError
from imagepatch.delivery.dockerfile.block import Block
from imagepatch.delivery.dockerfile.stages import Instruction
from imagepatch.spec.image_config import ImageConfig


@dataclass(kw_only=True)
class Start:
    config: ImageConfig = field(default_factory=ImageConfig)
    knows_base: bool = False
    knows_command: bool = False
    # Values that differ from the base's. None stands for one that only the builder knows.
    changed: dict[str, str | None] = field(default_factory=dict)
    set_at: dict[str, str] = field(default_factory=dict)  # the place of the user's ENV line for each
    written_user: str = ""  # as the user's own USER line has it

    @classmethod
    def of_image(cls, config: ImageConfig) -> "Start":
        return cls(config=config, knows_base=True, knows_command=True)

    def assume(self, *, user: str | None, entrypoint: list[str] | None, command: list[str] | None) -> None:
        """Take what the user says of the base."""
        if user:
            self.config = self.config._replace(user=user)
        if entrypoint is not None:
            self.config = self.config._replace(entrypoint=entrypoint)
        if command is not None:
            self._set_command(command)

    def variable(self, name: str) -> str | None:
        """Empty if it is unset, and None if we can't tell."""
        if name in self.changed:
            return self.changed[name]
        return None if self.config.variables is None else self.config.variables.get(name, "")

    def follow(self, block: Block, *, to_the_end: bool = False) -> None:
        """Take in the instructions above the block, or all of its stage's, as the builder will."""
        shell = ["/bin/sh", "-c"]
        for stage in block.stage.lineage:
            has_own_command = False
            instructions = stage.instructions if to_the_end else block.above(stage)
            for instruction in instructions:
                if instruction.name == "SHELL":
                    shell = _words(instruction, shell)
                elif instruction.name == "CMD":
                    self._set_command(_words(instruction, shell))
                    has_own_command = True
                elif instruction.name == "ENTRYPOINT":
                    self.config = self.config._replace(entrypoint=_words(instruction, shell))
                    if not has_own_command:
                        self._set_command([])
                elif instruction.name == "USER":
                    self._follow_user(instruction, block, is_in_own_stage=stage is block.stage)
                elif instruction.name == "WORKDIR":
                    self._follow_workdir(instruction)
                elif instruction.name == "ARG":
                    self._follow_arg(instruction)
                elif instruction.name == "ENV":
                    self._follow_env(instruction, block.place_of(instruction))

    def _follow_workdir(self, instruction: Instruction) -> None:
        """If we can't tell it, the build finds itself there."""
        given = self._value_of(instruction.value)
        workdir = posixpath.join(self.config.workdir, given) if given else ""
        self.config = self.config._replace(workdir=workdir if workdir.startswith("/") else "")

    def _set_command(self, command: list[str]) -> None:
        self.config = self.config._replace(command=command)
        self.knows_command = True

    def _follow_user(self, instruction: Instruction, block: Block, *, is_in_own_stage: bool) -> None:
        user = self._value_of(instruction.value)
        if user is None and not is_in_own_stage and not _has_user_line(block):
            message = (
                f"{block.place_of(instruction)}: can't tell whom `USER {instruction.value}` means in a later stage"
            )
            raise UsageError(message, "repeat the USER line, with its ARG, in the stage that is patched")
        self.written_user = instruction.value if user is None else ""
        self.config = self.config._replace(user=instruction.value if user is None else user)

    def _follow_arg(self, instruction: Instruction) -> None:
        """--build-arg may give it any value. One of ENV wins over it."""
        for word in _split(instruction.value):
            name = word.partition("=")[0]
            if not self.variable(name):
                self.changed[name] = None

    def _follow_env(self, instruction: Instruction, place: str) -> None:
        values = {name: self._value_of(written) for name, written in assignments(instruction)}
        self.changed.update(values)
        self.set_at.update(dict.fromkeys(values, place))

    def _value_of(self, written: str) -> str | None:
        """A Dockerfile quotes and expands a word as a shell does."""
        shell = Variables()
        for name in re.findall(r"\$\{?(\w+)", written):
            value = self.variable(name)
            if value is None:
                return None
            shell.values[name] = value
        is_followed = len(_split(written)) <= 1 and not shell.read(f"_={written}")
        return shell.values.get("_") if is_followed else None


def _has_user_line(block: Block) -> bool:
    return any(each.name == "USER" for each in block.above(block.stage))


def assignments(instruction: Instruction) -> Iterator[tuple[str, str]]:
    """The names of an ENV line, each with its value as it is written."""
    words = _split(instruction.value)
    if words and "=" not in words[0]:  # the old form: ENV NAME value
        yield words[0], instruction.value.removeprefix(words[0]).strip()
        return
    for word in words:
        name, _, written = word.partition("=")
        yield name.strip("\"'"), written


def _split(value: str) -> list[str]:
    from dockerfile_parse.util import WordSplitter

    return list(WordSplitter(value).split(dequote=False))


def _words(instruction: Instruction, shell: list[str]) -> list[str]:
    """Of CMD and its like. What is not a JSON list is a line for the shell."""
    try:
        words = json.loads(instruction.value)
    except ValueError:
        words = None
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        return words
    return [*shell, instruction.value]
