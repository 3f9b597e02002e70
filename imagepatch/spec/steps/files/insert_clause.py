"""What `insert` checks when its code is an `elif`, `else`, `except` or `case` clause."""

from imagepatch.code.match.pattern import Pattern
from imagepatch.core.fields import Invalid

_EXAMPLES = {"elif": "elif ready: $$$_", "except": "except OSError: $$$_", "case": "case 1: $$$_"}


def check_kinds(code: Pattern, anchor: Pattern | None, key: str) -> None:
    """A clause goes beside one of its own kind, and nothing else does."""
    if not code.family:
        if anchor and anchor.family:
            hint = "to add statements to a clause, name one of its statements, or use `replace`"
            raise Invalid("is a clause, so `code` must be one too", hint, key=key)
        return
    clauses = anchor.as_clauses if anchor else None
    if not clauses or clauses.family != code.family:
        hint = f'name its neighbour, as in `before: "{_EXAMPLES[code.family]}"`'
        raise Invalid("is a clause, so it goes `before` or `after` a clause of its kind", hint, key="code")
    if key == "before" and anchor and not anchor.family:
        raise Invalid("is an `if`, and no clause can come before that", "use `after`, or a `replace` step", key=key)
