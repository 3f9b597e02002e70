"""A real venv with the package `pkg`, and without imagepatch."""

import venv

from support.project import block, write_files


class Venv:
    def __init__(self, folder, source="A = 1\n"):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        (self.site,) = folder.glob("lib/python3*/site-packages")
        self.write({"pkg/__init__.py": "", "pkg/mod.py": source})

    def write(self, files):
        write_files(self.site, {name: block(content) for name, content in files.items()})
