"""Small wheels, and a real venv to install them in."""

import base64
import hashlib
import shutil
import zipfile

import pytest

import imagepatch
from support.oci import described
from support.project import patch, run, states
from support.venvs import Venv


def make_wheel(folder, name, version, files, *, metadata="", tag="py3-none-any"):
    """A file whose content starts with `#!` is executable. `metadata` has more lines for METADATA."""
    info = f"{name}-{version}.dist-info"
    members = {path.replace("@info", info).replace("@data", f"{name}-{version}.data"): it for path, it in files.items()}
    members[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}\n"
    members[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: {tag}\n"
    folder.mkdir(parents=True, exist_ok=True)
    wheel, rows = folder / f"{name}-{version}-{tag}.whl", []
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in members.items():
            data = content if isinstance(content, bytes) else content.encode()
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            rows.append(
                f'"{path}",sha256={digest},{len(data)}\n' if "," in path else f"{path},sha256={digest},{len(data)}\n"
            )
        archive.writestr(zipfile.ZipInfo(f"{info}/RECORD"), "".join(rows) + f"{info}/RECORD,,\n")
    return wheel


def step(text, id="new", extra=""):
    """A patch with one step that needs no module."""
    return patch(f"- {text}", id=id, target="", extra=extra)


OLD = {
    "pkg/__init__.py": "",
    "pkg/mod.py": "VERSION = 1\nTIMEOUT = 5\n",
    "pkg/same.py": "RETRIES = 1\n",
    "pkg/gone/__init__.py": "",
    "@info/entry_points.txt": "[console_scripts]\nold-tool = pkg.mod:main\n",
    "@data/data/share/pkg/old.txt": "old",
}
NEW = {
    "pkg/__init__.py": "",
    "pkg/mod.py": "VERSION = 2\nTIMEOUT = 30\ndef main():\n    print(TIMEOUT)\n",
    "pkg/same.py": "RETRIES = 1\n",
    "pkg/fresh/faulty.py": "print(undefined)\n",
    "pkg/fresh/python2.py": "print 'x'\n",
    "@info/entry_points.txt": "[console_scripts]\ntool = pkg.mod:main\n",
    "@data/scripts/script": "#!python\nprint('script')\n",
    "@data/headers/pkg.h": "",
    "@data/data/share/new/a,b.txt": "new",
    "@data/platlib/beside.py": "",
}
UPGRADE = step("install: {wheel: pkg-2.0-py3-none-any.whl}")
FIX = patch("- set_value: {name: TIMEOUT, to: 600}", id="fix")


class Installation:
    """An empty venv, with a spec, its wheels and a record beside it."""

    def __init__(self, project, name="venv"):
        self.project, self.folder = project, project.folder / name
        venv = Venv(self.folder)
        self.python, self.site = venv.python, venv.site
        shutil.rmtree(self.site / "pkg")
        project.target = imagepatch.Target(pythons=[str(self.python)], state=project.state)

    def wheel(self, *arguments, **options):
        return make_wheel(self.project.folder, *arguments, **options)

    def add(self, *wheels, flags=()):
        """With uv, which takes a twentieth of pip's time."""
        options = ["--no-deps", "--offline", "--no-config", "--cache-dir", self.project.folder / "uv", *flags]
        run("uv", "pip", "install", "--python", self.python, *options, *wheels)

    def prints(self, code):
        return run(self.python, "-c", code, cwd="/").stdout.strip()

    def snapshot(self):
        return {path: entry for path, entry in described(self.folder).items() if "__pycache__" not in path}

    def settles(self, check=lambda: None):
        """Apply; then nothing is left to do; and revert restores every entry."""
        project, before = self.project, self.snapshot()
        result = project.apply()
        assert set(states(result)) == {"applied"}, result.patches
        check()
        after = self.snapshot()
        assert set(states(project.apply())) == set(states(project.verify())) == {"present"}
        assert self.snapshot() == after
        assert project.revert().ok
        assert self.snapshot() == before
        assert not project.state.exists()

    def drift(self):
        """The first patch that drifts, in a run that must write nothing."""
        before, result = self.snapshot(), self.project.apply()
        assert not result.ok and self.snapshot() == before
        return next(each for each in result.patches if each.state == "drifted")

    def untrue_rows(self):
        """Those of any RECORD that the files don't bear out."""
        return self.prints(_UNTRUE_ROWS)


_UNTRUE_ROWS = """
import base64, hashlib, importlib.metadata
for distribution in importlib.metadata.distributions():
    for file in distribution.files:
        digest = file.locate().exists() and hashlib.sha256(file.read_binary()).digest()
        if file.hash and (not digest or file.hash.value != base64.urlsafe_b64encode(digest).rstrip(b"=").decode()):
            print(file)
"""


@pytest.fixture
def venv(project):
    venv = Installation(project)
    venv.add(venv.wheel("pkg", "1.0", OLD))
    venv.new = venv.wheel("pkg", "2.0", NEW)
    return venv


@pytest.fixture
def index(project, monkeypatch):
    """The project's folder stands for the package index."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(project.folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / "cache"))
