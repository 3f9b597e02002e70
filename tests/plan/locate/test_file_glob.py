"""A glob in `file`."""

import pytest
from support.project import contents, patch, write_files

import imagepatch

OLD, NEW = b"using K = only_sm120<G>;\n", b"using K = family<G>;\n"


def use_glob(project, glob, count="all", new="family"):
    project.spec(patch(f"- text: {{find: only_sm120, with: '{new}', count: {count}}}", target=f"file: '{glob}'"))


@pytest.mark.parametrize(("glob", "count"), [("csrc/**/*.cu*", "all"), ("**/*.cu*", 1), ("c*/**", 2)])
def test_every_text_file_that_holds_the_code_is_changed(project, glob, count):
    others = {"csrc/none.cu": b"\n", "csrc/k.cubin": b"\x7fELF\0" + OLD, "csrc/.hidden/k.cu": OLD, "pkg/k.h": OLD}
    project.write({"csrc/k.cu": OLD, "csrc/a/b/k.cuh": OLD, **others})
    use_glob(project, glob, count)
    assert project.settles() == {"pkg/__init__.py": b"", "csrc/k.cu": NEW, "csrc/a/b/k.cuh": NEW, **others}


def test_text_is_removed_from_the_files_that_have_it(project):
    project.write({"csrc/a.cu": OLD, "csrc/b.cu": "\n"})
    use_glob(project, "csrc/*.cu", new="")
    assert project.settles(needs_record=True)["csrc/a.cu"] == b"using K = <G>;\n"


@pytest.mark.parametrize(
    ("glob", "count", "words"),
    [("csrc/*.cpp", 1, "a text file that matches csrc/*.cpp"), ("csrc/*.h", 1, "none in csrc/*.h"), ("csrc/*", 3, "3")],
)
def test_no_match_or_a_wrong_count_is_drift(project, glob, count, words):
    project.write({"csrc/a.cu": OLD, "csrc/b.cu": OLD, "csrc/c.h": "\n"})
    use_glob(project, glob, count)
    (result,) = project.apply().patches
    assert result.state == "drifted" and words in result.message


@pytest.mark.parametrize("glob", ["csrc/**/*.cu", "csrc/*/*.cu"])
def test_nothing_outside_the_root_is_written(project, glob):
    write_files(project.folder, {"outside/k.cu": OLD})
    project.write({"csrc/own/k.cu": OLD})
    links = {"out": "../../outside", "loop": "..", "own/out.cu": "../../../outside/k.cu", "own/alias.cu": "k.cu"}
    for name, destination in links.items():
        (project.tree / "csrc" / name).symlink_to(destination)
    use_glob(project, glob)
    assert project.apply().ok and project.verify().ok
    assert contents(project.folder / "outside") == {"k.cu": OLD}
    alias = project.tree / "csrc/own/alias.cu"
    assert alias.is_symlink() and alias.read_bytes() == NEW


def test_a_name_with_brackets_is_still_that_file(project):
    project.write({"pkg/[id].js": OLD, "pkg/i.js": OLD, "pkg/x.js": OLD})
    steps = (
        "- text: {file: 'pkg/[id].js', find: only_sm120, with: family}\n- add_file: {file: 'pkg/[x].js', content: x}"
    )
    project.spec(patch(steps, target=""))
    after = project.settles()
    assert [after[f"pkg/{name}.js"] for name in ("[id]", "i", "[x]", "x")] == [NEW, OLD, b"x", OLD]


def test_a_new_file_has_no_glob(project):
    project.spec(patch("- add_file: {content: x}", target="file: csrc/*.cu"))
    with pytest.raises(imagepatch.UsageError, match="takes no glob"):
        project.load()
