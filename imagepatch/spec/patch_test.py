"""A patch's own test."""

from dataclasses import dataclass
from typing import ClassVar

from imagepatch.core.fields import FLAG, TEXT, WHOLE_NUMBER, Invalid, Kind, key


def _argument(text: str) -> str:
    if "\0" in text:
        raise Invalid("holds a NUL, which no command can be given")
    return text


_ARGUMENT = Kind(_argument, TEXT.schema)


@dataclass(frozen=True, kw_only=True)
class PatchTest:
    """It should fail without the patch, and exit with 0 once the patch is in."""

    exactly_one_of: ClassVar[tuple[str, ...]] = ("python", "command")

    python: str | None = key(_ARGUMENT._replace(shape="python"), "Code for the target's own Python.", None)
    command: tuple[str, ...] | None = key(_ARGUMENT.listed(), "Or a program and its arguments, with no shell.", None)
    timeout: int = key(WHOLE_NUMBER, "The seconds after which a run has failed.", 300)
    gpu: bool = key(FLAG, "Skip the test where there is no GPU.", False)

    def __post_init__(self) -> None:
        if self.python is not None and not self.python.strip():
            raise Invalid("is empty, so it could never fail", key="python")
        if self.command is not None and not (self.command and self.command[0]):
            raise Invalid("names no program", key="command")
        if self.command and len(self.command) == 1 and " " in self.command[0] and not self.command[0].startswith("/"):
            raise Invalid("is a list of words, and no line for a shell", "write it like [pytest, -x]", key="command")
        if not self.timeout:
            raise Invalid("must be at least 1", key="timeout")
