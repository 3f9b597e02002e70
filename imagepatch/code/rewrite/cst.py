"""Lays statements out with libcst, which knows what is indentation, and what is the inside of a string or of brackets.

libcst sees one snippet or statement, never a whole file: it is slow on large files, and changes or refuses some
valid code. Importing it costs more than the rest of a run, so import this module only when there is work for it.
"""

import libcst as cst

from imagepatch.code.syntax.text import NEWLINE, brief
from imagepatch.core.drift import Drift


def _parse(code: str) -> cst.Module:
    try:
        return cst.parse_module(NEWLINE.sub("\n", code) + "\n")
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        raise Drift(
            "code that libcst can rewrite", brief(code), fix="use a `text` or `diff` step here", code="cannot-edit"
        ) from None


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
