"""Diffs that are refused when the spec loads."""

import pytest
from support.diffs import use_diff

import imagepatch

HUNK = "@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    ("diff", "words"),
    [
        (f"--- a/../x\n+++ b/../x\n{HUNK}", "leaves the import root"),
        (f"--- /etc/x\n+++ /etc/x\n{HUNK}", "leaves the import root"),
        ("diff --git a/x b/x\nindex 1234567..89abcde 100644\nGIT binary patch\n", "binary"),
        ("Binary files a/x and b/x differ\n", "binary"),
        ("diff --git a/x b/x\nnew file mode 120000\n", "link"),
        ("--- a/x\n+++ b/x\n@@ -1,9 +1,2 @@\n-a\n+b\n", "not as long"),
        (f"--- a/x\n+++ b/x\n{HUNK}+c\n", "more lines"),
        ("Dear list,\n", "no unified diff"),
    ],
)
def test_refused_diffs(project, diff, words):
    use_diff(project, diff)
    with pytest.raises(imagepatch.UsageError, match=rf"fix\.patch.*{words}"):
        project.load()
