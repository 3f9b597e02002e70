"""Code that is newer than the Python that runs imagepatch."""

import pytest
from support.downloads import conda
from support.project import patch, run

STEP = "- set_argument: {call: wait, name: timeout, to: 600}"


@pytest.mark.parametrize(
    ("line", "version"),
    [
        ("type A = int", "3.12"),
        ("def f[T](x): pass", "3.12"),
        ("class A[T = int]: pass", "3.13"),
        ("x = t'{a}'", "3.14"),
        ("try: pass\nexcept* E: pass", "3.11"),
    ],
)
def test_newer_syntax_names_the_python_that_it_needs(project, bundle, line, version):
    project.spec(patch(STEP))
    project.source(f"wait()\n{line}\n")
    done = run(
        conda("python=3.10") / "bin/python3.10", "-ISB", bundle, "check", "--path", "tree", cwd=project.folder, code=1
    )
    assert f"needs Python {version}" in done.stdout
