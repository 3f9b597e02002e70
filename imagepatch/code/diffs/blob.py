"""The hashes on a git diff's `index` line."""

import hashlib


def blob_hash(data: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def has_hash(data: bytes, short: str) -> bool:
    """A repository may use either algorithm, and git may have changed the line endings on checkout."""
    versions = {data, data.replace(b"\r\n", b"\n")}
    return any(blob_hash(version, name).startswith(short) for name in ("sha1", "sha256") for version in versions)
