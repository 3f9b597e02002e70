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
        arguments = [arg.with_changes(value=new) if m.matches(arg, named) else arg for arg in updated_node.args]
        return updated_node.with_changes(args=arguments)


module = cst.parse_module(Path(file).read_bytes())
Path(file).write_bytes(SetArgument(CodemodContext()).transform_module(module).bytes)
