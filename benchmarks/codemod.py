"""The usual way: a libcst codemod on the whole file. Usage: codemod.py FILE CALLEE KEYWORD VALUE"""

import sys
from pathlib import Path

import libcst as cst
import libcst.matchers as m
from libcst.codemod import CodemodContext, VisitorBasedCodemodCommand
from libcst.helpers import get_full_name_for_node

file, callee, keyword, value = sys.argv[1:]


class SetArgument(VisitorBasedCodemodCommand):
    def leave_Call(self, original_node, updated_node):
        if get_full_name_for_node(updated_node.func) != callee:
            return updated_node
        new = cst.parse_expression(value)
        named = m.Arg(keyword=m.Name(keyword))
        return updated_node.with_changes(
            args=[a.with_changes(value=new) if m.matches(a, named) else a for a in updated_node.args]
        )


Path(file).write_bytes(SetArgument(CodemodContext()).transform_module(cst.parse_module(Path(file).read_bytes())).bytes)
