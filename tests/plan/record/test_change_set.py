"""A plan decides all that is written, so that a destination needs to know nothing of wheels, bytecode or the loader."""

import dataclasses

import pytest
from support.project import patch, stamps, write_files

from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.actions import HoldPackages, RebuildLoaderCache
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference

SITE = "/usr/lib/python3.11/site-packages"
STEPS = """
    - set_value: {name: A, to: 2}
    - add_file: {file: pkg/new/a.txt, content: a}
    - ldconfig: {remove: [/old]}
    - cuda_compat: {hold: true}
    - env: {set: {MODE: fast}}
"""
FILES = {
    f"{SITE}/pkg/mod.py": "A = 1\n",
    f"{SITE}/pkg/__pycache__/mod.cpython-311.pyc": "",
    f"{SITE}/pkg/__pycache__/model.cpython-311.pyc": "",
    f"{SITE}/pkg-1.dist-info/RECORD": "pkg/mod.py,sha256=old,6\n",
    "/etc/ld.so.conf": "/old\n",
    "/var/lib/dpkg/status": "Package: a\nStatus: install ok installed\n\nPackage: cuda-compat-13-0\n"
    "Status: install ok installed\nDescription: A library\n Package: cuda-compat-none\n",
}


def planned(project, steps):
    root = project.folder / "root"
    write_files(root, {path[1:]: text for path, text in FILES.items()})
    project.spec(patch(steps))
    before = stamps(root)
    with open_view(Reference("folder", str(root))) as view:
        changes = plan_run(project.load(), view, Policy()).changes
    assert stamps(root) == before
    return view, changes


def test_it_holds_everything(project):
    view, changes = planned(project, STEPS)
    files = {change.path: change.after.data for change in changes.files}
    assert files[f"{SITE}/pkg/mod.py"] == b"A = 2\n"
    rows = files[f"{SITE}/pkg-1.dist-info/RECORD"].decode().splitlines()
    assert [row.partition(",")[0] for row in rows] == ["pkg/mod.py", "pkg/new/a.txt"] and "=old" not in rows[0]
    assert changes.stale_bytecode == (f"{SITE}/pkg/__pycache__/mod.cpython-311.pyc",)
    assert changes.actions == (RebuildLoaderCache(), HoldPackages("apt", ("cuda-compat-13-0",)))
    assert f"{SITE}/pkg/new" in changes.record.after.folders
    assert set(changes.record.originals.values()) >= {b"A = 1\n", b"/old\n"}
    assert changes.config.variables == {"MODE": "fast"}
    assert changes.config.chained(["/start"]) == ["/opt/imagepatch/bin/imagepatch-node", "exec", "--", "/start"]
    for frozen, field in ((view, "tree"), (changes, "files"), (changes.config, "path")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(frozen, field, None)


def test_a_run_that_fails_has_nothing_to_write(project):
    _, changes = planned(project, STEPS + "    - set_value: {name: GONE, to: 1}\n")
    assert (changes.files, changes.actions, changes.record) == ((), (), None)
