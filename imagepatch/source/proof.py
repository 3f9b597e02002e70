"""Checks that an edit leaves working code: it compiles, and no name has become undefined."""

import ast
import builtins
import warnings
from collections import Counter
from collections.abc import Callable, Iterable

from imagepatch.core.drift import Drift
from imagepatch.source.scopes import Binding, Names, Use, has_lazy_annotations
from imagepatch.source.text import NEWLINE, Source, brief, parse, read_source, with_plain_newlines
from imagepatch.source.walk import Function, first_line, last_line, position

_BUILTINS = set(dir(builtins)) - {"_"}  # gettext and the interactive prompt put that one there
_NEWER_BUILTINS = {"BaseExceptionGroup", "ExceptionGroup"}
_IN_EVERY_MODULE = {"__file__", "__path__", "__cached__", "__builtins__", "__annotations__"}
_IN_EVERY_CLASS = {"__class__", "__module__", "__qualname__"}
_ALWAYS_DEFINED = _BUILTINS | _NEWER_BUILTINS | _IN_EVERY_MODULE | _IN_EVERY_CLASS
_YAML_HABITS = {"true": "True", "false": "False", "yes": "True", "no": "False", "null": "None", "none": "None"}


def _compile_error(source: Source) -> SyntaxError | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(with_plain_newlines(source.text), "", "exec", dont_inherit=True)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))
    return None


def prove_compiles(before: bytes | None, after: bytes) -> None:
    """Raise Drift unless `after` compiles."""
    new = read_source(after)
    if error := _compile_error(new):
        read_source(before or b"").tree  # noqa: B018 - if the file never parsed, that is the better message
        line = brief(new.line(error.lineno)) if error.lineno else ""
        raise Drift("a result that compiles", f"{error.msg}: {line}", line=error.lineno, fix="correct the step's code")


def prove(before: bytes | None, after: bytes, version: tuple[int, int] | None = None) -> None:
    """Raise Drift unless `after` is sound. `version` is the target's Python, where it is older than ours."""
    prove_compiles(before, after)
    old, new = read_source(before or b""), read_source(after)
    if version:
        _check_version(old, new, version)
    try:
        old.tree  # noqa: B018
    except Drift:
        return  # the patch mends a broken file, so there is nothing to compare with
    _check_names(old, new)


def _check_version(old: Source, new: Source, version: tuple[int, int]) -> None:
    error = _version_error(new, version)
    if error and not _version_error(old, version):
        major, minor = version
        raise Drift(f"code that the target's Python {major}.{minor} can run", error.msg, line=error.lineno)


def _version_error(source: Source, version: tuple[int, int]) -> SyntaxError | None:
    try:
        parse(source.text, version)
    except SyntaxError as error:
        return error
    return None


def _check_names(old: Source, new: Source) -> None:
    """Refuse a name that is undefined in more places than it was."""
    old_names, new_names = _names_to_compare(old, new)
    undefined = _undefined(new, new_names)
    undefined_before = Counter(use.node.id for use in _undefined(old, old_names))
    more_often = Counter(use.node.id for use in undefined) - undefined_before
    for use in undefined:
        name = use.node.id
        if name in more_often:
            raise Drift(
                "new code whose names are all defined",
                f"`{name}` is not defined at `{brief(new.line(use.node.lineno))}`",
                line=use.node.lineno,
                fix=_cure(use, old_names),
            )


def _cure(use: Use, old_names: Names) -> str:
    name = use.node.id
    was_read = any(old_use.node.id == name for old_use in old_names.uses)
    if was_read or name in old_names.module.bindings or name in use.scope.bindings:
        return (
            f"`{name}` must get its value before this line: import or assign it in the new code, or change this use too"
        )
    if name.lower() in _YAML_HABITS:
        return f"Python spells it {_YAML_HABITS[name.lower()]}"
    return f"see whether it was renamed, or import it with `add_import`; a string needs inner quotes: '\"{name}\"'"


def _names_to_compare(old: Source, new: Source) -> tuple[Names, Names]:
    """The names of both sides. For speed, functions that the edit can't have affected are left out."""
    old_lines, new_lines = NEWLINE.split(old.text), NEWLINE.split(new.text)
    same_at_start, same_at_end = _unchanged_lines(old_lines, new_lines)
    # The span of each side takes in one unchanged line at either end, so that it is never empty.
    old_names = Names(old.tree, _needs_a_look(old, same_at_start, len(old_lines) - same_at_end + 1))
    new_names = Names(new.tree, _needs_a_look(new, same_at_start, len(new_lines) - same_at_end + 1))
    if _usable_globals(old_names) - _usable_globals(new_names):  # one has gone, and any function might read it
        return Names(old.tree), Names(new.tree)
    return old_names, new_names


def _usable_globals(names: Names) -> set[str]:
    return {name for name, bindings in names.module.bindings.items() if _at_run_time(bindings)}


def _at_run_time(bindings: list[Binding]) -> list[Binding]:
    return [binding for binding in bindings if not binding.typing_only]


def _unchanged_lines(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines are surely the same at the start, and how many at the end."""
    at_start = _first_difference(old, new) or 0
    at_end = _first_difference(reversed(old[at_start:]), reversed(new[at_start:]))
    if at_end is None:
        at_end = min(len(old), len(new)) - at_start
    return at_start, at_end


def _first_difference(old: Iterable[str], new: Iterable[str]) -> int | None:
    for index, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return index
    return None


def _needs_a_look(source: Source, first_changed: int, last_changed: int) -> Callable[[Function], bool]:
    """A test for the functions that touch the changed lines, or that assign globals."""
    spans = [(first_changed, last_changed)]
    spans += [(line, line) for line in source.lines_with("global ")]

    def touches_a_span(function: Function) -> bool:
        return any(first_line(function) <= last and first <= last_line(function) for first, last in spans)

    return touches_a_span


def _undefined(source: Source, names: Names) -> list[Use]:
    lazy_annotations = has_lazy_annotations(source.tree)
    found = []
    for use in names.uses:
        if _is_evaluated(use, lazy_annotations) and not _is_defined(use, names):
            found.append(use)
    return sorted(found, key=lambda use: position(use.node))


def _is_evaluated(use: Use, lazy_annotations: bool) -> bool:
    if use.typing_only:
        return False
    if not use.annotation:
        return True
    annotates_a_local = isinstance(use.annotated, ast.AnnAssign) and isinstance(use.scope.node, Function)
    return not lazy_annotations and not annotates_a_local


def _is_defined(use: Use, names: Names) -> bool:
    name = use.node.id
    owner = use.scope.owner_of(name)
    if isinstance(owner.node, ast.ClassDef) and not _has_value(use, owner.bindings[name], in_order=True):
        owner = names.module  # a class body falls back on the globals
    if owner is names.module:
        may_come_by_star = "*" in owner.bindings and name not in _YAML_HABITS
        if name in _ALWAYS_DEFINED or may_come_by_star:
            return True
    return _has_value(use, owner.bindings.get(name, []), in_order=use.scope.runs_with is owner.runs_with)


def _has_value(use: Use, bindings: list[Binding], *, in_order: bool) -> bool:
    """`in_order` says that the use runs together with the bindings, so one of them must come first."""
    real = _at_run_time(bindings)
    if use.in_loop or not in_order:
        return bool(real)
    return any(binding.ready <= position(use.node) for binding in real)
