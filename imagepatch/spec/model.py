"""A loaded spec."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from imagepatch.core.codes import ACCEPTABLE, FIRM
from imagepatch.core.errors import choose_from
from imagepatch.core.fields import DOTTED_NAME, FLAG, MODULES, WORDS, Invalid, Kind, key, matching, one_of, record
from imagepatch.core.record import Author, Stage, Version
from imagepatch.core.results import Origin
from imagepatch.spec.fingerprint import fingerprint
from imagepatch.spec.location import Condition, Location
from imagepatch.spec.patch_test import PatchTest
from imagepatch.spec.steps.base import FileStep, PackageStep, Step

if TYPE_CHECKING:
    from packaging.requirements import Requirement

    from imagepatch.spec.steps.image.base import ImageStep

_Step = TypeVar("_Step", bound=Step, covariant=True)


def _requirement(text: str) -> "Requirement":
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise Invalid(f"{text!r} is not a package with a version range", "write it like trainer>=0.4,<0.7") from None
    if requirement.marker or requirement.url:
        raise Invalid("takes a name and a version range, without markers or URLs")
    return requirement


def _acceptable_code(text: str) -> str:
    if text in FIRM:
        raise Invalid(f"{text} can't be accepted, since there is no edit to make", "follow the report's hint instead")
    if text not in ACCEPTABLE:
        raise Invalid(f"{text!r} is no code of drift", choose_from(text, ACCEPTABLE))
    return text


_CODES = Kind(_acceptable_code, {"enum": list(ACCEPTABLE)}, "list")


@dataclass(frozen=True, kw_only=True)
class PlacedStep(Generic[_Step]):
    """A step, what it works on, and the line of each of its keys."""

    number: int  # in its patch, from 1
    entry: int  # the number of the first step that the same entry of `steps` stands for
    kind: str  # its name in a spec
    step: _Step
    location: Location = field(default_factory=Location)
    origin: Origin
    keys: Mapping[str, Origin]
    # Its index in `steps`. Inside a `one_of`, that of its alternative and its index there follow.
    address: tuple[int, ...] = ()
    params: tuple[tuple[str, str], ...] = ()  # the name and the value, for each use of one

    @property
    def is_in_alternative(self) -> bool:
        return len(self.address) > 1

    def rules_out(self, other: "PlacedStep[Step]") -> bool:
        """Whether the two are in different alternatives of one `one_of`."""
        for depth, (ours, theirs) in enumerate(zip(self.address, other.address, strict=False)):
            if ours != theirs:
                return depth % 2 == 1
        return False

    @property
    def stored_kind(self) -> str:
        """For fingerprints, to which it matters which steps are alternatives."""
        return f"{self.kind} at {list(self.address)}" if self.is_in_alternative else self.kind


@dataclass(frozen=True, kw_only=True)
class Patch:
    id: str = key(
        matching(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,99}", "an id: use letters, digits and . _ / -"), "A unique name."
    )
    why: str = key(WORDS, "Why the patch exists.")
    impact: str = key(WORDS, "What goes wrong without it. Printed whenever it is not in place.", "")
    upstream: str = key(WORDS, "Where upstream tracks the fault.", "")
    requires: "tuple[Requirement, ...]" = key(
        Kind(_requirement, {"type": "string"}, "list"), "Outside this version range, the patch is skipped.", ()
    )
    optional: bool = key(FLAG, "Skip the patch if its package is not installed.", False)
    if_present: bool = key(FLAG, "Skip the patch if its module or file does not exist.", False)
    only_if: Condition | None = key(record(Condition), "Skip the patch unless the code has this.", None)
    obsolete_if: Condition | None = key(record(Condition), "If the code has this, the patch is obsolete.", None)
    needs: tuple[str, ...] = key(WORDS.listed(), "The ids of patches that must be in place with this one.", ())
    conflicts: tuple[str, ...] = key(WORDS.listed(), "The ids of patches that must not be chosen with this one.", ())
    on_drift: str | None = key(one_of("fail", "warn"), "If unset: fail, but warn under --after-overlay.", None)
    accept: tuple[str, ...] = key(_CODES, "Codes of drift that you have looked at, and found to be right.", ())
    test: PatchTest | None = key(record(PatchTest), "What `imagepatch test` runs, without the patch and with it.", None)
    location: Location = field(default_factory=Location)  # for the steps that name none
    file_steps: tuple[PlacedStep[FileStep], ...] = ()
    image_steps: "tuple[PlacedStep[ImageStep], ...]" = ()
    package_steps: tuple[PlacedStep[PackageStep], ...] = ()
    origin: Origin = field(default=Origin("", 0))
    spec: str = ""  # its file or pack, as the record names it
    via: str = ""  # the spec or folder that the user named, if that is another

    @cached_property
    def steps(self) -> list[PlacedStep[Step]]:
        """Of all kinds, in the spec's order."""
        return sorted([*self.file_steps, *self.image_steps, *self.package_steps], key=lambda placed: placed.number)

    @property
    def packaged_steps(self) -> list[PlacedStep[FileStep]]:
        """Those that need a package, unlike one that names an absolute path or adds a top-level module."""
        return [placed for placed in self.file_steps if _needs_package(placed)]

    def guides_of(self, placed: PlacedStep[FileStep]) -> list[PlacedStep[FileStep]]:
        """The steps that look for code where this one works, apart from those that are alternatives to it."""
        others = [other for other in self.file_steps if other.location == placed.location and other.step.anchored]
        return [other for other in others if not other.rules_out(placed)]

    @property
    def only_edits(self) -> bool:
        return not (self.image_steps or self.package_steps)

    @property
    def has_conditions(self) -> bool:
        return bool(self.requires or self.optional or self.if_present or self.only_if or self.obsolete_if)

    @property
    def unconditional(self) -> "Patch":
        """For a trial of its steps."""
        return replace(self, if_present=False, only_if=None, obsolete_if=None)

    @property
    def author(self) -> Author:
        """The patch as the record knows it."""
        return Author(self.id, self.fingerprint)

    def stage(self, result: Version) -> Stage:
        """The record's entry for a file that it leaves so."""
        return Stage(self.author, result, self.spec, self.via)

    @cached_property
    def fingerprint(self) -> str:
        """Changes when what the patch does changes."""
        return fingerprint((placed.stored_kind, placed.step, placed.location) for placed in self.steps)


def _needs_package(placed: PlacedStep[FileStep]) -> bool:
    relative = [file for file in placed.location.file if not file.startswith("/")]
    if placed.step.creates_files:
        relative = [file for file in relative if "/" in file]
    return bool(placed.location.module or relative)


def _python(text: str) -> str:
    name = text.removeprefix("!")
    if not name or not name.isprintable() or ("/" in name and not name.startswith("/")):
        raise Invalid(f"{text!r} is neither an absolute path nor a program's name", "write it like /opt/venvs/*")
    return text.rstrip("/")


@dataclass(frozen=True, kw_only=True)
class Pythons:
    pythons: tuple[str, ...] = key(
        Kind(_python, {"type": "string"}, "list"),
        "More interpreters or venvs to patch; globs work. One with a leading ! is left alone, without a warning.",
        (),
    )


class NamedPython(NamedTuple):
    """An entry of `pythons`."""

    name: str
    is_ruled_out: bool
    origin: Origin


@dataclass(frozen=True, kw_only=True)
class NotImported:
    """Importing `by` must not import `module`."""

    module: str = key(DOTTED_NAME, "The module that must not be loaded, with its submodules.")
    by: tuple[str, ...] = key(
        MODULES, "The modules to start from. If unset: all of the packages that this spec patches.", ()
    )
    within: tuple[str, ...] = key(DOTTED_NAME.listed(), "Follow imports through these packages only.", ())
    accept: tuple[str, ...] = key(_CODES, "Codes that you have looked at, and found to be right.", ())
    origin: Origin = field(default=Origin("", 0))
    patches: tuple[Patch, ...] = ()  # of the same spec and those that it uses


@dataclass(frozen=True, kw_only=True)
class NativeCodeLoads:
    """The image's extension modules and libraries must load, as `doctor` judges it."""

    packages: tuple[str, ...] = key(WORDS.listed(), "Only these distributions, which must be installed.", ())
    gpus: tuple[str, ...] = key(
        matching(r"sm_\d{2,3}", "an architecture such as sm_90").listed(), "They must have code for these.", ()
    )
    origin: Origin = field(default=Origin("", 0))
    patches: tuple[Patch, ...] = ()


Goal = NotImported | NativeCodeLoads


@dataclass(frozen=True)
class Spec:
    """Patches in the order in which they apply, and goals. Made by `imagepatch.load`."""

    patches: tuple[Patch, ...]
    goals: tuple[Goal, ...]
    sources: tuple[str, ...]  # as given to `load`
    params: Mapping[str, str]
    files: tuple[str, ...]  # every file that was read, apart from the packs
    large_files: Mapping[str, str] = field(default_factory=dict)  # the wheels among them, with their hashes
    pythons: tuple[NamedPython, ...] = ()
    names: tuple[str, ...] = ()  # of its files, packs and folders, as the record has them
    globbed_folders: tuple[str, ...] = ()  # where a new file may become one of `files`
    has_absolute_files: bool = False  # whether it names one of `files` by an absolute path
    skipped: tuple[Patch, ...] = ()  # those that the user has turned off, which are not among `patches`
    ids: tuple[str, ...] = ()  # of all its patches as it was loaded, in order

    @property
    def all_patches(self) -> tuple[Patch, ...]:
        """With those that are turned off."""
        if not self.skipped:
            return self.patches
        return tuple(sorted([*self.patches, *self.skipped], key=lambda patch: self.ids.index(patch.id)))

    @property
    def skipped_ids(self) -> list[str]:
        return [patch.id for patch in self.skipped]

    @property
    def steps_that_download(self) -> list[PlacedStep[PackageStep]]:
        steps = [placed for patch in self.patches for placed in patch.package_steps]
        return [placed for placed in steps if placed.step.wanted.version and not placed.step.wanted.file]

    @property
    def has_tests(self) -> bool:
        return any(patch.test for patch in self.patches)
