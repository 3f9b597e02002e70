"""The SBOM that says what was changed, in CycloneDX 1.6. It holds no time, no path of ours and no serial number."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from imagepatch.code.environments.patched_wheels import EXECUTABLE, FINGERPRINT
from imagepatch.core.record import Version
from imagepatch.core.trees.file import File
from imagepatch.delivery.wheel.upstream import Upstream
from imagepatch.spec.model import Patch


class PatchedFile(NamedTuple):
    before: File
    after: File
    patches: Sequence[Patch]


def render_sbom(upstream: Upstream, version: str, files: Mapping[str, PatchedFile]) -> bytes:
    """`files` go by their paths from site-packages."""
    patches = {patch.id: patch for _, file in sorted(files.items()) for patch in file.patches}
    pedigree = {
        "ancestors": [{**_package(upstream.name, str(upstream.version)), "hashes": _hashes(upstream.sha256)}],
        "patches": [_patch(patch) for patch in patches.values()],
    }
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "tools": {"components": [{"type": "application", "name": "imagepatch"}]},
            "component": {**_package(upstream.name, version), "pedigree": pedigree},
        },
        "components": [_file(name, files[name]) for name in sorted(files)],
    }
    return json.dumps(document, indent=2).encode() + b"\n"


def patch_ids(sbom: str) -> set[str]:
    """Nothing for a damaged one."""
    try:
        patches = json.loads(sbom)["metadata"]["component"]["pedigree"]["patches"]
        return {patch["resolves"][0]["id"] for patch in patches}
    except (ValueError, RecursionError, LookupError, TypeError):
        return set()


def _package(name: str, version: str) -> dict[str, Any]:
    return {"type": "library", "name": name, "version": version, "purl": f"pkg:pypi/{name}@{quote(version)}"}


def _hashes(sha256: str) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": sha256}]


def _patch(patch: Patch) -> dict[str, Any]:
    issue: dict[str, Any] = {"type": "defect", "id": patch.id, "description": patch.why}
    if patch.upstream:
        issue["source"] = {"name": patch.upstream}
    return {"type": "unofficial", "resolves": [issue]}


def _file(name: str, file: PatchedFile) -> dict[str, Any]:
    """An added file has no ancestor, and a deleted one has no hash."""
    component: dict[str, Any] = {"type": "file", "name": name}
    if after := Version.of(file.after).sha256:
        component["hashes"] = _hashes(after)
    if before := Version.of(file.before).sha256:
        component["pedigree"] = {"ancestors": [{"type": "file", "name": name, "hashes": _hashes(before)}]}
    properties = [{"name": "imagepatch:change", "value": _change(file)}]
    if after and file.after.is_executable:
        properties.append(EXECUTABLE)
    for patch in file.patches:
        properties.append({"name": "imagepatch:patch", "value": patch.id})
        properties.append({"name": FINGERPRINT, "value": patch.fingerprint})
    return {**component, "properties": properties}


def _change(file: PatchedFile) -> str:
    if file.after.content is None:
        return "deleted"
    return "added" if file.before.content is None else "modified"
