"""Python code with `$NAME` and `$$$NAME` holes, as a spec writes it."""

import ast
import re
import textwrap

from imagepatch.source.layout import PLACEHOLDER
from imagepatch.source.text import INERT, NEWLINE, brief, parse

# A hole becomes a plain name, so that Python's own parser reads the pattern.
HOLE = re.compile(rf"{PLACEHOLDER}(one|run)_(\w+)")
ANONYMOUS = "_"
# What undoing a step puts where it can't know the earlier code. It matches any expression.
UNKNOWN = "_imagepatch_unknown"
_TOKEN = re.compile(
    rf"{INERT}|(?P<hole>\$(?:\$\$)?(?:[A-Za-z_]\w*)?)|(?P<open>[(\[{{])|(?P<close>[)\]}}])"
    r"|(?P<named>(?<![=!<>:])=(?!=)|(?<=[(,])\s*\*\*)",
    re.DOTALL,
)
_MAX_RUNS_IN_A_LIST = 4  # each one multiplies the ways to match


class PatternError(ValueError):
    pass


class Pattern:
    """Parsed once. `body` holds its statements; `expression` is set if it is just one expression."""

    def __init__(self, written: str) -> None:
        written = NEWLINE.sub("\n", written).strip("\n").rstrip()
        self.written = textwrap.dedent(written) if written[:1].isspace() else written
        self.code = _name_holes(self.written)
        try:
            self.body = parse(self.code).body
        except SyntaxError as error:
            raise PatternError(f"is not valid Python ({error.msg}): {brief(self.written)}") from None
        if not self.body:
            raise PatternError("holds no code")
        first = self.body[0]
        lone = len(self.body) == 1 and isinstance(first, ast.Expr) and run_name(first) is None
        self.expression = first.value if lone and isinstance(first, ast.Expr) else None
        self.holes = {name: size for size, name in HOLE.findall(self.code)}
        self._check_holes()

    def _check_holes(self) -> None:
        for size, name in HOLE.findall(self.code):
            if self.holes[name] != size and name != ANONYMOUS:
                raise PatternError(f"uses both ${name} and $$${name}")
        placed = 0
        for node in ast.walk(ast.Module(self.body, [])):
            for items in item_lists(node):
                runs = sum(run_name(item) is not None for item in items)
                if runs > _MAX_RUNS_IN_A_LIST:
                    raise PatternError(f"has more than {_MAX_RUNS_IN_A_LIST} `$$$` captures side by side")
                placed += runs
            placed += parameters_name(node) is not None
        if placed != self.code.count(f"{PLACEHOLDER}run_"):
            raise PatternError("has a `$$$` capture that is not among arguments, elements or statements")

    @property
    def words(self) -> list[str]:
        """Names that any match must spell out, longest first."""
        found = set()
        for node in ast.walk(ast.Module(self.body, [])):
            for field in ("id", "attr", "arg", "name"):
                if isinstance(word := getattr(node, field, None), str) and not HOLE.match(word):
                    found.update(word.split("."))
        return sorted((word for word in found if word.isascii()), key=lambda word: (-len(word), word))

    def may_be_in(self, data: bytes) -> bool:
        return all(word.encode() in data for word in self.words) or UNKNOWN.encode() in data

    @property
    def matches_anything(self) -> bool:
        return all(hole_name(statement) or run_name(statement) for statement in self.body)

    def __str__(self) -> str:
        return brief(self.written)

    def __repr__(self) -> str:
        return repr(self.written)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self.written == other.written

    def __hash__(self) -> int:
        return hash(self.written)


def _name_holes(written: str) -> str:
    after_keyword = [False]  # for each open bracket

    def rename(token: re.Match[str]) -> str:
        if token["open"]:
            after_keyword.append(False)
        elif token["close"] and len(after_keyword) > 1:
            after_keyword.pop()
        elif token["named"] and len(after_keyword) > 1:
            after_keyword[-1] = True
        elif hole := token["hole"]:
            name = hole.lstrip("$")
            if not hole.startswith("$$$"):
                return f"{PLACEHOLDER}one_{name}" if name else hole
            # Python allows no plain argument after a keyword.
            return f"{'**' * after_keyword[-1]}{PLACEHOLDER}run_{name or ANONYMOUS}"
        return token.group()

    return _TOKEN.sub(rename, written)


def _hole(node: object, size: str) -> str | None:
    if isinstance(node, ast.Expr) or (isinstance(node, ast.keyword) and node.arg is None and size == "run"):
        node = node.value
    name = node.id if isinstance(node, ast.Name) else node
    hole = HOLE.fullmatch(name) if isinstance(name, str) and name.startswith(PLACEHOLDER) else None
    return hole[2] if hole and hole[1] == size else None


def hole_name(node: object) -> str | None:
    """`X` if the node or identifier is `$X`."""
    return _hole(node, "one")


def run_name(node: object) -> str | None:
    """`X` if the node is `$$$X`."""
    return _hole(node, "run")


def parameters_name(node: object) -> str | None:
    """`X` if the node is a function whose whole parameter list is `$$$X`."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) or len(node.args.args) != 1:
        return None
    return run_name(node.args.args[0].arg)


def arguments_of(call: ast.Call) -> list[ast.expr | ast.keyword]:
    """Positional and keyword arguments together, in source order."""
    return sorted([*call.args, *call.keywords], key=lambda node: (node.lineno, node.col_offset))


def item_lists(node: ast.AST) -> list[list[ast.AST]]:
    """The node's lists in which a `$$$` capture may stand."""
    if isinstance(node, ast.Call):
        return [list(arguments_of(node))]
    fields = (getattr(node, name, None) for name in ("elts", "body", "orelse", "finalbody"))
    return [items for items in fields if isinstance(items, list)]
