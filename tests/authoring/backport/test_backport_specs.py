"""What a backport does to a spec, and how its conflicts are settled."""

import pytest
from support.backports import BACKPORTED, FIXED, MODULE, PARENT, RELEASED, SOURCE
from support.project import patch
from support.wheels import make_wheel

OURS = patch('- replace: {find: "return host, timeout", with: "return host.lower(), timeout"}', id="ours")
NO_OP = patch('- add_file: {content: "A = 1\\n"}', id="no-op", target="file: pkg/same.py")


def test_a_change_that_the_target_has_writes_nothing(backport):
    backport.commit({SOURCE: FIXED})
    backport.install({MODULE: BACKPORTED})
    assert "has this change already" in backport.refusal(code=0)
    report = backport.json()
    assert (report["patches"][0]["state"], report["files"], report["written"]) == ("dropped", [], False)


def test_a_conflict_says_that_the_release_came_after_the_commit(backport):
    backport.commit({SOURCE: FIXED})
    backport.git("tag", "v1.0")
    files = {"pkg/__init__.py": "", MODULE: FIXED.replace("900", "20")}
    wheel = make_wheel(backport.folder, "pkg", "1.0", files)
    assert "the release v1.0 has this commit" in backport.run(to=str(wheel), code=1)


def test_only_the_part_that_the_target_lacks_is_written(backport):
    backport.commit({SOURCE: FIXED, "python/pkg/new.py": "NEW = 1\n"})
    backport.install({MODULE: BACKPORTED})
    backport.run("main", "--into", "patches/fixes.yaml")
    backport.spec = backport.folder / "patches/fixes.yaml"
    assert backport.patched() == {"pkg/new.py": "NEW = 1\n"}
    assert "mod.py" not in (backport.folder / "patches/fix.patch").read_text()


def test_a_change_that_needs_no_merge_is_still_news(backport):
    backport.commit({"python/pkg/new.py": "NEW = 1\n"})
    assert backport.json()["patches"][0]["state"] == "updated"


def test_a_dry_run_shows_the_spec(backport):
    backport.commit({SOURCE: FIXED})
    said = backport.refusal("main", "--dry-run", "--format=markdown", code=0)
    assert "+  why: Wait longer" in said and "- would write fix.patch" in said


def test_the_patches_of_the_spec_come_first_and_stay_as_they_are(backport):
    before = f"# Ours.\nversion: 1\npatches:\n{OURS}{NO_OP}# The end.\n"
    backport.spec.write_text(before)
    backport.install({"pkg/same.py": "A = 1\n"})
    (backport.folder / "fix.patch").write_text("Mine.\n")
    backport.commit({SOURCE: FIXED})
    assert [each["id"] for each in backport.json()["patches"]] == ["fix"]
    lines = iter(backport.spec.read_text().splitlines())
    assert all(line in lines for line in before.splitlines())
    assert (backport.folder / "fix.patch").read_text() == "Mine.\n"
    assert backport.patched() == {MODULE: BACKPORTED.replace("return host", "return host.lower()")}
    assert "the id `fix` is taken" in backport.refusal()
    assert "already" in backport.refusal(id="again", code=0)


def test_a_spec_that_drifts_takes_no_backport(backport):
    backport.spec.write_text("version: 1\npatches:\n" + patch('- replace: {find: "gone()", with: "new()"}'))
    backport.commit({SOURCE: FIXED})
    assert "case (imagepatch.yaml:7) doesn't apply" in backport.refusal()


@pytest.mark.parametrize("choice", [("--skip", "ca*"), ("--only", "ours")])
def test_a_patch_that_is_turned_off_is_not_built_on(backport, choice):
    before = "version: 1\npatches:\n" + patch('- replace: {find: "gone()", with: "new()"}') + OURS
    backport.spec.write_text(before)
    backport.install({MODULE: RELEASED.replace("30", "20")})
    backport.commit({SOURCE: FIXED})
    assert "the id `case` is taken" in backport.refusal("main", *choice, id="case")
    backport.run("main", *choice, code=1)
    settled = BACKPORTED.replace("return host", "return host.lower()")
    (backport.folder / "imagepatch.update/fix" / MODULE).write_text(settled)
    backport.command("update", "--continue")
    assert backport.spec.read_text().startswith(before)
    backport.command("apply", "--path", "site", "--skip", "case")
    assert (backport.site / MODULE).read_text() == settled


def test_update_continues_after_a_conflict(backport):
    backport.spec.write_text(f"version: 1\npatches:\n{OURS}{NO_OP}")
    backport.install({MODULE: RELEASED.replace("30", "20"), "pkg/same.py": "A = 1\n"})
    backport.commit({SOURCE: FIXED, "python/pkg/new.py": "NEW = 1\n"})
    assert "update --continue" in backport.run(code=1)
    assert "has conflicts" in backport.refusal(id="next")
    copy = backport.folder / "imagepatch.update/fix" / MODULE
    assert "<<<<<<<" in copy.read_text()
    settled = BACKPORTED.replace("return host", "return host.lower()")
    copy.write_text(settled)
    backport.command("update", "--continue")
    assert backport.patched() == {MODULE: settled, "pkg/new.py": "NEW = 1\n"}
    assert NO_OP in backport.spec.read_text()
    assert not (backport.folder / "imagepatch.update").exists()


CONFIG = "class Config:\n    port = 1\n"
USES = "\n\ndef use(config):\n    return {}\n"
# What an earlier commit adds, the code that needs it, and the name.
NEEDS = {
    "a function": (
        {"python/pkg/config.py": f"{CONFIG}\n\ndef limit():\n    return 9\n"},
        "from pkg.config import limit",
        "limit",
    ),
    "a module": ({"python/pkg/limits.py": "A = 1\n"}, "import pkg.limits", "limits"),
    "an import": ({SOURCE: f"import signal\n{PARENT}"}, "A = signal.SIGINT", "signal"),
    "an attribute": ({"python/pkg/config.py": f"{CONFIG}    limit = 9\n"}, USES.format("config.limit"), "limit"),
}


@pytest.mark.parametrize(("earlier", "code", "name"), NEEDS.values(), ids=NEEDS)
def test_the_commit_that_added_a_missing_name_is_named(backport, earlier, code, name):
    backport.share({"pkg/config.py": CONFIG})
    needed = backport.commit(earlier, "Add it")
    backport.commit({"python/pkg/other.py": "A = 1\n"})
    backport.commit({SOURCE: f"{earlier.get(SOURCE, PARENT)}{code}\n"})
    place = backport.repository.as_uri()
    assert f'it needs {name}, which {needed[:12]} added ("Add it")' in backport.run(
        "main", "--dry-run", place=place, code=1
    )
    backport.run(needed, id="first")
    backport.run()
    assert code in backport.patched()[MODULE]


ENGINE = "class Engine:\n    # It has no limit.\n    def generate(self, text):\n        return text\n"
WITH_FAST = ENGINE.replace("text):", "text, fast=False):")


@pytest.mark.parametrize(
    ("earlier", "code", "words"),
    [
        (WITH_FAST, "config.generate('a', fast=True)", "it needs fast, which {} added"),
        (WITH_FAST, "config.generate.remote('a', True)", "it needs fast, which {} added"),
        (f"{ENGINE}    limit = 9\n", "config.limit", "it needs limit, which {} added"),
        (ENGINE.replace("def", "async def"), "await config.generate('a')", "is not async"),
    ],
)
def test_what_the_target_lacks_is_seen_without_types(backport, earlier, code, words):
    backport.share({"pkg/engine.py": ENGINE})
    needed = backport.commit({"python/pkg/engine.py": earlier})
    backport.commit({SOURCE: PARENT + USES.format(code).replace("def", "async def")})
    assert words.format(needed[:12]) in backport.run(code=1)


def test_the_commit_that_added_a_parameter_is_named_and_no_other(backport):
    backport.commit({"python/pkg/later.py": "def other(host, job):\n    return host, job\n"})
    longer = PARENT.replace("port=1", "port=1, retries=0")
    needed = backport.commit({SOURCE: longer})
    backport.commit({SOURCE: f"{longer}\n\ndef start(job):\n    return wait(job, 1, 2)\n"})
    backport.install({MODULE: PARENT})
    said = backport.run(code=1)
    assert f"it needs retries, which {needed[:12]} added" in said and said.count("it needs") == 1


@pytest.mark.parametrize(("path", "start", "name"), [("python/pkg/new.py", "", "pkg/new.py"), (SOURCE, PARENT, "use")])
def test_the_commit_that_added_the_fixed_code_is_named(backport, path, start, name):
    needed = backport.commit({path: start + USES.format("config.a")})
    backport.commit({path: start + USES.format("config.b")})
    assert f"it needs {name}, which {needed[:12]} added" in backport.run(code=1)


def test_a_call_whose_new_parameter_waits_in_a_conflict_is_no_second_conflict(backport):
    backport.share({"pkg/engine.py": ENGINE})
    backport.install({"pkg/engine.py": ENGINE.replace("self, text", "self, words")})
    caller = PARENT + USES.format("config.generate('a', fast=True)")
    backport.commit({"python/pkg/engine.py": WITH_FAST.replace("self, text", "self, prompt"), SOURCE: caller})
    assert "1 block to settle in 1 file" in backport.run(code=1)
