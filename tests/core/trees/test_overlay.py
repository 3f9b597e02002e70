"""An overlay shows what a folder holds once the same edits are written to it."""

import stat

import pytest
from support.project import write_files

from imagepatch.core.trees.file import MISSING, File, FileChange
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.overlay import Overlay


@pytest.fixture
def overlay(tmp_path):
    write_files(tmp_path, {"cache/pkg/a.py": "a", "cache/pkg/b.py": "b", "site/own.py": "own"})
    (tmp_path / "site/pkg").symlink_to("../cache/pkg")
    (tmp_path / "site/alias.py").symlink_to("own.py")
    made = Overlay(Folder(str(tmp_path)))
    assert len(made.glob("/*/*/*") + made.glob("/site/*")) == 7  # so that stale caches would show
    return made


def test_new_files_bring_their_folders_and_take_them_away(overlay):
    overlay.put("/site/new/deep/x.py", File(b"x", 0o755))
    assert overlay.glob("/site/new/*/*") == ["/site/new/deep/x.py"]
    assert overlay.mode("/site/new/deep/x.py") == stat.S_IFREG | 0o755
    overlay.put("/site/new/deep/x.py", MISSING)
    assert "new" not in overlay.names("/site") and not overlay.exists("/site/new")
    assert overlay.changes() == []


def test_links_lead_to_and_from_edits(overlay):
    overlay.put("/site/own.py", File(b"edited"))
    overlay.put("/site/short", File.link_to("/cache/pkg"))
    assert (overlay.read("/site/alias.py"), overlay.read("/site/short/a.py")) == (b"edited", b"a")
    overlay.put("/site/own.py", MISSING)
    assert not overlay.exists("/site/alias.py")


def test_an_edit_through_a_link_changes_no_other_path(overlay):
    overlay.put("/site/pkg/a.py", File(b"private"))
    overlay.put("/site/alias.py", File(b"private"))
    paths = ["/site/pkg/a.py", "/site/pkg/b.py", "/cache/pkg/a.py", "/site/own.py"]
    assert [overlay.read(path) for path in paths] == [b"private", b"b", b"a", b"own"]
    assert (overlay.link("/site/pkg"), overlay.link("/site/pkg/b.py")) == (None, "/cache/pkg/b.py")


def test_a_mark_divides_the_changes_and_can_be_gone_back_to(overlay):
    overlay.put("/site/own.py", File(b"one"))
    mark, copy = overlay.mark(), overlay.copy()
    overlay.put("/site/own.py", File(b"two"))
    overlay.put("/site/pkg/c.py", File(b"c"))
    assert overlay.changes(since=mark)[0] == FileChange("/site/own.py", File(b"one"), File(b"two"))
    overlay.roll_back(mark)
    assert overlay.changes() == copy.changes() == [FileChange("/site/own.py", File(b"own"), File(b"one"))]
    assert overlay.link("/site/pkg") == "../cache/pkg"
