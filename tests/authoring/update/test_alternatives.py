"""Updates of patches with conditions, alternatives and filters."""

from support.project import patch, write_files
from support.upgrades import MODULE

ONE_OF = """
    - one_of:
        - [set_value: {name: A, to: 2}]
        - - set_argument: {call: wait_ready, name: timeout, to: 600}
"""


def test_nothing_changes_if_another_alternative_fits_the_new_version(upgrade):
    upgrade.versions("wait_ready(timeout=1)\n", "A = 1\n")
    upgrade.spec(patch(ONE_OF))
    update = upgrade.update()
    assert update.ok and not update.changes


def test_if_none_fits_the_one_that_the_old_version_took_is_mended(upgrade):
    source = "from net import {0}\n{0}(timeout={1})\n"
    upgrade.versions(source.format("wait_ready", 1), source.format("wait_tcp_ready", 1))
    upgrade.spec(patch(ONE_OF))
    assert upgrade.update().ok
    assert "[set_value: {name: A, to: 2}]" in upgrade.spec_path.read_text()
    assert upgrade.patched() == {MODULE: source.format("wait_tcp_ready", 600)}


def test_a_patch_that_its_condition_rules_out_stays_as_it_is(upgrade):
    upgrade.versions("A = 1\n", "retry()\n")
    step = "- set_value: {name: A, to: 2}"
    upgrade.spec(
        patch(step, id="a", extra="only_if: {find: A}"), patch(step, id="b", extra="obsolete_if: {find: retry}")
    )
    update = upgrade.update()
    assert [patch.state for patch in update.patches] == ["skipped", "skipped"] and not update.changes


def test_a_diff_that_has_excluded_files_left_outlives_its_patch(upgrade):
    entry = "--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-A = 1\n+A = 2\n"
    write_files(upgrade.folder, {"fix.patch": entry.format(MODULE) + entry.format("tests/test_mod.py")})
    upgrade.versions("A = 1\n", "A = 2\n")
    upgrade.spec(patch("- diff: {path: fix.patch, exclude: tests}", target=""))
    before = upgrade.diff_path.read_bytes()
    assert [patch.state for patch in upgrade.update().patches] == ["dropped"]
    assert upgrade.diff_path.read_bytes() == before
