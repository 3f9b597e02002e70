"""What the checks share, each part read at most once."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from imagepatch.core.trees.tree import Tree
from imagepatch.node import cuda
from imagepatch.node.doctor.loads import Loader
from imagepatch.node.doctor.pythons import IS_LIBRARY, Python, find_pythons
from imagepatch.node.doctor.shell_files import shell_only_folders
from imagepatch.node.guard import decide_all
from imagepatch.node.loader.path import VARIABLE, entries
from imagepatch.node.loader.search import Copy, Search
from imagepatch.node.tasks import Decision, own_variables, read_tasks
from imagepatch.node.verbs import OFI_PLUGINS

# Training can't go on without these. Another library that can't load may never be used.
ESSENTIAL = re.compile(
    "nccl|fabric|verbs|mlx5|efa|rdma|cuda|cudnn|cublas|nvidia|uc[pstx]|mooncake|nixl|torch|nvshmem|flash_attn|vllm"
)
# Where a better copy may lie, out of the loader's sight.
_ELSEWHERE = (
    "/opt/amazon/efa/lib*",
    "/opt/*/lib",
    "/opt/*/lib64",
    "/opt/hpcx/*/lib",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/*/lib",
    "/usr/local/*/lib64",
)


class System:
    """`is_node` is False for an image that is not running where it will work: it has no driver and no devices yet."""

    def __init__(
        self, tree: Tree, variables: Mapping[str, str], is_node: bool, pythons: list[Python] | None = None
    ) -> None:
        self._pythons = pythons
        self.tree = tree
        self.variables = variables
        self.is_node = is_node
        self.search = Search(tree, variables)
        self.path = entries(variables.get(VARIABLE))  # the loader's
        self.absolute_path = [folder for folder in self.path if folder.startswith("/")]
        self.tasks = read_tasks(tree)

    def has_task(self, kind: str) -> bool:
        return any(task["do"] == kind for task in self.tasks)

    @cached_property
    def decisions(self) -> list[Decision]:
        """What the node runtime would decide now. There are none without a node."""
        if not self.is_node:
            return []
        return decide_all(self.tasks, self.tree, own_variables(self.variables, self.tasks))

    def decision(self, kind: str) -> Decision | None:
        return next((decision for decision in self.decisions if decision.task == kind), None)

    @cached_property
    def driver(self) -> cuda.Version | None:
        return cuda.host_driver(self.tree, self.variables) if self.is_node else None

    @cached_property
    def default_folders(self) -> list[str]:
        return self.search.default_folders(self.search.kind)

    @cached_property
    def ofi_plugins(self) -> list[str]:
        """Those in AWS's usual folders, whether or not the loader looks there."""
        return [path for pattern in OFI_PLUGINS for path in self.tree.glob(pattern)]

    def winner(self, name: str) -> Copy | None:
        return self.search.plain_winner(name)

    def each_file_once(self, paths: list[str]) -> list[str]:
        """Of several paths that lead to one file or folder, the last stands in the place of the first."""
        by_real_path = {self.tree.real(path): path for path in paths}
        return list(by_real_path.values())

    @cached_property
    def has_gpu(self) -> bool:
        """Without one, no job runs here, and the container's settings mean nothing."""
        return self.is_node and (bool(self.driver) or self.tree.exists("/dev/nvidiactl"))

    @cached_property
    def pythons(self) -> list[Python]:
        return find_pythons(self.tree, self.variables) if self._pythons is None else self._pythons

    def loaders(self) -> Iterator[Loader]:
        """One for each environment. The first is kept; the symbols of all together would take too much memory."""
        if self.pythons:
            yield self._first_loader
        yield from (Loader(self.search, python) for python in self.pythons[1:])

    @cached_property
    def _first_loader(self) -> Loader:
        return Loader(self.search, self.pythons[0])

    @cached_property
    def wheel_libraries(self) -> list[str]:
        return [path for python in self.pythons for path in python.libraries]

    @cached_property
    def library_names(self) -> set[str]:
        """All that the loader might find by name."""
        names = set(self.search.cache)
        for folder in self.absolute_path + self.default_folders:
            names |= self.tree.names(folder)
        return set(filter(IS_LIBRARY.fullmatch, names))

    @cached_property
    def shell_only_folders(self) -> dict[str, str]:
        return shell_only_folders(self.tree, self.variables)

    def copies_off_path(self, name: str) -> list[Copy]:
        """In folders where the loader may not look."""
        paths = [f"{folder}/{name}" for folder in self._other_folders if name in self.tree.names(folder)]
        copies = [self.search.read(path, "") for path in paths if self.tree.is_file(path)]
        return [copy for copy in copies if copy.elf and copy.elf.kind == self.search.kind]

    @cached_property
    def _other_folders(self) -> list[str]:
        usual = [folder for pattern in _ELSEWHERE for folder in self.tree.glob(pattern)]
        return list(dict.fromkeys([*self.shell_only_folders, *usual]))


def severity_of_losing(library: str) -> str:
    return "error" if ESSENTIAL.search(library) else "warning"
