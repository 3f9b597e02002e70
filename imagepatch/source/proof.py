"""Checks that an edit leaves working code: it compiles, and no name has become undefined."""

import ast
import builtins
import warnings
from collections import Counter
from collections.abc import Callable

from imagepatch.core.drift import Drift
from imagepatch.source.scopes import Binding, Names, Use, has_lazy_annotations
from imagepatch.source.text import NEWLINE, Source, brief, parse, read_source
from imagepatch.source.walk import Function, first_line, position

_ALWAYS_DEFINED = frozenset(dir(builtins)) - {"_"} | {
    *("__file__", "__path__", "__cached__", "__builtins__", "__annotations__"),
    *("__class__", "__module__", "__qualname__", "BaseExceptionGroup", "ExceptionGroup"),
}
_YAML_HABITS = {"true": "True", "false": "False", "yes": "True", "no": "False", "null": "None", "none": "None"}


def _compile_error(source: Source) -> SyntaxError | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(
                NEWLINE.sub("\n", source.text) if "\r" in source.text else source.text, "", "exec", dont_inherit=True
            )
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))
    return None


def prove_compiles(before: bytes | None, after: bytes) -> None:
    new = read_source(after)
    if error := _compile_error(new):
        read_source(before or b"").tree  # noqa: B018 - if the file never parsed, that is the better message
        line = brief(new.line(error.lineno)) if error.lineno else ""
        raise Drift("a result that compiles", f"{error.msg}: {line}", line=error.lineno, fix="correct the step's code")


def prove(before: bytes | None, after: bytes, version: tuple[int, int] | None = None) -> None:
    """Raise Drift unless `after` is sound. `version` is the target's Python, where it is older than ours."""
    prove_compiles(before, after)
    old, new = read_source(before or b""), read_source(after)
    if version and (error := _version_error(new, version)) and not _version_error(old, version):
        raise Drift(f"code that the target's Python {version[0]}.{version[1]} can run", error.msg, line=error.lineno)
    try:
        old.tree  # noqa: B018
    except Drift:
        return  # the patch mends a broken file, so there is nothing to compare with
    _check_names(old, new)


def _version_error(source: Source, version: tuple[int, int]) -> SyntaxError | None:
    try:
        parse(source.text, version)
    except SyntaxError as error:
        return error
    return None


def _check_names(old: Source, new: Source) -> None:
    old_names, new_names = (Names(source.tree, enter) for source, enter in _changed_functions(old, new))
    if _usable(old_names) - _usable(new_names):  # a global has gone, and any function might read it
        old_names, new_names = Names(old.tree), Names(new.tree)
    tolerated = Counter(use.node.id for use in _undefined(old, old_names))
    found = _undefined(new, new_names)
    extra = Counter(use.node.id for use in found) - tolerated
    for use in found:
        if (name := use.node.id) in extra:
            raise Drift(
                "new code whose names are all defined",
                f"`{name}` is not defined at `{brief(new.line(use.node.lineno))}`",
                line=use.node.lineno,
                fix=_cure(
                    name,
                    name in old_names.module.bindings
                    or name in use.scope.bindings
                    or any(u.node.id == name for u in old_names.uses),
                ),
            )


def _cure(name: str, is_known: bool) -> str:
    if is_known:
        return (
            f"`{name}` must get its value before this line: import or assign it in the new code, or change this use too"
        )
    if name.lower() in _YAML_HABITS:
        return f"Python spells it {_YAML_HABITS[name.lower()]}"
    return f"see whether it was renamed, or import it with `add_import`; a string needs inner quotes: '\"{name}\"'"


def _usable(names: Names) -> set[str]:
    return {name for name, bindings in names.module.bindings.items() if not all(b.typing_only for b in bindings)}


def _changed_functions(old: Source, new: Source) -> list[tuple[Source, Callable[[Function], bool]]]:
    """For each side, a test for the functions that need a look: those that changed, or that assign globals."""
    old_lines, new_lines = NEWLINE.split(old.text), NEWLINE.split(new.text)
    head = next((i for i, (a, b) in enumerate(zip(old_lines, new_lines, strict=False)) if a != b), 0)
    pairs = zip(reversed(old_lines[head:]), reversed(new_lines[head:]), strict=False)
    tail = next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(old_lines), len(new_lines)) - head)

    def test(source: Source, length: int) -> Callable[[Function], bool]:
        spans = [(head, length - tail + 1), *((line, line) for line in source.lines_with("global "))]
        return lambda node: any(first_line(node) <= last and first <= (node.end_lineno or 0) for first, last in spans)

    return [(old, test(old, len(old_lines))), (new, test(new, len(new_lines)))]


def _undefined(source: Source, names: Names) -> list[Use]:
    lazy = has_lazy_annotations(source.tree)
    star = "*" in names.module.bindings
    found = []
    for use in names.uses:
        in_function = isinstance(use.annotated, ast.AnnAssign) and isinstance(use.scope.node, Function)
        if use.typing_only or (use.annotation and (lazy or in_function)):
            continue
        name = use.node.id
        owner = use.scope.owner_of(name)
        if isinstance(owner.node, ast.ClassDef) and not _has_value(use, owner.bindings[name], True):
            owner = names.module
        if owner is names.module and (name in _ALWAYS_DEFINED or (star and name not in _YAML_HABITS)):
            continue
        if not _has_value(use, owner.bindings.get(name, []), use.scope.runs_with is owner.runs_with):
            found.append(use)
    return sorted(found, key=lambda use: position(use.node))


def _has_value(use: Use, bindings: list[Binding], in_order: bool) -> bool:
    """`in_order` says that the use runs together with the bindings, so one of them must come first."""
    real = [binding for binding in bindings if not binding.typing_only]
    return any(not in_order or use.in_loop or binding.ready <= position(use.node) for binding in real)
