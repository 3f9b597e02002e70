"""The rewrites that libcst does: those that have to get commas, comments and indentation right.

libcst sees one snippet or statement, never a whole file: it is slow on large files, and changes or refuses some
valid code. Importing it costs more than the rest of a run, so import this module only when there is work for it.
"""

from collections.abc import Collection, Sequence

import libcst as cst

from imagepatch.code.syntax.text import NEWLINE, brief
from imagepatch.core.drift import Drift

_NO_SPACE = cst.SimpleWhitespace("")
_TIGHT_EQUAL = cst.AssignEqual(_NO_SPACE, _NO_SPACE)


def _parse(code: str) -> cst.Module:
    try:
        return cst.parse_module(NEWLINE.sub("\n", code) + "\n")
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        raise Drift(
            "code that libcst can rewrite", brief(code), fix="use a `text` or `diff` step here", code="cannot-edit"
        ) from None


def _only_statement(module: cst.Module) -> cst.BaseSmallStatement:
    return cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0]


class _Unfold(cst.CSTTransformer):
    """Turns a one-line body (`if x: a; b`) into a block, if one of its statements is a marked name."""

    def __init__(self, marker: str) -> None:
        self.marker = marker

    def leave_SimpleStatementSuite(
        self, original_node: cst.SimpleStatementSuite, updated_node: cst.SimpleStatementSuite
    ) -> cst.BaseSuite:
        if not any(self._is_marked(statement) for statement in updated_node.body):
            return updated_node
        lines = []
        for statement in updated_node.body:
            without_semicolon = statement.with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
            lines.append(cst.SimpleStatementLine([without_semicolon]))
        return cst.IndentedBlock(lines, header=updated_node.trailing_whitespace)

    def _is_marked(self, statement: cst.BaseSmallStatement) -> bool:
        if not isinstance(statement, cst.Expr) or not isinstance(statement.value, cst.Name):
            return False
        return statement.value.value.startswith(self.marker)


def indent_code(code: str, indent: str, unit: str, marker: str) -> str:
    """Lay statements out at `indent`, with `unit` for each deeper level. Strings keep their content.

    A name that starts with `marker` and stands as a statement gets a line of its own.
    """
    module = _parse(code).visit(_Unfold(marker))
    if not indent:
        return module.with_changes(default_indent=unit).code.rstrip("\n")
    first, *rest = module.body
    body = [first.with_changes(leading_lines=[*module.header, *first.leading_lines]), *rest]
    block = cst.IndentedBlock(body, indent=indent, footer=module.footer)
    lines = cst.Module([], default_indent=unit).code_for_node(block)
    return lines.removeprefix("\n").rstrip("\n")  # a block starts by ending its header's line


def add_keyword(call: str, name: str, value: str) -> str:
    """Append `name=value`, or the bare value for an empty name, on a line of its own if the last argument has one."""
    module = _parse(f"({call})")
    node = cst.ensure_type(cst.ensure_type(_only_statement(module), cst.Expr).value, cst.Call)
    new = cst.Arg(cst.parse_expression(value))
    if name:
        new = new.with_changes(keyword=cst.Name(name), equal=_TIGHT_EQUAL)
    arguments = _with_argument(node, new) if node.args else [new]
    return module.code_for_node(node.with_changes(args=arguments, lpar=(), rpar=()))


def _with_argument(call: cst.Call, new: cst.Arg) -> list[cst.Arg]:
    """The call's arguments and then `new`, which takes over the way in which the last one ended."""
    *others, last = call.args
    if isinstance(last.value, cst.GeneratorExp) and not last.value.lpar:  # only a sole argument may go bare
        last = last.with_changes(value=last.value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()]))

    before_last = call.whitespace_before_args
    if others:
        before_last = cst.ensure_type(others[-1].comma, cst.Comma).whitespace_after
    before_bracket = _space_before_bracket(last)
    before_new: cst.BaseParenthesizableWhitespace = cst.SimpleWhitespace(" ")
    # ParenthesizedWhitespace is the kind that holds a line break, and perhaps comments.
    if isinstance(before_last, cst.ParenthesizedWhitespace) and isinstance(before_bracket, cst.ParenthesizedWhitespace):
        before_new = before_bracket.with_changes(indent=before_last.indent, last_line=before_last.last_line)
        before_bracket = before_bracket.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())

    separator = cst.Comma(whitespace_after=before_new)
    if isinstance(last.comma, cst.Comma):
        separator = separator.with_changes(whitespace_before=last.comma.whitespace_before)
        new = new.with_changes(comma=cst.Comma())
    return [
        *others,
        last.with_changes(comma=separator, whitespace_after_arg=_NO_SPACE),
        new.with_changes(whitespace_after_arg=before_bracket),
    ]


def _space_before_bracket(last: cst.Arg) -> cst.BaseParenthesizableWhitespace:
    """libcst hangs it on either the comma or the argument."""
    if isinstance(last.comma, cst.Comma) and isinstance(last.comma.whitespace_after, cst.ParenthesizedWhitespace):
        return last.comma.whitespace_after
    return last.whitespace_after_arg


def drop_aliases(statement: str, indexes: Collection[int]) -> str:
    """An import statement without some of its names."""
    module = _parse(statement)
    node = _only_statement(module)
    assert isinstance(node, cst.Import | cst.ImportFrom) and isinstance(node.names, Sequence)
    kept = [alias for index, alias in enumerate(node.names) if index not in indexes]
    if kept[-1] is not node.names[-1]:
        kept[-1] = _as_last(kept[-1], former_last=node.names[-1])
    return module.code_for_node(node.with_changes(names=kept))


def _as_last(alias: cst.ImportAlias, former_last: cst.ImportAlias) -> cst.ImportAlias:
    """The alias, ended as the former last one was. If a comment follows its comma, both stay."""
    comma = cst.ensure_type(alias.comma, cst.Comma)
    gap = comma.whitespace_after
    if not (isinstance(gap, cst.ParenthesizedWhitespace) and gap.first_line.comment):
        return alias.with_changes(comma=former_last.comma)
    if isinstance(former_last.comma, cst.Comma):
        before_bracket = former_last.comma.whitespace_after
        if isinstance(before_bracket, cst.ParenthesizedWhitespace):
            gap = gap.with_changes(last_line=before_bracket.last_line)
    return alias.with_changes(comma=comma.with_changes(whitespace_after=gap))
