"""What a build is made from, whichever builder runs it."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.delivery.dockerfile.stage_state import Start
from imagepatch.delivery.operations import Apply, CopyOverlay, Operation, RunTests, Verify
from imagepatch.delivery.overlay import Overlay
from imagepatch.spec.files import MOVED_FLAG
from imagepatch.spec.find import find_specs
from imagepatch.spec.identity import COPIED_TO, MOUNTED_AT
from imagepatch.spec.image_config import ConfigChange, ImageConfig
from imagepatch.spec.model import Spec
from imagepatch.spec.packs import pack_name

DEFAULT_BUNDLE = ".imagepatch-bundle"
OVERLAID_FLAG = "--overlaid"
VERIFY_FLAG = "--then-verify"


class Copy(NamedTuple):
    source: str
    destination: str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Sources start at the build context."""

    spec: Spec
    change: ConfigChange
    operations: Sequence[Operation]
    spec_root: str  # the folder, on this machine, that the spec's files are laid out from
    inputs: Sequence[Copy] = ()  # the spec's files, with their places under `spec/`
    start: Start = field(default_factory=Start)
    owner: str = ""  # of the overlays, if that is not just the base's user
    bundle: str = DEFAULT_BUNDLE
    mounts: bool = True
    strict: bool = False
    prune: bool = False
    final: ImageConfig = field(default_factory=ImageConfig)  # how the finished image starts, as far as we know
    pythons: Sequence[str] = ()
    apply_flags: Sequence[str] = ()

    @property
    def home(self) -> str:
        """Where in the image the tool and the spec are during the build."""
        return MOUNTED_AT if self.mounts else COPIED_TO

    @property
    def overlays(self) -> list[Overlay]:
        return [each.overlay for each in self.operations if isinstance(each, CopyOverlay)]

    def command(self, operation: Apply | RunTests) -> list[str]:
        """The last `apply` verifies too, since a RUN of its own would add an empty layer."""
        last_apply = [each for each in self.operations if isinstance(each, Apply)][-1]
        if isinstance(operation, RunTests):
            return [*self.command_for("test"), *flags_for_tests(after_overlay=last_apply.after_overlay)]
        flags = [*self.apply_flags]
        if self.strict:
            flags.append("--strict")
        if self.prune:
            flags.append("--prune")
        if operation.after_overlay:
            flags += [f"{OVERLAID_FLAG}={overlay.destination}" for overlay in self.overlays]
            flags.append("--after-overlay")
        if operation == last_apply and Verify() in self.operations:
            flags.append(VERIFY_FLAG)
        return [*self.command_for("apply"), *flags]

    def command_for(self, verb: str) -> list[str]:
        """One of imagepatch's commands on the spec, inside the image."""
        files = [path for source in self.spec.sources for path in find_specs(source)]
        sources = [pack_name(path) or f"{self.home}/spec/{inside(path, self.spec_root)}" for path in files]
        flags = [f"--set={name}={value}" for name, value in sorted(self.spec.params.items())]
        flags += [f"--skip={patch}" for patch in self.spec.skipped_ids]
        flags += [f"--python={python}" for python in self.pythons]
        if self.spec.has_absolute_files:
            flags += [MOVED_FLAG, os.path.abspath(self.spec_root), f"{self.home}/spec"]
        return ["/bin/sh", f"{self.home}/tool/imagepatch", verb, *sources, *flags, *self._start_flags]

    @property
    def _start_flags(self) -> list[str]:
        """A step of a build can't see the image's config, which decides what copy of a module runs."""
        final = self.final
        values = {"user": final.user, "workdir": final.workdir, "command": shlex.join(final.whole_command)}
        return ["--in-build", *(f"--image-{name}={value}" for name, value in values.items() if value)]


def flags_for_tests(*, after_overlay: bool) -> list[str]:
    """Of `test` in a build."""
    return ["--only-declared", "--after-overlay"] if after_overlay else ["--only-declared"]


def mountable_folders(spec: Spec, context: str) -> list[str]:
    """With the folder of a glob, a build sees a diff that is newer than its lines.

    The whole context would be too much, and a link may lead out of its folder.
    """
    if any(map(os.path.islink, spec.files)):
        return []
    return [path for path in spec.globbed_folders if os.path.relpath(path, context).split("/")[0] not in (".", "..")]


def inside(path: str, context: str) -> str:
    """The path from the build context, which must hold it."""
    relative = os.path.relpath(path, context)
    if relative.split("/")[0] == "..":
        message = f"{path} is outside the build context {os.path.abspath(context)}"
        raise UsageError(message, "move it there, or give --context")
    return relative
