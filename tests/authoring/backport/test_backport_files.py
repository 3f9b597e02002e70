"""Which files of a commit are carried, and to which paths."""

import os

import pytest
from support.backports import BACKPORTED, FIXED, MODULE, PARENT, RELEASED, SOURCE
from support.project import write_files

KERNEL, FASTER = "int block = 32;\n", "int block = 64;\n"
BINARY = {"pkg/_C.abi3.so": b"\x7fELF\0"}


def test_tests_docs_and_what_is_not_shipped_are_left_out(backport):
    backport.share({"pkg/tests/test_mod.py": "A = 1\n", "pkg/testing/helpers.py": "A = 1\n"})
    aside = ["tests/pkg/mod.py", "docs/wait.md", "benchmark/kernel.cu", "python/pkg/tests/test_mod.py"]
    unshipped = ["python/pyproject.toml", "other/python/other/__init__.py"]
    changed = dict.fromkeys([*aside, *unshipped, "python/pkg/testing/helpers.py"], "A = 2\n")
    backport.commit({SOURCE: FIXED, **changed})
    notes = backport.json()["notes"]
    assert sorted(notes) == [
        f"left out, since the target doesn't ship them: {', '.join(sorted(unshipped))}",
        f"left out, since they are tests or docs: {', '.join(sorted(aside))}",
    ]
    assert backport.patched() == {MODULE: BACKPORTED, "pkg/testing/helpers.py": "A = 2\n"}


def test_a_shipped_test_that_the_change_breaks_is_no_conflict(backport):
    backport.share({"pkg/tests/__init__.py": "", "pkg/tests/test_mod.py": "from pkg.mod import wait\n"})
    backport.commit({SOURCE: PARENT.replace("wait", "stay"), "python/pkg/tests/test_mod.py": ""})
    backport.run()
    assert backport.patched() == {MODULE: RELEASED.replace("wait", "stay")}


def test_a_commit_with_nothing_for_the_target_is_refused(backport):
    backport.commit({"docs/wait.md": "Wait.\n"})
    assert "changes no code" in backport.refusal()


def test_each_package_has_its_own_prefix(backport):
    backport.install({"second/__init__.py": "", "second/core.py": "A = 1\n", "single.py": "A = 1\n", "utils/x.py": ""})
    backport.commit({"libs/two/src/second/__init__.py": "", "libs/two/src/second/core.py": "A = 1\n"})
    backport.commit({"single.py": "A = 1\n", "python/pkg/utils/x.py": "", "legacy/pkg/mod.py": PARENT})
    changed = ["libs/two/src/second/core.py", "single.py", "legacy/pkg/mod.py", "python/pkg/utils/new.py"]
    backport.commit({SOURCE: FIXED, **dict.fromkeys(changed, "A = 2\n")})
    backport.run()
    carried = dict.fromkeys(["second/core.py", "single.py", "pkg/utils/new.py"], "A = 2\n")
    assert backport.patched() == {MODULE: BACKPORTED, **carried}


def test_another_distribution_in_the_same_namespace_is_left_out(backport):
    backport.share({"space/core/__init__.py": "", "space/core/a.py": "A = 1\n"})
    backport.commit({"python/space/extra/__init__.py": "A = 1\n"})
    new = {"python/space/core/more/__init__.py": "A = 2\n", "python/space/newer/__init__.py": "A = 2\n"}
    backport.commit({"python/space/core/a.py": "A = 2\n", "python/space/extra/__init__.py": "A = 2\n", **new})
    assert "space/extra" in backport.run()
    assert backport.patched().keys() == {"space/core/a.py", "space/core/more/__init__.py", "space/newer/__init__.py"}


def test_a_spec_made_on_a_checkout_fits_the_installed_package(backport):
    others = ["tests/test_mod.py", "setup.py", "api-ref/conf.py"]
    backport.commit({SOURCE: RELEASED, **dict.fromkeys(others, "A = 1\n")})
    backport.commit({SOURCE: PARENT})
    backport.commit({SOURCE: FIXED, **dict.fromkeys(others, "A = 2\n")})
    backport.run(to="repo@main~2")
    assert backport.patched() == {MODULE: BACKPORTED}


def test_a_new_top_level_module_comes_along_if_it_is_imported(backport):
    backport.commit({SOURCE: f"import limits\n{PARENT}", "python/limits.py": "A = 1\n", "python/tool.py": "A = 1\n"})
    backport.run()
    assert backport.patched() == {MODULE: f"import limits\n{RELEASED}", "limits.py": "A = 1\n"}


def test_new_deleted_renamed_and_binary_files_and_modes(backport):
    backport.share({"pkg/old.py": "OLD = 'gone'\n", "pkg/run.sh": "true\n", "pkg/table.bin": "\0a"})
    (backport.repository / "python/pkg/run.sh").chmod(0o755)
    renamed = {SOURCE: None, "python/pkg/waiting.py": FIXED}
    backport.commit(
        {**renamed, "python/pkg/old.py": None, "python/pkg/a b.json": "{}\n", "python/pkg/table.bin": "\0b"}
    )
    backport.run()
    assert backport.patched() == {
        MODULE: None,
        "pkg/waiting.py": BACKPORTED,
        "pkg/old.py": None,
        "pkg/a b.json": "{}\n",
        "pkg/table.bin": "\0b",
    }
    assert os.access(backport.folder / "trial/site/pkg/run.sh", os.X_OK)


def test_a_binary_file_is_deleted_or_moved(backport):
    backport.share({"pkg/gone.bin": "\0a", "pkg/old.bin": "\0b"})
    backport.commit({"python/pkg/gone.bin": None, "python/pkg/old.bin": None, "python/pkg/new.bin": "\0b"})
    backport.run()
    assert backport.patched() == {"pkg/gone.bin": None, "pkg/old.bin": None, "pkg/new.bin": "\0b"}


@pytest.mark.parametrize("fixed", ["\0b", None])
def test_a_binary_file_that_the_target_has_changed_is_refused(backport, fixed):
    backport.share({"pkg/table.bin": "\0a"})
    backport.install({"pkg/table.bin": "\0c"})
    backport.commit({SOURCE: FIXED, "python/pkg/table.bin": fixed})
    assert "--exclude pkg/table.bin" in backport.refusal()
    backport.run("main", "--exclude", "pkg/table.bin")
    assert backport.patched() == {MODULE: BACKPORTED}


@pytest.mark.parametrize(
    ("source", "shipped", "build"),
    [
        ("csrc/kernel.cu", {}, ""),
        ("python/pkg/csrc/kernel.cu", {}, ""),
        ("python/pkg/parser.pyx", {"pkg/parser.pyx": KERNEL}, ""),
        ("python/pkg/_C.c", {"pkg/_C.c": KERNEL}, ""),
        ("python/pkg/csrc/kernel.cu", {"pkg/csrc/kernel.cu": KERNEL}, "sources = ['pkg/csrc/kernel.cu']\n"),
    ],
)
def test_the_source_of_a_binary_is_refused(backport, source, shipped, build):
    backport.install({**BINARY, **shipped})
    backport.commit({source: KERNEL, "python/setup.py": build})
    backport.commit({SOURCE: FIXED, source: FASTER})
    assert f"{source} is a compiled source" in backport.refusal()


@pytest.mark.parametrize(
    ("source", "installed"),
    [("python/pkg/jit/kernel.cu", "pkg/jit/kernel.cu"), ("csrc/kernel.cu", "pkg/data/csrc/kernel.cu")],
)
def test_a_kernel_that_the_target_ships_is_carried(backport, source, installed):
    backport.install({**BINARY, installed: KERNEL})
    backport.commit({source: KERNEL})
    backport.commit({source: FASTER, f"{source}h": "int header;\n"})
    assert "only when the target compiles them" in backport.run()
    assert backport.patched() == {installed: FASTER, f"{installed}h": "int header;\n"}


def test_a_link_or_a_submodule_is_refused(backport):
    (backport.repository / "python/pkg/link.py").symlink_to("mod.py")
    backport.commit({})
    assert "is a link" in backport.refusal()
    backport.git("update-index", "--add", "--cacheinfo", f"160000,{backport.root},third_party/cutlass")
    backport.git("commit", "-q", "-m", "Raise cutlass")
    assert "is a submodule" in backport.refusal()


def test_a_module_that_the_target_has_compiled_is_no_success(backport):
    write_files(backport.site, {"pkg/mod.abi3.so": b"\x7fELF\0"})
    backport.commit({SOURCE: FIXED})
    assert "is a compiled source" in backport.refusal()
