"""A wheel's RECORD, once one of its files has changed."""

import pytest
from support.project import write_files

from imagepatch.code.environments.distributions import record_hash
from imagepatch.core.trees.file import File
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.wheel_record import update_wheel_records

NAMES = ["pkg/a.py", "pkg/b.py", "pkg/c.py"]
RECORD = "/site/pkg-1.dist-info/RECORD"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("edited", NAMES)
def test_only_the_files_own_row_changes(tmp_path, ending, edited):
    rows = {name: f"{name},sha256=old,1" for name in NAMES}
    write_files(tmp_path, {RECORD[1:]: "".join(row + ending for row in rows.values()).encode()})
    overlay = Overlay(Folder(str(tmp_path)))
    overlay.put(f"/site/{edited}", File(b"new", 0o644))
    update_wheel_records(overlay, {f"/site/{edited}": "/site"})
    rows[edited] = f"{edited},{record_hash(b'new')},3"
    assert overlay.read(RECORD).decode().splitlines() == list(rows.values())
