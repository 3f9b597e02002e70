"""Tells Python from other files."""

import re

# `env` with its options and variables may stand ahead of the interpreter.
_ENV = rb"\S*/env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*"
_SHEBANG = re.compile(rb"#![ \t]*(?:%b)?(?:\S*/)?(?:python|pypy)(?:3[\d.]*t?)?(?!\S)" % _ENV)
_UV_SCRIPT = re.compile(rb"#![^\n]*\buv[ \t]+run\b")


def is_python(path: str, data: bytes | None) -> bool:
    """By its name, or for a script, by its first line."""
    if path.endswith(".py"):
        return True
    if not data or b"\0" in data:  # a zipapp has such a first line too
        return False
    return bool(_SHEBANG.match(data) or _UV_SCRIPT.match(data))
