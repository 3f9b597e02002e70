"""The code of each kind of drift. Specs and programs rely on these names, so none is ever renamed or reused."""

from collections.abc import Sequence

# There is no edit to make, so there is nothing to accept.
FIRM = {
    "not-found": "The code, function, module or file that a step names is not there.",
    "wrong-count": "A step has more or fewer sites than its `count`.",
    "mismatch": "The site holds other code than the step expects.",
    "partly-applied": "Only some of a diff is in place.",
    "cannot-edit": "The edit can't be made safely in this file.",
    "unparsable": "The file is not valid Python.",
    "newer-python": "The code needs a newer Python than the one that must read it.",
    "syntax-error": "The result doesn't compile.",
    "import-needed": "Something needs an import before `lazy_import` would make it.",
    "not-settled": "The next run would apply the patch again.",
    "cannot-revert": "The patch can't be taken out.",
    "needs-patch": "A patch that this one `needs` is not in place.",
    "wrong-platform": "A wheel is for another Python or platform than the target's.",
    "goal-unmet": "The patched code misses a goal.",
}

# Harm or doubt. A patch may list these under `accept`.
ACCEPTABLE = {
    "bad-call": "A call's arguments don't fit its callee.",
    "shifted-argument": "An argument that is passed by position would reach another parameter.",
    "undefined-name": "A name is read where it has no value.",
    "missing-import": "An installed package lacks a module or a name that is imported from it.",
    "missing-attribute": "An attribute is read that nothing sets.",
    "circular-import": "Two modules would wait for each other's names.",
    "bad-operation": "An operation or a class definition would raise an error.",
    "broken-file": "A JSON, TOML or YAML file would no longer parse, or a file would mix encodings.",
    "overwritten": "A value or a definition is replaced by a later one.",
    "captured-name": "New code and old code would use one name for different things.",
    "duplicate": "The code would do something twice.",
    "deadlock": "The code would take a lock that it already holds.",
    "never-runs": "The new code would never run.",
    "no-effect": "The edit changes nothing that runs.",
    "changed-flow": "A wrapper would change what the code inside it does.",
    "lost-quotes": "A string has lost its quotes to YAML.",
    "part-of-word": "Text matches only a part of a longer word or version.",
    "may-import": "A module may still be imported at import time.",
    "unproven": "The site doesn't show that the patch is there.",
    "ambiguous": "The step could mean more than one thing here.",
    "incomplete-diff": "A part of a diff would be left out.",
    "unknown-scope": "A condition or a goal names a scope that doesn't exist.",
    "moved": "The code that the patch is for has moved.",
    "hidden-copy": "Python would import another copy than the patched one.",
    "other-environment": "Another Python environment has the code unpatched, and may be the one that runs.",
    "overridden": "Something else in the image undoes the patch.",
    "cancels-patch": "The patch takes away the effect of another.",
    "earlier-version": "An earlier version of the patch may run beside this one.",
    "broken-requirement": "A package would newly lack a requirement, or have a version of it that doesn't fit.",
    "shared-file": "A wheel would overwrite a file of another package.",
    "unchecked": "A check could not be finished: the type checker failed, or there are too many calls to follow.",
}

MEANINGS = {**FIRM, **ACCEPTABLE}


def accept_line(code: str, accepted: Sequence[str]) -> str:
    """What a spec must say to accept this code too. Empty if that is not possible."""
    if code not in ACCEPTABLE or code in accepted:
        return ""
    return f"accept: [{', '.join([*accepted, code])}]"
