"""Renders the jinja2 templates. Every value from a spec goes through one of the quoting filters here."""

import json
import re
import shlex
from collections.abc import Iterable
from typing import Any

from imagepatch.core.errors import UsageError
from imagepatch.core.resources import shipped

_WILDCARD = r"[*?]|\[!?[A-Za-z0-9-]+\]"


def _printable(text: str) -> str:
    if not text.isprintable():
        raise UsageError(f"{text!r} holds a line break or a control character, which a Dockerfile can't")
    return text


def in_quotes(text: str) -> str:
    """For between double quotes in ENV and LABEL."""
    return re.sub(r'([\\"$])', r"\\\1", _printable(text))


def _copy_paths(paths: Iterable[str]) -> str:
    """COPY expands variables and quotes even in its JSON form."""
    return json.dumps([re.sub(r"""([\\"'$])""", r"\\\1", _printable(path)) for path in paths], ensure_ascii=False)


def bare(text: str) -> str:
    """For flags such as --mount, which have no quoting that every builder reads alike."""
    if not re.fullmatch(r"[\w./:@+-]+", text):
        raise UsageError(
            f"{text!r} can't be written safely in a Dockerfile flag", "use only letters, digits and . _ / @ + - in it"
        )
    return text


def _shell_glob(pattern: str) -> str:
    """Quoted for a shell, but for its wildcards."""
    parts = filter(None, re.split(f"({_WILDCARD})", pattern))
    return "".join(part if re.fullmatch(_WILDCARD, part) else shlex.quote(part) for part in parts)


def render(template: str, **values: Any) -> str:
    import jinja2

    loader = jinja2.FileSystemLoader(shipped("templates"))
    environment = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        in_quotes=in_quotes,
        copy_paths=_copy_paths,
        bare=bare,
        exec_form=json.dumps,
        shell=shlex.quote,
        shell_glob=_shell_glob,
    )
    environment.tests.update(instance_of=isinstance)
    return environment.get_template(template).render(**values)
