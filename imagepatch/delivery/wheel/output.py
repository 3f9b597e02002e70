"""Puts a patched wheel in its folder, whole or not at all."""

import contextlib
import csv
import io
from collections.abc import Iterator, Set
from pathlib import Path
from typing import IO

from imagepatch.code.environments.distributions import record_hash
from imagepatch.code.environments.patched_wheels import SBOM, upstream_version
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import errors_name
from imagepatch.core.trees.temporary import temporary_beside
from imagepatch.delivery.wheel.archive import ZipWriter
from imagepatch.delivery.wheel.contents import Contents
from imagepatch.delivery.wheel.sbom import patch_ids
from imagepatch.delivery.wheel.upstream import Upstream
from imagepatch.targets.wheel import damage_at, open_wheel


@contextlib.contextmanager
def staged_wheel(path: Path, upstream: Upstream, contents: Contents) -> Iterator[str]:
    """Gives the wheel under a temporary name. It takes the path's place if the block ends well.

    It is not synced to the disk, since Ctrl-C can't interrupt that, and it takes seconds for a large wheel.
    """
    if path.parent.exists() and not path.parent.is_dir():
        raise UsageError(f"--output {path.parent} is not a folder", "name a folder; the wheel gets its own name")
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = Path(temporary_beside(str(path)))
    try:
        with errors_name(str(path)), staged.open("xb") as file:
            _write(file, upstream, contents)
        yield str(staged)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _write(file: IO[bytes], upstream: Upstream, contents: Contents) -> None:
    archive = ZipWriter(file)
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, member in contents.members.items():
        if isinstance(member, str):
            with damage_at(upstream.path, member):
                archive.copy(name, upstream.members[member], upstream.file)
            if not name.endswith("/"):
                rows.writerow([name, upstream.record_hash(member), upstream.members[member].file_size])
        else:
            data = member.data or b""
            archive.add(name, data, 0o755 if member.is_executable else 0o644)
            rows.writerow([name, record_hash(data), len(data)])
    rows.writerow([f"{contents.dist_info}/RECORD", "", ""])
    archive.add(f"{contents.dist_info}/RECORD", record.getvalue().encode(), 0o644)
    archive.finish()


def remove_superseded(path: Path, ids: Set[str]) -> list[str]:
    """Of two patched copies of one wheel, an installer takes the higher hash, which may be the older.

    So a copy that we made with some of the same patches goes. Returns a note on each other copy.
    """
    notes = []
    for other in sorted(path.parent.glob("*[+.]patched.*.whl")):
        if other == path or _upstream_name(other) != _upstream_name(path):
            continue
        if ids & _patches_in(other):
            other.unlink(missing_ok=True)
            notes.append(f"removed {other}, which has an earlier version of these patches")
        else:
            notes.append(f"{other} has other patches, and an installer that searches the folder may take it instead")
    return notes


def _upstream_name(wheel: Path) -> list[str]:
    return [upstream_version(part) for part in wheel.name.split("-")]


def _patches_in(wheel: Path) -> set[str]:
    with contextlib.suppress(UsageError, OSError), open_wheel(str(wheel)) as view:
        sboms = list(view.tree.glob(f"/*.dist-info/{SBOM}"))
        if sboms:
            return patch_ids(view.tree.text(sboms[0]))
    return set()
