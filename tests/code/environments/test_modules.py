"""We patch the file that the interpreter imports. The interpreter itself is the judge."""

import os
import shutil
import sys

import pytest
from support.downloads import UV_PROBE, fetch
from support.project import cli, cli_json, patch, run, write_files

SOURCE = "def wait(timeout): return timeout\nVALUE = wait(timeout=30)\n"
STEP = "- set_argument: {call: wait, name: timeout, to: 600}"
SITE = f"lib/python3.{sys.version_info.minor}/site-packages"


@pytest.fixture
def venv(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    return tmp_path / "venv"


def apply_and_import(project, venv, module="pkg.mod", **variables):
    project.spec(patch(STEP, target=f"module: {module}"))
    environment = {**os.environ, "PATH": f"{venv}/bin", **variables}
    (report,) = cli_json("apply", project.spec_path, "--state", project.state, env=environment)["patches"]
    code = f"import os, {module} as m; print(m.VALUE, os.path.realpath(m.__file__))"
    assert run(venv / "bin/python", "-c", code, env=environment, cwd="/").stdout.split() == ["600", *report["files"]]
    return report


SETUPTOOLS = "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n"
HATCH = "[build-system]\nrequires = ['hatchling', 'editables']\nbuild-backend = 'hatchling.build'\n"
PROJECT = "[project]\nname = 'pkg'\nversion = '1'\n"


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("installer", "folder", "settings", "hook"),
    [
        ("pip", "src/pkg", SETUPTOOLS + PROJECT, False),
        ("pip", "pkg", SETUPTOOLS + PROJECT, True),
        (
            "uv",
            "lib",
            SETUPTOOLS + PROJECT + "[tool.setuptools]\npackages = ['pkg']\npackage-dir = {pkg = 'lib'}\n",
            True,
        ),
        ("uv", "pkg", HATCH + PROJECT, False),
        ("uv", "pkg", HATCH + PROJECT + "[tool.hatch.build]\ndev-mode-exact = true\n", True),
    ],
    ids=["pip-pth", "pip-finder", "uv-finder-renamed", "uv-pth", "uv-editables"],
)
def test_editable_installs(project, venv, installer, folder, settings, hook):
    checkout = project.folder / "checkout"
    write_files(checkout, {"pyproject.toml": settings, f"{folder}/__init__.py": "", f"{folder}/mod.py": SOURCE})
    if installer == "pip":
        fetch(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "-e", checkout)
    else:
        fetch("uv", "pip", "install", "--python", venv / "bin/python", "-e", checkout, "editables", probe=UV_PROBE)
    assert bool(list((venv / SITE).glob("_*editable*.py"))) == hook
    assert apply_and_import(project, venv)["files"] == [str(checkout / folder / "mod.py")]


MESON = "[build-system]\nrequires = ['meson-python']\nbuild-backend = 'mesonpy'\n"
MESON_BUILD = """project('pkg')
py = import('python').find_installation()
py.install_sources('src/pkg/__init__.py', 'src/pkg/mod.py', 'elsewhere/moved.py', subdir: 'pkg')
install_subdir('whole', install_dir: py.get_install_dir() / 'pkg')
"""


@pytest.mark.downloads
def test_a_meson_editable_install(project, venv):
    checkout = project.folder / "checkout"
    modules = {"pkg.mod": "src/pkg/mod.py", "pkg.moved": "elsewhere/moved.py", "pkg.whole.mod": "whole/mod.py"}
    write_files(checkout, dict.fromkeys([*modules.values(), "src/pkg/unlisted.py"], SOURCE))
    write_files(checkout, {"pyproject.toml": MESON + PROJECT, "meson.build": MESON_BUILD})
    write_files(checkout, {"src/pkg/__init__.py": "", "whole/__init__.py": ""})
    install = ["uv", "pip", "install", "--python", venv / "bin/python"]
    fetch(*install, "meson-python", "ninja", probe=UV_PROBE)
    run(*install, "--no-build-isolation", "-e", checkout)

    project.source(SOURCE)  # the finder comes before PYTHONPATH
    for module, path in modules.items():
        report = apply_and_import(project, venv, module, PYTHONPATH=str(project.tree))
        assert report["files"] == [str(checkout / path)]
        shutil.rmtree(project.state)

    run(venv / "bin/python", "-c", "import pkg.unlisted", cwd="/", code=1)
    for target, words in [("module: pkg.unlisted", "none"), ("file: pkg/unlisted.py", "list the file in meson.build")]:
        project.spec(patch(STEP, target=target))
        assert words in cli("check", project.spec_path, "--python", venv, "--state", project.state, code=1).stdout


@pytest.mark.parametrize(("version", "checkout"), [("3.14", "old"), ("3.15", "new")])
def test_a_start_file_takes_the_place_of_a_pth_files_imports(project, version, checkout):
    root = project.folder / "root"
    hooks = {
        "pkg.pth": "import _editable_old\n",
        "_editable_old.py": "# editable\ninstall({'pkg': '/old/pkg/__init__.py'})\n",
        "pkg.start": "\ufeff_editable_new:entrypoint",
        "_editable_new.py": "# editable\ndef entrypoint():\n    install({'pkg': '/new/pkg/__init__.py'})\n",
    }
    write_files(root / f"env/lib/python{version}/site-packages", hooks)
    write_files(root, {"env/pyvenv.cfg": f"home = /usr/bin\nversion = {version}.0\n"})
    write_files(root, {f"{top}/pkg/{name}": SOURCE for top in ("old", "new") for name in ("__init__.py", "mod.py")})
    project.spec(patch(STEP))
    (report,) = cli_json("check", project.spec_path, "--root", root, "--python", "/env")["patches"]
    assert report["files"] == [f"{root}/{checkout}/pkg/mod.py"]


def test_a_namespace_package_in_two_places(project, venv):
    write_files(venv / SITE, {"ns/first.py": "", "more.pth": "# comment\n../../../more\n"})
    write_files(venv, {"more/ns/second/mod.py": SOURCE})
    apply_and_import(project, venv, "ns.second.mod")


def test_a_hidden_copy_is_named_and_left(project, venv):
    write_files(venv / SITE, {"pkg/__init__.py": "", "pkg/mod.py": SOURCE})
    project.source(SOURCE)
    report = apply_and_import(project, venv, PYTHONPATH=str(project.tree))
    assert str(venv / SITE / "pkg/mod.py") in report["warnings"][0]
    assert (venv / SITE / "pkg/mod.py").read_text() == SOURCE


def test_a_package_beats_a_module_of_its_name(project, venv):
    write_files(venv / SITE, {"pkg/__init__.py": "", "pkg/mod.py": SOURCE, "pkg/mod/__init__.py": SOURCE})
    assert apply_and_import(project, venv)["files"][0].endswith("mod/__init__.py")


def test_nothing_in_the_target_runs(project, venv):
    trap = f"open({str(project.folder / 'ran')!r}, 'w')\n"
    write_files(venv / SITE, {"pkg/__init__.py": trap, "pkg/mod.py": SOURCE, "a.pth": f"import os; {trap}"})
    project.spec(patch(STEP))
    cli("apply", project.spec_path, "--python", venv / "bin/python", "--state", project.state)
    assert not (project.folder / "ran").exists()


def test_a_shim_leads_to_its_interpreter(project, venv):
    write_files(venv / SITE, {"pkg/mod.py": SOURCE})
    write_files(project.folder, {"shims/python3": f'#!/bin/sh\nexec {venv}/bin/python "$@"\n'})
    (project.folder / "shims/python3").chmod(0o755)
    apply_and_import(project, venv, PATH=str(project.folder / "shims"))


def test_an_extension_module_hides_the_source(project):
    project.write({"pkg/mod.abi3.so": ""})
    assert "only the compiled" in project.drift(SOURCE, STEP)


def test_debian_and_a_venv_under_a_root(project):
    root = project.folder / "root"
    copies = [
        "usr/local/lib/python3.10/dist-packages",
        "usr/lib/python3/dist-packages",
        "opt/env/lib/python3.10/site-packages",
    ]
    write_files(root, {f"{site}/pkg/{name}": SOURCE for site in copies for name in ("__init__.py", "mod.py")})
    write_files(root, {"usr/bin/python3.10": "", "opt/env/pyvenv.cfg": "home = /usr/bin\nversion = 3.10.4\n"})
    (root / "usr/bin/python3").symlink_to("python3.10")
    (root / "opt/env/bin").mkdir()
    (root / "opt/env/bin/python").symlink_to("/usr/bin/python3")
    project.spec(patch(STEP))
    (report,) = cli_json("apply", project.spec_path, "--root", root, "--python", "python3", "--python", "/opt/env")[
        "patches"
    ]
    assert sorted(report["files"]) == sorted(f"{root}/{site}/pkg/mod.py" for site in copies[::2])
    assert (root / "var/lib/imagepatch/record.json").exists()
