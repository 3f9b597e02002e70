"""Which content is kept while a layer goes by. Any other file can be read too, at the price of a second download."""

import re
from collections.abc import Callable
from typing import IO, Any

from imagepatch.core.limits import MIB
from imagepatch.node.loader.elf import parse_elf, parse_notes
from imagepatch.node.loader.symbols import parse_tables
from imagepatch.targets.oci.layers.excerpt import take_excerpt
from imagepatch.targets.oci.layers.index import Kept

START_BYTES = 512  # by which text is told from other content
_LARGEST = 8 * MIB
_LARGEST_TEXT = MIB
# What nearly every plan reads: Python and its packaging, the system's settings, our own files, and the verbs libraries.
_NEEDED_NAMES = re.compile(
    r".*\.(pyi?|pth|egg-link|egg-info)|pyvenv\.cfg|pyproject\.toml|METADATA|PKG-INFO|RECORD|direct_url\.json"
    r"|lib(ibverbs|mlx\d|efa|mana)\.so.*|.*-rdmav\d+\.so"
)
_NEEDED_PATHS = ("/etc/", "/opt/imagepatch/", "/var/lib/imagepatch/", "/var/lib/dpkg/status", "/usr/lib/os-release")
_SELDOM_PATCHED = ("/usr/share/", "/usr/include/", "/var/")


def worth_keeping(path: str, size: int, start: bytes, rest: IO[bytes], *, has_room: bool) -> Kept | None:
    """`start` has been read already. Without room, only what plans need is kept."""
    name = path.rpartition("/")[2]
    if size <= _LARGEST and (_NEEDED_NAMES.fullmatch(name) or path.startswith(_NEEDED_PATHS)):
        return Kept(start + rest.read(), is_whole=True)
    if start.startswith(b"\x7fELF") and not name.endswith((".o", ".cubin")):
        parsers: list[Callable[[Any], object]] = [parse_elf, parse_tables]
        if name.startswith("libcuda.so"):
            parsers.append(parse_notes)
        return Kept(take_excerpt(start, rest, size, parsers).dump(), is_whole=False)
    is_small_text = size <= _LARGEST_TEXT and b"\0" not in start
    if has_room and is_small_text and not path.startswith(_SELDOM_PATCHED):
        return Kept(start + rest.read(), is_whole=True)
    return None
