"""Turns the `$NAME` and `$$$NAME` metavariables of a pattern into plain names, so that Python's own parser reads it."""

import ast
import re
from dataclasses import dataclass, field

from imagepatch.code.syntax.extra_nodes import Entry
from imagepatch.code.syntax.text import INERT

PLACEHOLDER = "_imagepatch_"
METAVARIABLE = re.compile(rf"{PLACEHOLDER}(?P<size>one|run)_(?P<name>\w+)")  # `$X` has the size `one`, `$$$X` `run`
ANONYMOUS = "_"
_TOKEN = re.compile(
    rf"{INERT}"
    r"|(?P<metavariable>\$(?:\$\$)?(?:[A-Za-z_]\w*)?)"  # `$` or `$$$`, and perhaps a name
    r"|(?P<open>[(\[{])"
    r"|(?P<close>[)\]}])"
    r"|(?P<keyword>(?<![=!<>:])=(?!=)|(?<=[(,{])\s*\*\*)"  # a lone `=`, or `**` at the start of an item
    r"|(?P<lambda>\blambda\b)"
    r"|(?P<colon>:(?!=))",
    re.DOTALL,
)


@dataclass
class _Bracket:
    """What is known of an open bracket. Python allows no plain item in a dict, or after a keyword."""

    opening: str
    after_keyword: bool = False
    is_dict: bool = False
    open_lambdas: int = 0
    plain_runs: list[int] = field(default_factory=list)  # the offsets of those that have no `**`

    def take(self, token: re.Match[str]) -> None:
        if token["lambda"]:
            self.open_lambdas += 1
        elif token["colon"] and self.open_lambdas:
            self.open_lambdas -= 1
        elif self.opening == "{" and (token["colon"] or "**" in token.group()) and not self.open_lambdas:
            self.is_dict = True
        elif self.opening != "{" and token["keyword"]:
            self.after_keyword = True


def name_metavariables(written: str) -> str:
    starred = _runs_that_need_stars(written)

    def rename(token: re.Match[str]) -> str:
        if not token["metavariable"]:
            return token.group()
        return _placeholder(token["metavariable"], needs_stars=token.start() in starred)

    return _TOKEN.sub(rename, written)


def _runs_that_need_stars(written: str) -> set[int]:
    starred = set()
    brackets: list[_Bracket] = []
    for token in _TOKEN.finditer(written):
        if token["open"]:
            brackets.append(_Bracket(token["open"]))
        elif not brackets or not token.lastgroup:
            continue
        elif token["close"]:
            closed = brackets.pop()
            if closed.is_dict:
                starred.update(closed.plain_runs)
        elif not token["metavariable"]:
            brackets[-1].take(token)
        elif brackets[-1].after_keyword:
            starred.add(token.start())
        else:
            brackets[-1].plain_runs.append(token.start())
    return starred


def _placeholder(metavariable: str, *, needs_stars: bool) -> str:
    name = metavariable.lstrip("$")
    if metavariable.startswith("$$$"):
        stars = "**" if needs_stars else ""
        return f"{stars}{PLACEHOLDER}run_{name or ANONYMOUS}"
    if name:
        return f"{PLACEHOLDER}one_{name}"
    return metavariable  # a stray `$`, which the parser will refuse


def _metavariable(node: object, size: str) -> str | None:
    if isinstance(node, ast.Name):
        identifier: object = node.id
    else:
        identifier = _identifier(node, size)
    if not isinstance(identifier, str) or not identifier.startswith(PLACEHOLDER):
        return None
    metavariable = METAVARIABLE.fullmatch(identifier)
    if metavariable and metavariable["size"] == size:
        return metavariable["name"]
    return None


def _identifier(node: object, size: str) -> object:
    """The name that stands for all of a node, if one does."""
    if isinstance(node, ast.Expr):
        node = node.value
    elif size == "one":
        if isinstance(node, ast.MatchAs) and node.pattern is None:
            return node.name
    elif isinstance(node, ast.alias):
        return node.name
    elif (isinstance(node, ast.keyword) and node.arg is None) or (isinstance(node, Entry) and node.key is None):
        node = node.value  # behind the `**` that it was given
    return node.id if isinstance(node, ast.Name) else node


def metavariable_name(node: object) -> str | None:
    """`X` if the node or identifier is `$X`."""
    return _metavariable(node, "one")


def run_name(node: object) -> str | None:
    """`X` if the node is `$$$X`."""
    return _metavariable(node, "run")


def parameters_name(node: object) -> str | None:
    """`X` if the node is a function whose whole parameter list is `$$$X`."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) or len(node.args.args) != 1:
        return None
    return run_name(node.args.args[0].arg)
