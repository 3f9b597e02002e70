"""Past a limit, the refusal comes within a cap on memory and processor time."""

import resource

import pytest
from support.project import patch, write_files

STEP = "- set_argument: {call: wait, name: timeout, to: 600}"
LAUGHS = "params:\n  a0: &a0 [x, x]\n" + "".join(f"  a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))


def refusal(project, code):
    done = project.cli("apply", code=code, preexec_fn=capped)
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#" * (3 << 20), "limit of 2 MiB"),
        ("params:\n  " + "- " * 500_000, "32 deep"),
        (LAUGHS, "aliases are expanded"),
        ("params: &a {b: *a}", "no earlier anchor"),
    ],
    ids=["size", "nesting", "aliases", "alias-cycle"],
)
def test_specs(project, text, words):
    project.spec_path.write_text(f"version: 1\n{text}")
    assert words in refusal(project, 2)


def test_use_that_goes_deep_or_wide(project):
    project.spec_path.write_text("version: 1\nuse: [0.yaml]")
    write_files(
        project.folder, {f"{n}.yaml": f"version: 1\nuse: [{', '.join([f'{n + 1}.yaml'] * 9)}]" for n in range(20)}
    )
    assert "more than 16 deep" in refusal(project, 2)
    write_files(project.folder, {"14.yaml": "version: 1\npatches: []"})
    assert "no patches" in refusal(project, 0)


@pytest.mark.parametrize(("size", "code", "words"), [(5 << 20, 1, "at most 4 MiB"), (8 << 30, 3, "limit of 64 MiB")])
def test_a_huge_source_file(project, size, code, words):
    project.spec(patch(STEP))
    with project.module.open("wb") as file:
        file.truncate(size)
    assert words in refusal(project, code)


def test_code_that_is_nested_too_deeply(project):
    project.spec(patch(STEP))
    project.source("wait()\nx = " + "(" * 5000 + ")" * 5000)
    assert "can parse" in refusal(project, 1)


@pytest.mark.parametrize("target", ["module: pkg.mod", "file: pkg/mod.py"])
def test_a_loop_of_links(project, target):
    project.spec(patch(STEP, target=target))
    project.module.symlink_to("mod.py")
    assert "links form a loop" in refusal(project, 3)


def test_a_link_back_up_ends_the_walk(project):
    project.spec(patch(STEP, target="module: pkg.**"))
    project.source("wait()")
    (project.tree / "pkg/again").symlink_to(".")
    assert "1 applied" in refusal(project, 0)
