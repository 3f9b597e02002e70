"""The `remove_file` step."""

import os

import pytest
from support.project import patch, states

import imagepatch
from imagepatch.core import limits

REMOVE = patch("- remove_file: {file: pkg/fast.so}", target="")


def test_a_binary_goes_and_only_the_record_proves_it(project):
    project.write({"pkg/fast.so": b"\0\xff" * 100})
    project.spec(REMOVE)
    assert "pkg/fast.so" not in project.settles(needs_record=True)


def test_a_mistyped_name_is_drift(project):
    assert project.objection("", "- remove_file: {file: pkg/fsat.so}").code == "unproven"


def test_a_file_that_is_too_large_to_edit(project):
    library = project.tree / "pkg/fast.so"
    library.write_bytes(b"start")
    os.truncate(library, limits.FILE_BYTES + 1)
    library.chmod(0o755)
    project.spec(REMOVE)
    assert "67,108,865 bytes -> 0 bytes" in project.cli("apply", "--dry-run").stdout
    assert states(project.apply()) == ["applied"] and not library.exists()
    assert states(project.apply()) == ["present"]
    assert "too large for a diff" in project.cli("status", "--diff").stdout
    assert project.revert().ok
    assert (library.stat().st_size, library.stat().st_mode & 0o777) == (limits.FILE_BYTES + 1, 0o755)


def test_a_link_goes_and_comes_back_as_a_link(project):
    project.write({"pkg/fast.so.1": "library"})
    (project.tree / "pkg/fast.so").symlink_to("fast.so.1")
    project.spec(REMOVE)
    assert project.apply().ok and sorted(os.listdir(project.tree / "pkg")) == ["__init__.py", "fast.so.1"]
    assert project.revert().ok and os.readlink(project.tree / "pkg/fast.so") == "fast.so.1"


def test_a_module_that_is_still_imported_stays(project):
    project.write({"pkg/helper.py": "A = 1\n"})
    assert (
        project.objection("from pkg.helper import A\n", "- remove_file: {file: pkg/helper.py}").code == "missing-import"
    )


@pytest.mark.parametrize("place", ["module: pkg.mod", "file: [pkg/a.so, pkg/b.so]"])
def test_it_takes_one_file(project, place):
    project.spec(patch("- remove_file: {}", target=place))
    with pytest.raises(imagepatch.UsageError, match="takes one `file`"):
        project.load()
