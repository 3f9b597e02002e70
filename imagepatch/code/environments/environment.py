"""Where one interpreter looks for modules."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Environment:
    name: str  # for messages
    roots: tuple[str, ...]  # as in sys.path
    home: str  # the root where a new top-level module belongs
    mapped: Mapping[str, str] = field(default_factory=dict)  # names that an editable install's finder maps to paths
    ahead_of_roots: frozenset[str] = frozenset()  # those of them whose finder the interpreter asks first
    closed: frozenset[str] = frozenset()  # packages that have no modules but the mapped ones
    version: tuple[int, int] | None = None
    is_free_threaded: bool = False
    interpreter: str = ""  # as a script's first line would name it
    executable: str = ""  # with its links followed
    venv: str = ""  # its folder, if it is a virtual environment
    standard_library: tuple[str, ...] = ()
    locked: tuple[str, ...] = ()  # import roots and .pth files that we may not read
    is_started: bool = False  # nobody has named it, but the image's command runs in it
