"""The diffs that `capture` writes."""

from support.project import git

from imagepatch.code.diffs.write import git_diff
from imagepatch.core.trees.file import File


def test_a_written_diff_has_git_s_hashes_and_headings(tmp_path):
    old = b"def f():\n" + b"    a = 1\n" * 5 + b"    return a\n"
    new = old.replace(b"return a", b"return 2")
    (tmp_path / "mod.py").write_bytes(old)
    (tmp_path / "fix.patch").write_bytes(diff := git_diff("mod.py", File(old), File(new)))
    assert b"\n@@ -4,4 +4,4 @@ def f():\n" in diff
    assert f"\nindex {git(tmp_path, 'hash-object', 'mod.py')[:10]}..".encode() in diff
    git(tmp_path, "apply", "fix.patch")
    assert (tmp_path / "mod.py").read_bytes() == new
