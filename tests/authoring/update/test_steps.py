"""`update` and `check --fix` on steps that are no diffs."""

import re

import pytest
from support.project import cli, patch, stamps, write_files
from support.upgrades import MODULE, OLD, RENAMED, TIMEOUT, findings

from imagepatch import UsageError
from imagepatch.authoring.update import run

GUARD = "- insert: {in: start, before: 'wait_ready($$$_)', code: print(port)}"

# The step, the new version, the text of the spec before and after, and whether it still fits the old version.
FIXES = {
    "callee": (TIMEOUT, RENAMED, "call: wait_ready", "call: [wait_ready, wait_tcp_ready]", True),
    "function": (TIMEOUT, OLD.replace("def start", "def start_up"), "in: start", "in: [start, start_up]", True),
    "module": (TIMEOUT, {"pkg/server.py": OLD}, "module: pkg.mod", "module: [pkg.mod, pkg.server]", True),
    "code": (TIMEOUT, {MODULE: "", "pkg/server.py": OLD}, "module: pkg.mod", "module: [pkg.mod, pkg.server]", True),
    "anchor": (GUARD, RENAMED, "'wait_ready($$$_)'", "'wait_tcp_ready($$$_)'", False),
}


@pytest.mark.parametrize("case", FIXES)
def test_update_writes_the_fix(upgrade, case):
    step, new, before, after, fits_old = FIXES[case]
    upgrade.versions(OLD, new)
    upgrade.spec(patch(step))
    text, on_old = upgrade.spec_path.read_text(), upgrade.patched(upgrade.tree)
    update = upgrade.update()
    assert update.ok, update.conflicts
    assert upgrade.spec_path.read_text() == text.replace(before, after)
    assert not upgrade.drifts()
    (fix,) = findings(update, "fixed")
    assert ("no longer applies" not in fix.message) == fits_old
    if fits_old:
        assert upgrade.patched(upgrade.tree) == on_old
    assert not upgrade.update().changes


@pytest.mark.parametrize("case", ["module", "code"])
def test_check_follows_a_function_to_another_module_without_an_old_version(upgrade, case):
    step, new, before, after, _ = FIXES[case]
    upgrade.versions(OLD, new)
    upgrade.spec(patch(step))
    text = upgrade.spec_path.read_text()
    assert "fixed case" in cli("check", "--fix", "--path", "new", cwd=upgrade.folder).stdout
    assert upgrade.spec_path.read_text() == text.replace(before, after)


@pytest.mark.parametrize(
    ("step", "new", "hint"),
    [
        (TIMEOUT, RENAMED, "add wait_tcp_ready to `call`"),
        (TIMEOUT, OLD.replace("def start", "def start_up"), "add start_up to `in`"),
        (TIMEOUT, OLD.replace("30", "45"), "set `from: 45`"),
        (TIMEOUT, OLD + "    wait_ready(80, timeout=30)\n", "set `count: 2`"),
        (TIMEOUT, {MODULE: "def start(): pass\n", "pkg/other.py": OLD}, "add pkg.other to `module`"),
        ("- set_value: {name: MAX_WORKERS, to: 64}", "MIN_WORKERS = 8\n", "MIN_WORKERS"),
        ("- set_value: {name: LIMIT, to: 64}", {"pkg/other.py": "LIMIT = 8\n"}, "add pkg.other to `module`"),
    ],
)
def test_check_suggests_a_guess_and_does_not_write_it(upgrade, step, new, hint):
    upgrade.versions(OLD, new)
    upgrade.spec(patch(step))
    text = upgrade.spec_path.read_text()
    assert hint in cli("check", "--fix", "--path", "new", cwd=upgrade.folder, code=1).stdout
    assert upgrade.spec_path.read_text() == text


def test_check_with_nothing_to_fix_writes_nothing(upgrade):
    upgrade.versions(OLD, OLD)
    upgrade.spec(patch(TIMEOUT))
    before = stamps(upgrade.folder)
    cli("check", "--fix", "--path", "new", cwd=upgrade.folder)
    assert stamps(upgrade.folder) == before


@pytest.mark.parametrize(("name", "new_name"), [("wait_ready", "poll"), ("start", "launch")])
def test_the_old_version_tells_a_name_that_is_nothing_like_the_first(upgrade, name, new_name):
    upgrade.versions(OLD, re.sub(rf"\b{name}\b", new_name, OLD))
    upgrade.spec(patch(TIMEOUT))
    assert upgrade.update().ok
    assert f"[{name}, {new_name}]" in upgrade.spec_path.read_text()


@pytest.mark.parametrize(
    "new",
    [OLD.replace("30", "1800"), "WAIT = 30\n" + OLD.replace("30", "WAIT"), OLD + "    wait_ready(80, timeout=30)\n"],
    ids=["value", "constant", "count"],
)
def test_a_guard_that_no_longer_holds_is_a_conflict(upgrade, new):
    upgrade.versions(OLD, new)
    upgrade.spec(patch(TIMEOUT))
    update = upgrade.update()
    assert (update.ok, update.changes) == (False, ())
    assert "<<<<<<<" in (upgrade.conflict_folder / "case" / MODULE).read_text()


@pytest.mark.parametrize(
    ("step", "timeout"),
    [
        ("set_argument: {call: wait_ready, name: timeout, to: 600}", 600),
        ("set_argument: {call: wait_ready, name: timeout, at_least: 600}", 600),
        ("replace: {find: 'wait_ready(port, timeout=$_)', with: 'wait_ready(port, timeout=600)'}", 600),
    ],
)
def test_a_step_that_leaves_the_old_value_open_takes_a_new_one(upgrade, step, timeout):
    upgrade.versions(OLD, OLD.replace("30", "45"))
    upgrade.spec(patch(f"- {step}"))
    update = upgrade.update()
    assert (update.ok, update.changes) == (True, ())
    assert upgrade.patched() == {MODULE: OLD.replace("30", str(timeout))}


def test_a_floor_that_upstream_has_reached_is_dropped(upgrade):
    upgrade.versions(OLD, OLD.replace("30", "900"))
    upgrade.spec(patch("- set_argument: {call: wait_ready, name: timeout, at_least: 600}"))
    assert upgrade.update().patches[0].state == "dropped"


LIMIT = "from net import Pool\n{0} = {1}\ndef run(n):\n    return {2}\n"


@pytest.mark.parametrize(
    ("new", "is_renamed"),
    [
        (LIMIT.format("SIZE", 8, "Pool(SIZE)"), True),
        ("from net import Pool\ndef run(n):\n    return Pool(SIZE)\nSIZE = 8\n", True),
        (LIMIT.format("MAX_WORKERS_K", 8000, "Pool(MAX_WORKERS_K / 1000)"), False),
        (LIMIT.format("MAX_WORKER", 9, "Pool(MAX_WORKER)"), False),
        (LIMIT.format("MIN_WORKERS", 8, "Pool(max(n, MIN_WORKERS, 1))"), False),
        (LIMIT.format("MIN_WORKERS", 8, "Pool(n)"), False),
    ],
)
def test_a_constant_is_followed_only_with_its_definition_and_its_uses(upgrade, new, is_renamed):
    upgrade.versions(LIMIT.format("MAX_WORKERS", 8, "Pool(MAX_WORKERS)"), new)
    upgrade.spec(patch("- set_value: {name: MAX_WORKERS, to: 64}"))
    update = upgrade.update()
    assert update.ok == bool(update.changes) == is_renamed
    assert not is_renamed or upgrade.patched() == {MODULE: new.replace("8", "64")}


@pytest.mark.parametrize(("still_there", "is_renamed"), [("", True), ("def wait(timeout): pass\n", False)])
def test_a_function_of_another_module_is_followed_only_if_it_has_gone_there(upgrade, still_there, is_renamed):
    def version(name, rest=""):
        user = f"from pkg import net\ndef start():\n    net.{name}(timeout=30)\n"
        return {MODULE: user, "pkg/net.py": f"def {name}(timeout):\n    return timeout > 0\n{rest}"}

    upgrade.versions(version("wait"), version("poll", still_there))
    upgrade.spec(patch("- set_argument: {call: net.wait, name: timeout, to: 600}"))
    assert upgrade.update().ok == is_renamed
    assert not is_renamed or "net.poll(timeout=600)" in upgrade.patched()[MODULE]


def test_a_rename_reaches_the_code_that_a_step_adds(upgrade):
    upgrade.versions(OLD, OLD.replace("port", "address").replace("imaddress", "import"))
    upgrade.spec(patch("- insert: {in: start, at: end, code: print(port)}"))
    assert upgrade.update().ok
    assert upgrade.patched()[MODULE].endswith("    print(address)\n")


def test_a_rename_leaves_a_steps_strings_keywords_and_attributes_alone(upgrade):
    old = "def f(job):\n    size = job.count()\n    job.run(size)\n"
    upgrade.versions(old, old.replace("size", "total"))
    upgrade.spec(patch("- insert: {in: f, at: end, code: \"job.log('size', job.size, size=size)\"}"))
    assert upgrade.update().ok
    assert upgrade.patched()[MODULE].endswith("job.log('size', job.size, size=total)\n")


def test_a_step_that_names_its_old_code_minds_what_upstream_has_put_around_that(upgrade):
    upgrade.versions("def f(a, b):\n    return a.ok\n", "def f(a, b):\n    return not a.ok\n")
    upgrade.spec(patch("- replace: {find: a.ok, with: a.ok or b}"))
    assert not upgrade.update().ok


def test_a_step_that_would_find_other_code_is_a_conflict(upgrade):
    head = "from net import wait_ready, probe\n"
    new = "def start(port):\n    probe(port, timeout=30)\ndef health():\n    wait_ready(80, timeout=30)\n"
    upgrade.versions(head + "def start(port):\n    wait_ready(port, timeout=30)\n", head + new)
    upgrade.spec(patch("- set_argument: {call: wait_ready, name: timeout, to: 600}"))
    assert "other code" in upgrade.update().conflicts[0].message


def test_a_step_whose_pattern_is_outdated_is_written_anew_under_its_comments(upgrade):
    upgrade.versions(OLD, OLD.replace("timeout=30", "timeout=30, tries=2"))
    step = "- replace:  # Slow nodes.\n    find: wait_ready(port, timeout=30)\n    with: wait_ready(port, timeout=600)"
    upgrade.spec(patch(step))
    assert upgrade.update().ok
    assert "timeout=600, tries=2" in upgrade.patched()[MODULE]
    assert "# Slow nodes." in upgrade.spec_path.read_text()


def test_the_same_value_elsewhere_drops_nothing(upgrade):
    upgrade.versions("LIMIT = 30\n", "class Upload:\n    LIMIT = 600\n")
    upgrade.spec(patch("- set_value: {name: LIMIT, to: 600}"))
    update = upgrade.update()
    assert (update.ok, update.changes) == (False, ())


def test_steps_that_build_on_each_other_are_dropped_together(upgrade):
    upgrade.versions(OLD, OLD + "    print(port, end=2)\n")
    upgrade.spec(
        patch("- insert: {in: start, at: end, code: print(port)}\n- add_item: {to: 'print(port, $$$_)', code: end=2}")
    )
    assert upgrade.update().patches[0].state == "dropped"


def test_a_removal_that_upstream_has_made_is_dropped(upgrade):
    upgrade.versions(OLD, OLD.replace("    print('starting')\n", ""))
    upgrade.spec(patch("- delete: {find: print($$$_)}"))
    assert upgrade.update().patches[0].state == "dropped"


def test_the_source_of_a_file_that_upstream_has_added_stays(upgrade):
    upgrade.versions(OLD, {MODULE: OLD, "pkg/new.py": "A = 1\n"})
    write_files(upgrade.folder, {"new.py": "A = 1\n"})
    upgrade.spec(patch("- add_file: {file: pkg/new.py, source: new.py}", target=""))
    assert upgrade.update().patches[0].state == "dropped"
    assert (upgrade.folder / "new.py").exists()


def test_a_spec_that_is_saved_during_the_run_is_not_overwritten(upgrade, monkeypatch):
    upgrade.versions(OLD, RENAMED)
    upgrade.spec(patch(TIMEOUT))
    saved, rebase = upgrade.spec_path.read_text() + "# A note.\n", run.rebase_spec
    monkeypatch.setattr(run, "rebase_spec", lambda *given: upgrade.spec_path.write_text(saved) and rebase(*given))
    with pytest.raises(UsageError, match="has changed during this run"):
        upgrade.update()
    assert upgrade.spec_path.read_text() == saved
    assert not list(upgrade.folder.glob(".*"))


def test_all_of_a_patchs_steps_follow_a_move_and_a_rename(upgrade):
    upgrade.versions(OLD, {MODULE: "", "pkg/server.py": RENAMED})
    upgrade.spec(patch(f"- add_import: {{code: import os}}\n{TIMEOUT}\n{GUARD}"))
    on_old = upgrade.patched(upgrade.tree)[MODULE]
    assert upgrade.update().ok
    assert upgrade.patched() == {MODULE: "", "pkg/server.py": on_old.replace("wait_ready", "wait_tcp_ready")}


def test_a_file_target_follows_a_move(upgrade):
    upgrade.versions(OLD, {"pkg/server.py": OLD})
    upgrade.spec(patch(TIMEOUT, target=f"file: {MODULE}"))
    assert upgrade.update().ok
    assert upgrade.patched() == {"pkg/server.py": OLD.replace("30", "600")}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, {MODULE: "", "pkg/a.py": OLD, "pkg/b.py": OLD}),
        ({MODULE: OLD, "pkg/twin.py": OLD}, {MODULE: "", "pkg/twin.py": OLD}),
        (OLD + "    wait_done(port, timeout=30)\n", "def start(port):\n    wait_done(port, timeout=30)\n"),
    ],
    ids=["two heirs", "a module that was always there", "a call that was always there"],
)
def test_a_fix_that_would_be_a_guess_is_not_written(upgrade, old, new):
    upgrade.versions(old, new)
    upgrade.spec(patch(TIMEOUT))
    update = upgrade.update()
    assert (update.ok, update.changes) == (False, ())


def test_a_removal_is_not_taken_for_done_when_its_code_has_moved(upgrade):
    upgrade.versions(OLD + "\n\nA = 1\n", {MODULE: "A = 1\n", "pkg/server.py": OLD})
    upgrade.spec(patch("- delete: {find: print($$$_)}"))
    assert upgrade.update().ok
    assert "print" not in upgrade.patched()["pkg/server.py"]


def test_a_step_that_upstream_has_taken_is_dropped(upgrade):
    upgrade.versions(OLD, OLD.replace("30", "600"))
    upgrade.spec(patch(f"{TIMEOUT}\n{GUARD}"))
    text = upgrade.spec_path.read_text()
    assert len(findings(upgrade.update(), "dropped")) == 1
    assert upgrade.spec_path.read_text() == text.replace(f"      {TIMEOUT}\n", "")


def test_a_step_with_a_param_stays_for_its_other_values(upgrade):
    upgrade.versions(OLD, OLD.replace("30", "600"))
    upgrade.spec(patch(TIMEOUT.replace("600", "{param: wait}")), rest="params: {wait: 600}\n")
    update = upgrade.update()
    assert (update.ok, update.changes, findings(update, "dropped")) == (True, (), [])


def test_a_pack_is_never_edited(upgrade):
    write_files(upgrade.tree, {"verl/__init__.py": ""})
    write_files(upgrade.new, {"verl/__init__.py": ""})
    assert "wrote" not in upgrade.command("verl", code=1).stdout


def test_lines_that_two_patches_share_are_left_to_the_user(upgrade):
    upgrade.versions({MODULE: OLD, "pkg/b.py": OLD}, {MODULE: RENAMED, "pkg/b.py": OLD})
    upgrade.spec(patch(TIMEOUT.replace("- ", "- &wait\n  ")), patch("- *wait", id="other", target="module: pkg.b"))
    update = upgrade.update()
    assert "by hand, since another patch shares" in update.conflicts[0].message
    assert not update.changes


LAZY = "- lazy_import: {module: heavy}"
USES_HEAVY = "import os\nimport heavy\n\n\ndef same(a, b):\n    print(os.sep)\n    return heavy.equal(a, b)\n"


def test_a_lazy_import_that_upstream_does_without_is_dropped(upgrade):
    upgrade.versions(USES_HEAVY, USES_HEAVY.replace("import heavy\n", "").replace("heavy.equal(a, b)", "a == b"))
    upgrade.spec(patch(LAZY))
    assert [each.state for each in upgrade.update().patches] == ["dropped"]


def test_a_lazy_import_whose_function_has_moved_is_not_dropped(upgrade):
    upgrade.versions(USES_HEAVY, {MODULE: "import os\n\n\ndef other():\n    pass\n", "pkg/compare.py": USES_HEAVY})
    upgrade.spec(patch(LAZY))
    assert [each.state for each in upgrade.update().patches] == ["conflict"]
