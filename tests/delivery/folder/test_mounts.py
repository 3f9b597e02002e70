"""Real read-only, full and single-file mounts, in a mount namespace of our own."""

import sys

import pytest
from support.markers import need_programs
from support.project import contents, run, write_files
from support.two_patches import SOURCE, lay_out

pytestmark = pytest.mark.root


def with_mounts(project, mounts, code):
    need_programs("unshare", "mount")
    script = f"{mounts} && exec {sys.executable} -m imagepatch apply --path tree --state state"
    done = run("unshare", "--mount", "sh", "-c", script, cwd=project.folder, code=code)
    return done.stdout + done.stderr


def test_a_read_only_tree(project):
    lay_out(project)
    before = contents(project.tree)
    assert "Read-only file system" in with_mounts(project, "mount --bind -o ro tree tree", 3)
    assert contents(project.tree) == before and not project.state.exists()
    project.apply()
    assert "2 present" in with_mounts(project, "mount --bind -o ro tree tree && mount --bind -o ro state state", 0)


def test_a_file_that_is_mounted_by_itself(project):
    lay_out(project)
    write_files(project.folder, {"host.py": SOURCE})
    before = contents(project.folder)
    assert "mount the folder that holds it" in with_mounts(project, "mount --bind host.py tree/pkg/mod.py", 3)
    assert contents(project.folder) == before


def test_a_disk_that_is_really_full(project):
    lay_out(project)
    before = contents(project.tree)
    project.state.mkdir()
    assert "No space left" in with_mounts(project, "mount -t tmpfs -o size=4k none state", 3)
    assert contents(project.tree) == before
