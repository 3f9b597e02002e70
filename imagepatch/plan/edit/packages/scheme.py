"""Where the parts of a distribution go, as in the `posix_prefix` scheme of Python's sysconfig."""

import posixpath
import re
from typing import NamedTuple

from imagepatch.code.environments.environment import Environment
from imagepatch.core.drift import Drift
from imagepatch.core.trees.tree import Tree, is_inside


class Scheme(NamedTuple):
    site: str
    prefix: str
    scripts: str
    headers: str  # each distribution has a folder in it
    interpreter: str
    python: str  # such as `3.12`

    def folder_for(self, part: str, name: str) -> str:
        """`part` is one of the folders of a wheel's `.data`."""
        others = {"scripts": self.scripts, "headers": f"{self.headers}/{name}", "data": self.prefix}
        return others.get(part, self.site)

    def place(self, tree: Tree, path: str) -> str:
        """One spelling for each file. A link in the site folder stays, since it may lead to a shared cache."""
        path = posixpath.normpath(path)
        return path if is_inside(path, self.site) else tree.entry(path)


def scheme_of(site: str, environment: Environment) -> Scheme:
    found = re.fullmatch(r"(.*)/lib(?:64)?/(python(3\.\d+)t?)/(?:site|dist)-packages", site)
    if not found:
        fix = "take that copy off the import path, or change it with the tool that put it there"
        raise Drift("a site-packages folder of pip's", f"the folder {site}", fix=fix, code="cannot-edit")
    prefix, library, python = found.groups()
    headers = f"{prefix}/include/site/{library}" if environment.venv else f"{prefix}/include/{library}"
    return Scheme(
        site=site,
        prefix=prefix or "/",
        scripts=f"{prefix}/bin",
        headers=headers,
        interpreter=environment.interpreter,
        python=python,
    )
