"""Reads a Dockerfile or a .dockerignore as Docker does: as UTF-8, with or without a byte order mark."""

from imagepatch.core.errors import UsageError


def docker_text(data: bytes, path: str) -> str:
    if b"\0" in data:
        raise UsageError(f"{path} has zero bytes, as UTF-16 has, and Docker reads only UTF-8", "save it as UTF-8")
    return data.decode("utf-8-sig", "surrogateescape")
