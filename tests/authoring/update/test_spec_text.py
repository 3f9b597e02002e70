"""An update changes only the spans of a spec that it must."""

import pytest
from support.project import block, patch
from support.upgrades import OLD, RENAMED, TIMEOUT

COMMENTED = block("""
    # Für alle 🙂
    version: 1

    patches:
    # Upstream has been asked.
    -   id: taken
        why: "A test."
        module: pkg.mod
        steps:
        -   insert:
                in: start
                at: end
                code: |
                    print("done")

    -   id: deadline   # ours
        steps:
        -   set_argument:
                call:
                -   'wait_ready'  # until 2.0
                # The unit is seconds.
                name: timeout
                to: 600
        why: >-
            Folded
            text.
        module: "pkg.mod"   # the server
    # The end.
""")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_only_the_changed_spans_of_a_spec_differ(upgrade, encoding, newline):
    upgrade.versions(OLD, RENAMED + '    print("done")\n')
    upgrade.spec_path.write_text(COMMENTED, encoding, newline=newline)
    upgrade.spec_path.chmod(0o640)
    assert upgrade.update().ok
    taken = COMMENTED[COMMENTED.index("-   id: taken") : COMMENTED.index("-   id: deadline")]
    expected = COMMENTED.replace(taken, "").replace("2.0\n", "2.0\n            - wait_tcp_ready\n")
    assert upgrade.spec_path.read_bytes() == expected.replace("\n", newline).encode(encoding)
    assert upgrade.spec_path.stat().st_mode & 0o777 == 0o640


def test_a_spec_on_one_line(upgrade):
    upgrade.versions(OLD, RENAMED)
    step = '{"set_argument": {"call": "wait_ready", "name": "timeout", "to": 600}}'
    text = f'{{"version": 1, "patches": [{{"id": "a", "why": "A.", "module": "pkg.mod", "steps": [{step}]}}]}}'
    upgrade.spec_path.write_text(text)
    assert upgrade.update().ok
    assert upgrade.spec_path.read_text() == text.replace('"wait_ready"', '["wait_ready", "wait_tcp_ready"]')


def test_a_spec_that_is_a_link_stays_one(upgrade):
    upgrade.versions(OLD, RENAMED)
    upgrade.spec(patch(TIMEOUT))
    real = upgrade.spec_path.rename(upgrade.folder / "real.yaml")
    upgrade.spec_path.symlink_to(real)
    assert upgrade.update().ok
    assert upgrade.spec_path.is_symlink()
    assert "wait_tcp_ready" in real.read_text()
