"""Versions, editable installs and RECORD, as they are read from a distribution's files."""

import json
import zipfile

import pytest
from support.project import Project, patch, states, write_files

from imagepatch.authoring.capture.destination import Destination
from imagepatch.authoring.capture.installed import from_package
from imagepatch.code.environments.distributions import find_dist_info, installed_version, record_hash, recorded_files
from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.modules import Modules
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import Folder
from imagepatch.targets.view import View

INFO = "my_pkg-1.0.dist-info"


def modules_with(folder, files):
    """The files are in /site, the one import root."""
    write_files(folder / "site", files)
    return Modules(Folder(str(folder)), Environment(name="python", roots=("/site",), home="/site"))


@pytest.mark.parametrize(
    ("pyproject", "version"),
    [
        ('[project]\nname = "my-pkg"\nversion = "2.0"\n', "2.0"),
        ('[project]  # comment\nname = "My.Pkg"\nversion = "2.0"  # too\n', "2.0"),
        ('[ project ]\n  "name" = "my-pkg"\n  version = """2.0"""\n', "2.0"),
        ('project = {name = "my-pkg", version = "2.0"}\n', "2.0"),
        ('[project]\nname = "my-pkg"\nreadme = """\n[link]\nversion = "9"\n"""\nversion = "2.0"\n', "2.0"),
        ('\ufeff[project]\r\nname = "my-pkg"\r\nversion = "2.0"\r\n', "2.0"),
        ('[project]\nname = "my-pkg"\nversion = "2.0"\n'.encode("utf-16"), "2.0"),
        (b'# caf\xe9\n[project]\nname = "my-pkg"\nversion = "2.0"\n', "2.0"),
        ('[project]\nname = "my-pkg"\ndynamic = ["version"]\n[tool.other]\nversion = "9"\n', None),
        ('[project]\nname = "other"\nversion = "2.0"\n', None),
        ('[project]\nname = "my-pkg"\nversion = 2.0\n', None),
        ('[project]\nname = 3\nversion = "2.0"\n', None),
        ('project = "my-pkg"\n', None),
        ('[project]\nname = "my-pkg"\nversion = "2.0"\n<<<<<<< HEAD\n', None),
        pytest.param("deep = " + "[" * 5000, None, id="too-deep"),
    ],
)
def test_the_version_of_a_checkout(tmp_path, pyproject, version):
    assert installed_version(modules_with(tmp_path, {"pyproject.toml": pyproject}), "my-pkg") == version


def test_requires_sees_a_version_under_a_commented_header(tmp_path):
    project = Project(tmp_path)
    project.write({"pyproject.toml": '[project]  # comment\nname = "pkg"\nversion = "2.0"\n'})
    project.source("x = 1\n")
    project.spec(patch("- replace: {find: x = 1, with: x = 2}", extra="requires: pkg<2"))
    assert states(project.apply()) == ["skipped"]


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({f"{INFO}/METADATA": "Metadata-Version: 2.1\nName: my-pkg\nVersion: 1.0+cu12\n"}, "1.0+cu12"),
        ({f"{INFO}/METADATA": "\ufeffVersion: 1.5 \r\nName: my-pkg\r\n"}, "1.5"),
        ({f"{INFO}/METADATA": "\nName: my-pkg\nversion: 1.5\n"}, "1.5"),
        ({f"{INFO}/METADATA": b"Author: caf\xe9\nVersion: 1.5 \xc3\xa9\xff\n"}, "1.5"),
        ({f"{INFO}/METADATA": "Name: my-pkg\n\nVersion: 9 is in the description\n"}, "1.0"),
        ({f"{INFO}/METADATA": "Version:\nName: my-pkg\n"}, "1.0"),
        ({f"{INFO}/METADATA": b"\0\xff\xfe not metadata"}, "1.0"),
        ({f"{INFO}/RECORD": ""}, "1.0"),
        ({"My.Pkg.egg-info/PKG-INFO": "Version: 1.5\n"}, "1.5"),
        ({"my_pkg-1.0-py3.11.egg-info": "Version: 1.5\n"}, "1.5"),
        ({"my_pkg.egg-info/PKG-INFO": "Name: my-pkg\n"}, None),
        ({"my_pkg_extra-1.0.dist-info/METADATA": "Version: 1.0\n"}, None),
    ],
)
def test_the_version_in_metadata(tmp_path, files, version):
    assert installed_version(modules_with(tmp_path, files), "my-pkg") == version


def test_a_dist_info_is_found_by_any_spelling_of_its_name(tmp_path):
    modules = modules_with(tmp_path, {f"{INFO}/RECORD": "", "old.egg-info/PKG-INFO": ""})
    assert find_dist_info(modules, "My.Pkg").path == f"/site/{INFO}"
    assert find_dist_info(modules, "my") is None
    assert find_dist_info(modules, "old") is None


@pytest.mark.parametrize(
    ("direct_url", "is_editable"),
    [
        ('{"dir_info": {"editable": true}}', True),
        ('{"dir_info":{"editable":true}}', True),
        ('\ufeff{"dir_info": {\r\n"editable" :\r\n  true}}', True),
        ('{"dir_info": {"editable": false}}', False),
        ('{"dir_info": {}}', False),
        ('{"archive_info": {"editable": true}}', False),
        ('{"dir_info": null}', False),
        ("[]", False),
        ("{", False),
        ("", False),
    ],
)
def test_whether_an_install_is_editable(tmp_path, direct_url, is_editable):
    modules = modules_with(tmp_path, {f"{INFO}/direct_url.json": direct_url})
    assert find_dist_info(modules, "my-pkg").is_editable() is is_editable


def test_record_is_read_as_csv_and_damage_costs_only_its_line(tmp_path):
    lines = [
        "\ufeffpkg/a.py,sha256=a,1",
        '"pkg/unclosed',
        "nul\0,sha256=n,1",
        "x" * 200_000,
        "",
        '"pkg/b,c.py",sha256=b,1',
        "pkg/a.pyc,,",
        "../../bin/tool,sha256=t,1",
        f"{INFO}/METADATA,sha256=m,1",
    ]
    modules = modules_with(tmp_path, {f"{INFO}/RECORD": "\r\n".join(lines), "other-1.dist-info/RECORD": "other.py,,"})
    assert find_dist_info(modules, "my-pkg").hashes() == {"pkg/a.py": "sha256=a", "pkg/b,c.py": "sha256=b"}
    assert {"pkg/b,c.py", "pkg/a.pyc", "other.py"} <= recorded_files(modules.tree, "/site")


def captured(modules, wheel=None):
    view = View(tree=modules.tree, paths=modules.environment.roots)
    return from_package(view, "my-pkg", wheel, Destination("spec.yaml", None, None)).files


def test_capture_finds_changed_and_added_files_but_not_those_of_others(tmp_path):
    original = {"pkg/__init__.py": "", "pkg/mod.py": "x = 1\n", f"{INFO}/METADATA": "Name: my-pkg\nVersion: 1.0\n"}
    wheel = tmp_path / "my_pkg-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in original.items():
            archive.writestr(name, text)
    installed = {
        **original,
        f"{INFO}/RECORD": "".join(f"{name},{record_hash(text.encode())},0\n" for name, text in original.items()),
        "pkg/mod.py": "x = 2\n",
        "pkg/new.py": "y = 1\n",
        "pkg/plugin.py": "",
        "plugin-1.dist-info/RECORD": '"pkg/plugin.py",,\n',
    }
    edits = captured(modules_with(tmp_path, installed), str(wheel))
    assert [(edit.path, edit.old.data, edit.new.data) for edit in edits] == [
        ("pkg/mod.py", b"x = 1\n", b"x = 2\n"),
        ("pkg/new.py", None, b"y = 1\n"),
    ]


def test_capture_refuses_an_editable_install_however_its_json_is_spaced(tmp_path):
    direct_url = json.dumps({"dir_info": {"editable": True}}, separators=(",", " : "))
    modules = modules_with(tmp_path, {f"{INFO}/direct_url.json": direct_url})
    with pytest.raises(UsageError, match="my-pkg is an editable install"):
        captured(modules)
