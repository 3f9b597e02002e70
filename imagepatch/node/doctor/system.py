"""What the checks share, each part read at most once."""

import csv
import posixpath
import re
from collections.abc import Mapping
from functools import cached_property

from imagepatch.fs.tree import Tree
from imagepatch.loader.path import VARIABLE, entries
from imagepatch.loader.search import Copy, Search
from imagepatch.node import cuda
from imagepatch.node.packages import python_on_path, site_folders

IS_LIBRARY = re.compile(r".*\.so(\.\d+)*")


class System:
    """`is_node` is False for an image that is not running where it will work: it has no driver and no devices yet."""

    def __init__(self, tree: Tree, variables: Mapping[str, str], is_node: bool) -> None:
        self.tree, self.variables, self.is_node = tree, variables, is_node
        self.search = Search(tree, variables)
        self.python = python_on_path(tree, variables)
        self.path = entries(variables.get(VARIABLE))
        self.sites = site_folders(tree, variables)

    @cached_property
    def driver(self) -> cuda.Version | None:
        return cuda.host_driver(self.tree, self.variables) if self.is_node else None

    def winner(self, name: str) -> Copy | None:
        return next(iter(self.search.plain_copies(name)), None)

    @cached_property
    def wheel_files(self) -> dict[str, dict[str, str]]:
        """For each installed file, the distributions that list it, with the hash that each gives."""
        owners: dict[str, dict[str, str]] = {}
        for site in self.sites:
            for record in self.tree.glob(f"{site}/*.dist-info/RECORD"):
                name = posixpath.basename(posixpath.dirname(record)).removesuffix(".dist-info")
                lines = (line for line in self.tree.text(record).splitlines() if "\0" not in line and len(line) < 8192)
                for row in csv.reader(lines, strict=False):
                    if len(row) > 1 and row[1]:
                        owners.setdefault(f"{site}/{row[0]}", {})[name] = row[1]
        return owners

    @cached_property
    def wheel_libraries(self) -> list[str]:
        return [
            path
            for path in self.wheel_files
            if ".so" in path and IS_LIBRARY.fullmatch(path) and self.tree.is_file(path)
        ]
