"""Whether an environment has what a step on a package asks for. Nothing is downloaded to find out."""

from imagepatch.code.environments.distributions import Distribution, digest_as_record_hash
from imagepatch.core.record import Record, Stage
from imagepatch.core.trees.file import stream_file
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.edit.packages.installed import listed_files, other_owners
from imagepatch.plan.edit.packages.unpack import Unpacked
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.base import Wanted
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.wanted_wheel import is_wanted_version


def claims_to_be(distribution: Distribution, wanted: Wanted, patch: Patch, ledger: Ledger) -> bool:
    """By its version. If the step names a hash, the record or direct_url.json must show that it is that wheel."""
    if distribution.is_editable() or not is_wanted_version(wanted, distribution.version() or ""):
        return False
    if not wanted.hashes or distribution.wheel_sha256() in wanted.hashes:
        return True
    path = f"{distribution.path}/RECORD"
    return ledger.is_as_recorded(distribution.tree, path) and any(
        _is_by(stage, patch) for stage in ledger.histories[path].stages
    )


def was_removed(tree: Tree, wanted: Wanted, roots: tuple[str, ...], ledger: Ledger) -> bool:
    """Only the record can tell a distribution that has been removed from a mistyped name."""
    for path, history in ledger.histories.items():
        is_its_list = path.endswith(".dist-info/RECORD") and any(each.package == wanted.name for each in history.stages)
        if is_its_list and history.root in roots and not history.latest.sha256 and not tree.exists(path):
            return True
    return False


def is_recorded(patch: Patch, ledger: Ledger) -> bool:
    return any(_is_by(stage, patch) for history in ledger.histories.values() for stage in history.stages)


def _is_by(stage: Stage, patch: Patch) -> bool:
    return bool(stage.package) and stage.author == patch.author


def changed_files(distribution: Distribution, record: Record) -> list[str]:
    """Those that its RECORD doesn't describe, unless a patch or another distribution has written them."""
    tree = distribution.tree
    hashes = {path: stated for path, stated in listed_files(distribution).items() if stated.startswith("sha256=")}
    tree.prepare([path for path in hashes if tree.is_file(path)])
    changed = {path for path in hashes if _record_hash(tree, path) != hashes[path] and not _is_ours(tree, path, record)}
    if changed:
        shared = other_owners(tree, distribution.root, changed, besides=[distribution.path])
        changed -= {path for path in shared if tree.is_file(path)}
    return sorted(changed)


def has_files_of(unpacked: Unpacked, distribution: Distribution, record: Record) -> bool:
    """Whether it has the wheel's files and no others, whichever tool has installed it."""
    tree = distribution.tree
    tree.prepare([path for path in unpacked.copied if tree.is_file(path)])
    for path in unpacked.copied:
        history = record.files.get(path)
        if history and history.has_edits and _is_ours(tree, path, record):
            sha256 = history.since_install.original.sha256
        else:
            sha256 = stream_file(tree, path).sha256 if tree.is_file(path) else None
        if sha256 != unpacked.files[path].sha256:
            return False
    others = listed_files(distribution).keys() - unpacked.files.keys() - record.files.keys()
    generated = [path for path in unpacked.files.keys() - unpacked.copied if not path.startswith(unpacked.dist_info)]
    return all(path.startswith(distribution.path) for path in others) and all(map(tree.is_file, generated))


def _record_hash(tree: Tree, path: str) -> str:
    sha256 = stream_file(tree, path).sha256 if tree.is_file(path) else None
    return digest_as_record_hash(bytes.fromhex(sha256)) if sha256 else ""


def _is_ours(tree: Tree, path: str, record: Record) -> bool:
    """Any version counts, since the run may have taken out a patch in order to plan it again."""
    history = record.files.get(path)
    if not history or not history.has_edits:
        return False
    return any(version.is_at(tree, path) for version in history.since_install.versions)
