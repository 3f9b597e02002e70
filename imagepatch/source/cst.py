"""The rewrites that libcst does: those that have to get commas, comments and indentation right.

libcst sees one snippet or statement, never a whole file: it is slow on large files, and changes or refuses some
valid code. Importing it costs more than the rest of a run, so import this module only when there is work for it.
"""

from collections.abc import Collection, Sequence

import libcst as cst

from imagepatch.core.drift import Drift
from imagepatch.source.text import NEWLINE, brief

_TIGHT_EQUAL = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))


def _parse(code: str) -> cst.Module:
    try:
        return cst.parse_module(NEWLINE.sub("\n", code) + "\n")
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        raise Drift("code that libcst can rewrite", brief(code), fix="use a `text` or `diff` step here") from None


def _only_statement(module: cst.Module) -> cst.BaseSmallStatement:
    return cst.ensure_type(module.body[0], cst.SimpleStatementLine).body[0]


class _Unfold(cst.CSTTransformer):
    def __init__(self, marker: str) -> None:
        self.marker = marker

    def leave_SimpleStatementSuite(
        self, original_node: cst.SimpleStatementSuite, updated_node: cst.SimpleStatementSuite
    ) -> cst.BaseSuite:
        alone = [s.value for s in updated_node.body if isinstance(s, cst.Expr)]
        if not any(isinstance(value, cst.Name) and value.value.startswith(self.marker) for value in alone):
            return updated_node
        lines = [
            cst.SimpleStatementLine([s.with_changes(semicolon=cst.MaybeSentinel.DEFAULT)]) for s in updated_node.body
        ]
        return cst.IndentedBlock(lines, header=updated_node.trailing_whitespace)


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
    return lines[1:].rstrip("\n")


def _is_broken(whitespace: object) -> bool:
    return isinstance(whitespace, cst.ParenthesizedWhitespace)


def add_keyword(call: str, name: str, value: str) -> str:
    """Append `name=value`, on a line of its own if the last argument has one."""
    module = _parse(f"({call})")
    node = cst.ensure_type(cst.ensure_type(_only_statement(module), cst.Expr).value, cst.Call)
    new = cst.Arg(cst.parse_expression(value), keyword=cst.Name(name), equal=_TIGHT_EQUAL)
    arguments = list(node.args)
    if arguments:
        last = arguments.pop()
        if isinstance(last.value, cst.GeneratorExp) and not last.value.lpar:
            last = last.with_changes(value=last.value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()]))
        lead = (
            cst.ensure_type(arguments[-1].comma, cst.Comma).whitespace_after
            if arguments
            else node.whitespace_before_args
        )
        # libcst hangs the space before the closing bracket on either the comma or the argument.
        had_comma = isinstance(last.comma, cst.Comma)
        after_comma = last.comma.whitespace_after if isinstance(last.comma, cst.Comma) else None
        tail = after_comma if _is_broken(after_comma) else last.whitespace_after_arg
        gap: cst.BaseParenthesizableWhitespace = cst.SimpleWhitespace(" ")
        if isinstance(lead, cst.ParenthesizedWhitespace) and isinstance(tail, cst.ParenthesizedWhitespace):
            gap = tail.with_changes(indent=lead.indent, last_line=lead.last_line)
            tail = tail.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
        before_comma = last.comma.whitespace_before if isinstance(last.comma, cst.Comma) else cst.SimpleWhitespace("")
        comma = cst.Comma(whitespace_before=before_comma, whitespace_after=gap)
        arguments.append(last.with_changes(comma=comma, whitespace_after_arg=cst.SimpleWhitespace("")))
        new = new.with_changes(comma=cst.Comma() if had_comma else cst.MaybeSentinel.DEFAULT, whitespace_after_arg=tail)
    return module.code_for_node(node.with_changes(args=[*arguments, new], lpar=(), rpar=()))


def drop_aliases(statement: str, indexes: Collection[int]) -> str:
    """An import statement without some of its names."""
    module = _parse(statement)
    node = _only_statement(module)
    assert isinstance(node, cst.Import | cst.ImportFrom) and isinstance(node.names, Sequence)
    kept = [alias for index, alias in enumerate(node.names) if index not in indexes]
    ending, comma = node.names[-1].comma, kept[-1].comma
    if isinstance(comma, cst.Comma) and kept[-1] is not node.names[-1]:
        gap = comma.whitespace_after
        if isinstance(gap, cst.ParenthesizedWhitespace) and gap.first_line.comment:
            closing = ending.whitespace_after if isinstance(ending, cst.Comma) else gap
            ending = comma.with_changes(
                whitespace_after=gap.with_changes(last_line=getattr(closing, "last_line", gap.last_line))
            )
        kept[-1] = kept[-1].with_changes(comma=ending)
    return module.code_for_node(node.with_changes(names=kept))
