"""Finds the wheel that a step asks for: beside the spec, in the bundle that runs a build, or on the package index."""

import glob
import os
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from packaging.specifiers import Specifier
from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version

from imagepatch.core.errors import UsageError
from imagepatch.core.resources import PACKAGE
from imagepatch.core.trees.blob import digest_of_chunks
from imagepatch.core.trees.folder import chunks_of_file
from imagepatch.spec.steps.base import Wanted
from imagepatch.targets.python_platform import PythonPlatform

IN_BUNDLE = "wheels"


class Wheel(NamedTuple):
    path: str
    sha256: str


def is_wanted_version(wanted: Wanted, version: str) -> bool:
    """As for pip, `==2.0` is met by `2.0+cu129`."""
    try:
        return bool(wanted.version) and Specifier(f"=={wanted.version}").contains(Version(version), prereleases=True)
    except InvalidVersion:
        return False


def find_wheel(wanted: Wanted, platform: PythonPlatform) -> Wheel:
    if wanted.file:
        return Wheel(wanted.file, wanted.hashes[0])
    path = _in_bundle(wanted, platform)
    if not path:
        from imagepatch.targets.download import download_for

        path = download_for(wanted, platform)
    sha256 = digest_of_chunks(chunks_of_file(path)).sha256
    if wanted.hashes and sha256 not in wanted.hashes:
        message = f"{path} has the sha256 {sha256}, and the spec asks for {' or '.join(wanted.hashes)}"
        raise UsageError(message, f"if that is the right wheel for {platform}, list its hash; if not, delete it")
    return Wheel(path, sha256)


def add_to_bundle(wheels: Iterable[str], bundle: str) -> None:
    """A build has no network."""
    for wheel in wheels:
        folder = os.path.join(bundle, IN_BUNDLE)
        os.makedirs(folder, exist_ok=True)
        os.chmod(folder, 0o755)
        os.chmod(shutil.copyfile(wheel, os.path.join(folder, os.path.basename(wheel))), 0o644)


def _in_bundle(wanted: Wanted, platform: PythonPlatform) -> str | None:
    bundle = os.path.dirname(os.path.dirname(PACKAGE))
    if not os.path.isfile(os.path.join(bundle, "__main__.py")):
        return None
    by_tag = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(bundle), IN_BUNDLE, "*.whl"))):
        name, version, _, tags = parse_wheel_filename(os.path.basename(path))
        if name == wanted.name and is_wanted_version(wanted, str(version)):
            by_tag.update(dict.fromkeys(tags, path))
    return next((by_tag[tag] for tag in platform.tags() if tag in by_tag), None)
