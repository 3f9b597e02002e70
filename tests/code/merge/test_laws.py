"""The merge's six laws, on generated edits of real modules."""

import ast
import io
import shutil
import tokenize
from collections import Counter

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.edits import KINDS, edited, edits, formatted, modules, tree_of
from support.project import commit_all, write_files
from support.upgrades import MODULE, Upgrade

from imagepatch.authoring.capture.destination import Destination
from imagepatch.authoring.capture.edits import from_checkout
from imagepatch.authoring.capture.run import write_captured
from imagepatch.code.merge.three_way import merge_file
from imagepatch.core.errors import UsageError

# Both sides edit the same few functions, so that they often meet.
OURS, THEIRS = edits([1, 2], [1, 2]), edits([1, 2], [2, 3])
CODE = tuple(kind for kind in KINDS if kind not in ("comment", "remark"))
IN_PLACE = tuple(kind for kind in CODE if kind != "swap")  # either of two statements can be the one that has moved


def merged(old, patched, new):
    result = merge_file("mod.py", old.encode(), patched.encode(), new.encode())
    return result and result.decode()


def words(source):
    """Names, constants and comments."""
    found = Counter()
    for node in ast.walk(ast.parse(source)):
        found.update(repr(value) for name, value in ast.iter_fields(node) if name in ("id", "attr", "arg", "name"))
        if isinstance(node, ast.Constant):
            found[" ".join(repr(node.value).replace("\\n", " ").split())] += 1
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
    return found + Counter(f"#{part.strip()}" for comment in comments for part in comment.split("#")[1:])


@given(modules, OURS, st.sampled_from([40, 60, 200]))
def test_if_upstream_has_changed_nothing_the_result_is_the_patched_code(old, ours, width):
    patched = edited(old, ours)
    result = merged(old, patched, formatted(old, width))
    assert result and tree_of(result) == tree_of(patched)
    assert words(result) == words(formatted(patched))


@given(modules, OURS, st.booleans())
def test_if_upstream_has_taken_the_patch_its_code_stays_byte_for_byte(old, ours, is_formatted):
    patched = edited(old, ours)
    assume(patched != old)
    new = formatted(patched) if is_formatted else patched
    assert merged(old, patched, new) == new


@given(modules, edits([1], [1]), edits([2], [2]), edits([3], [3]), st.booleans())
def test_each_edit_is_dropped_or_merged_by_itself(old, taken, ours, theirs, is_formatted):
    new = edited(old, taken + theirs)
    result = merged(old, edited(old, taken + ours), formatted(new) if is_formatted else new)
    assert result and tree_of(result) == tree_of(edited(new, ours))


@given(modules, OURS, THEIRS)
def test_upstream_may_have_gone_on_after_it_took_the_patch(old, ours, theirs):
    """Whatever it did next, a merge never takes out code that the patch has left in."""
    patched = edited(old, ours)
    new = edited(patched, theirs)
    result = merged(old, patched, new)
    assert result is None or not words(new) - words(result) - _gross(old, ours)[0]


@given(modules, OURS, THEIRS)
def test_merging_again_changes_nothing(old, ours, theirs):
    patched = edited(old, ours)
    result = merged(old, patched, edited(old, theirs))
    assume(result)
    assert merged(old, patched, result) in (result, None)


@given(modules, OURS, THEIRS)
def test_the_result_is_made_of_upstreams_code_and_the_patch(old, ours, theirs):
    new = edited(old, theirs)
    result = merged(old, edited(old, ours), new)
    assume(result)
    removed, added = _gross(old, ours)
    assert not words(new) - words(result) - removed
    assert not words(result) - words(new) - added
    assert set(words(edited(old, ours))) - set(words(old)) <= set(words(result))


def _gross(source, edits):
    """What the edits remove and what they add, one by one."""
    removed, added = Counter(), Counter()
    for edit in edits:
        before, source = words(source), edited(source, [edit])
        removed += before - words(source)
        added += words(source) - before
    return removed, added


@given(modules, OURS, THEIRS, st.sets(st.integers(0, 2), min_size=1))
def test_formatting_does_not_change_the_verdict(old, ours, theirs, which):
    versions = [old, edited(old, ours), edited(old, theirs)]
    plain = merged(*versions)
    other = merged(*(formatted(each) if index in which else each for index, each in enumerate(versions)))
    assert (plain and tree_of(plain)) == (other and tree_of(other))


@settings(max_examples=settings().max_examples // 3)
@given(modules, edits([1], [1], IN_PLACE, most=1), edits([1], [1, 2], CODE, most=1))
def test_a_diff_and_its_captured_steps_get_one_verdict(tmp_path_factory, old, ours, theirs):
    patched, new = edited(old, ours), edited(old, theirs)
    assume(tree_of(patched) != tree_of(old))
    as_diff, as_steps = (Upgrade(tmp_path_factory.mktemp("law")) for _ in range(2))
    as_diff.versions(old, new)
    as_diff.diff(patched)
    as_steps.versions(old, new)
    assume(_is_captured(as_steps, patched))
    assert _verdict(as_diff) == _verdict(as_steps)


def _is_captured(upgrade, patched):
    """An edit that breaks the module is refused."""
    checkout = shutil.copytree(upgrade.tree, upgrade.folder / "checkout")
    commit_all(checkout)
    write_files(checkout, {MODULE: patched})
    try:
        with from_checkout(str(checkout), "HEAD") as found:
            write_captured(found, Destination.new(str(upgrade.spec_path), "case", "A test."))
    except UsageError:
        return False
    return True


def _verdict(upgrade):
    """Two additions that don't bear on each other may stand in either order."""
    update = upgrade.update()
    if not update.ok:
        return "conflict"
    if update.patches[0].state == "dropped":
        return "dropped"
    return sorted(tree_of(upgrade.patched()[MODULE]).replace("]", "").replace(")", "").replace(",", "").split())
