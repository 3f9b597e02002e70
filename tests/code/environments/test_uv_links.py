"""uv links a package's files from its cache into each venv. A patch must reach only the venv that it is for."""

import sys
import zipfile

import pytest
from support.project import cli, patch, run

FILES = {
    "pkg/__init__.py": "",
    "pkg/mod.py": "VALUE = 30\n",
    "pkg-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: pkg\nVersion: 1\n",
    "pkg-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
}


def snapshot(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in files}


def value_in(venv):
    return run(venv / "bin/python", "-B", "-c", "import pkg.mod; print(pkg.mod.VALUE)").stdout.strip()


@pytest.mark.parametrize("mode", ["clone", "hardlink", "symlink", "copy"])
def test_the_cache_and_other_venvs_stay_as_they_are(project, mode):
    wheel = project.folder / "pkg-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
        archive.writestr(
            "pkg-1.dist-info/RECORD", "".join(f"{name},,\n" for name in [*FILES, "pkg-1.dist-info/RECORD"])
        )
    cache, patched, other = (project.folder / name for name in ("cache", "patched", "other"))
    uv = ["uv", "--cache-dir", cache]
    for venv in (patched, other):
        run(*uv, "venv", "--python", sys.executable, venv)
        run(*uv, "pip", "install", "--python", venv, f"--link-mode={mode}", wheel)
    (module,) = patched.glob("lib/*/site-packages/pkg/mod.py")
    assert module.is_symlink() == (mode == "symlink")
    assert module.stat().st_nlink == 3 or mode != "hardlink"

    before = snapshot(cache, other / "lib")
    project.spec(patch("- set_value: {name: VALUE, to: 600}"))
    for command, value in [(["apply", project.spec_path], "600"), (["revert", "case"], "30")]:
        cli(*command, "--python", patched, "--state", project.state)
        assert (value_in(patched), value_in(other)) == (value, "30")
        assert snapshot(cache, other / "lib") == before
