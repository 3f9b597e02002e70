"""The methods that `self.method()` may reach instead, in the package's subclasses."""

import ast
import re
from collections.abc import Iterable, Iterator

from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.meanings import ClassObject, FunctionObject, Instance
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.syntax.walk import Function, definitions, first_part

_CLASS = re.compile(rb"class +(\w+)[^(:\n]*\(([^:]*)\):")


def overrides_of(index: Index, resolver: Resolver, code: Code, call: ast.Call) -> Iterator[FunctionObject]:
    if not isinstance(call.func, ast.Attribute):
        return
    owner = resolver.meaning(code, call.func.value)
    if not isinstance(owner, Instance) or owner.is_exact:
        return
    for other in _possible_files(index, code, owner.of.node.name, call.func.attr):
        for _, node in definitions(other.tree):
            if not isinstance(node, ast.ClassDef):
                continue
            subclass = ClassObject(other, node)
            methods = [item for item in node.body if isinstance(item, Function) and item.name == call.func.attr]
            bases = resolver.classes.mro(subclass)[1:] if methods else []
            if any(isinstance(base, ClassObject) and base.key == owner.of.key for base in bases):
                yield FunctionObject(other, methods[-1], Instance(subclass))


def _possible_files(index: Index, own: Code, base: str, method: str) -> Iterator[Code]:
    """Those whose bytes show the method, and a class that derives from one of that name."""
    yield own
    contents = dict(index.contents(first_part(own.name)))
    defining = [module for module, data in contents.items() if f"def {method}(".encode() in data]
    defining = [module for module in defining if module.name != own.name]
    if not defining:
        return
    headers = {module: _CLASS.findall(data) for module, data in contents.items()}
    family = _family([base.encode()], [header for found in headers.values() for header in found])
    likely = [module for module in defining if any(name in family for name, _ in headers[module])]
    for module in likely:
        code = index.parsed(module, contents[module])
        if isinstance(code, Code):
            yield code


def derived_classes(bases: Iterable[bytes], files: Iterable[bytes]) -> set[bytes]:
    """By their names alone."""
    return _family(bases, [header for data in files for header in _CLASS.findall(data)])


def _family(bases: Iterable[bytes], headers: list[tuple[bytes, bytes]]) -> set[bytes]:
    """The names of the classes that derive from these, at any remove."""
    children: dict[bytes, set[bytes]] = {}
    for name, parents in headers:
        for parent in re.findall(rb"\w+", parents):
            children.setdefault(parent, set()).add(name)
    family: set[bytes] = set()
    todo = list(bases)
    while todo:
        new = children.get(todo.pop(), set()) - family
        family |= new
        todo += new
    return family
