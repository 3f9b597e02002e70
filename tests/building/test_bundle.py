"""The bundle, which runs where imagepatch is not installed."""

import json
import shutil

from support.project import cli, cli_json, run


def test_the_bundle_moves_and_names_a_python_that_it_lacks(bundle, tmp_path):
    assert len(list(bundle.glob("lib/libcst/native.cpython-31[0-3]-*.so"))) == 8
    moved = shutil.copytree(bundle, tmp_path / "some where")
    assert json.loads(run(moved / "imagepatch", "list", "--format", "json").stdout) == cli_json("list")
    for native in moved.glob("lib/libcst/native.*x86_64*"):
        native.unlink()
    assert "doesn't cover Python 3." in run(moved / "imagepatch", "list", code=3).stderr
    assert "not a bundle" in cli("bundle", tmp_path, code=2).stderr
