"""What an overlay brings into an image, and where it goes. Every builder copies these same entries."""

import contextlib
import dataclasses
import os
import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from imagepatch.core import credentials
from imagepatch.core.errors import ImagepatchError, UsageError
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.delivery.dockerignore import IGNORE_FILE, DockerIgnore
from imagepatch.targets.git import git
from imagepatch.targets.record.store import CHECKOUT_STATE

_NEVER_COPIED = (".git", CHECKOUT_STATE)
_LARGEST_SECRET = 1 << 16
_MOST_NAMED = 10


@dataclass(frozen=True)
class Overlay:
    """A file or a folder that goes into the image. Only `read_overlay` looks at what a folder holds."""

    source: str
    destination: str
    entries: tuple[str, ...] = ()  # relative to the source; a folder comes before what it holds
    credentials: tuple[str, ...] = ()  # which are left out

    @property
    def notes(self) -> list[str]:
        if not self.credentials:
            return []
        names = ", ".join(self.credentials[:_MOST_NAMED])
        if len(self.credentials) > _MOST_NAMED:
            names += f" and {len(self.credentials) - _MOST_NAMED} more"
        return [
            f"the overlay {self.source} leaves out untracked files with credentials: {names}; to include one, name "
            f"it as an overlay of its own, or as !{self.credentials[0]} in the folder's {IGNORE_FILE}"
        ]


def parse_overlay(text: str) -> Overlay:
    source, colon, destination = text.rpartition(":/")
    if not colon or not source:
        message = f"--overlay {text}: it needs a source and an absolute destination"
        raise UsageError(message, "write it like ./miles:/root/miles")
    return Overlay(source, f"/{destination}")


def read_overlay(overlay: Overlay) -> Overlay:
    source = overlay.source
    if not os.path.exists(source):
        raise UsageError(f"--overlay: there is no {source}")
    if not os.path.isdir(source):
        return overlay
    rules = DockerIgnore(os.path.join(source, IGNORE_FILE))
    found = list(unignored(source, source, rules, _NEVER_COPIED))
    secret = untracked_credentials(source, source, found, rules)
    entries: dict[str, None] = {}
    for relative in found:
        if relative not in secret:
            entries.update(dict.fromkeys(_from_the_top(relative)))
    return dataclasses.replace(overlay, entries=tuple(entries), credentials=tuple(secret))


def _from_the_top(relative: str) -> list[str]:
    """A folder may be ignored while something in it is not."""
    names = relative.split("/")
    return ["/".join(names[: count + 1]) for count in range(len(names))]


def unignored(source: str, top: str, rules: DockerIgnore, never: Collection[str] = ()) -> Iterator[str]:
    """What the folder holds, as paths from `top`, which is where the rules start."""
    for folder, folders, files in os.walk(source, onerror=_stop):
        folders.sort()
        for name in sorted([*folders, *files]):
            relative = os.path.relpath(os.path.join(folder, name), top)
            if name not in never and not rules.ignores(relative):
                yield relative
            elif name in folders and (name in never or not rules.has_exceptions):
                folders.remove(name)


def _stop(error: OSError) -> None:
    """os.walk would take a folder that it can't read for an empty one."""
    raise error


def untracked_credentials(source: str, top: str, entries: list[str], rules: DockerIgnore) -> list[str]:
    """Of the source's entries, which start at `top`. To name a folder such as ~/.aws is to ask for its files."""
    if os.path.basename(os.path.abspath(source)) in credentials.FOLDERS:
        return []
    found = []
    for relative in entries:
        path = os.path.join(top, relative)
        if os.path.islink(path) or not os.path.isfile(path) or rules.names(relative):
            continue
        if credentials.is_credential_file(os.path.relpath(path, source), _if_small(path)) and not _is_tracked(path):
            found.append(relative)
    return found


def _if_small(path: str) -> bytes:
    if os.path.getsize(path) > _LARGEST_SECRET:
        return b""
    with open(path, "rb") as file:
        return file.read()


def _is_tracked(path: str) -> bool:
    """git is asked in the file's own folder, which may belong to a submodule."""
    folder, name = os.path.split(os.path.abspath(path))
    with contextlib.suppress(ImagepatchError):  # no git, or no repository
        return bool(git(folder, "--literal-pathspecs", "ls-files", "--", name))
    return False


def split_at_links(overlay: Overlay, base: Tree) -> list[Overlay]:
    """A folder that meets a link to a folder, such as /lib, becomes an overlay of its own, where the link leads.

    COPY follows a link only in its destination. Below that, BuildKit fails, and the classic builder hides the link.
    """
    linked: list[str] = []
    rest = []
    for relative in overlay.entries:
        if any(is_inside(relative, folder) for folder in linked):
            continue
        path, place = os.path.join(overlay.source, relative), posixpath.join(overlay.destination, relative)
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        if is_folder and base.is_dir(place) and base.link(place) is not None:
            linked.append(relative)
        else:
            rest.append(relative)
    # The classic builder can fail on a COPY that brings nothing.
    parts = [dataclasses.replace(overlay, entries=tuple(rest))] if rest or not linked else []
    for folder in linked:
        inner = Overlay(
            source=os.path.join(overlay.source, folder),
            destination=base.real(posixpath.join(overlay.destination, folder)),
            entries=tuple(each.removeprefix(f"{folder}/") for each in overlay.entries if each.startswith(f"{folder}/")),
        )
        parts += split_at_links(inner, base)
    return parts
