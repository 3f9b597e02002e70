"""A drift report shows where long code differs."""

import pytest
from support.project import write_files

ARGUMENTS = ", ".join(f"argument_{number}={number}" for number in range(20))
LINES = "".join(f"first_{number} = {number}\n" for number in range(20))


@pytest.mark.parametrize(
    ("source", "step"),
    [
        (f"f({ARGUMENTS}, mode='theirs')", f"""replace: {{find: "f({ARGUMENTS}, mode='ours')", with: g()}}"""),
        (
            "f(\n    a_value,  # why\n    " + ARGUMENTS.replace(", ", ",\n    ") + ',\n    mode="theirs",\n)',
            f"""delete: {{find: "f($X, {ARGUMENTS}, mode='ours')"}}""",
        ),
        (LINES + "x = 'theirs'", f"insert: {{code: y = 1, after: {LINES + 'x = ours'!r}}}".replace("'", '"')),
        (LINES + "x = 'theirs'", f"text: {{with: y = 1, find: {LINES + 'x = ours'!r}}}".replace("'", '"')),
        (f"X = f({ARGUMENTS}, mode='theirs')", f'set_value: {{name: X, to: 1, from: "f({ARGUMENTS}, mode=ours)"}}'),
        (f"f({ARGUMENTS}, mode='theirs')", "diff: {path: fix.patch}"),
    ],
)
def test_the_difference_is_in_both_halves(project, source, step):
    diff = f"--- a/pkg/mod.py\n+++ b/pkg/mod.py\n@@ -1 +1 @@\n-f({ARGUMENTS}, mode='ours')\n+g()\n"
    write_files(project.folder, {"fix.patch": diff})
    result = project.outcome(source + "\n", f"- {step}")
    assert "ours" in result.expected and "theirs" in result.found
    assert len(result.expected) < 160
