"""Finds structural steps that turn one module into another. Each candidate is tried, and kept only if it is exact."""

from collections import Counter
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

from imagepatch.authoring.derive.as_patterns import Written, is_near_the_edit
from imagepatch.authoring.derive.candidates import candidates_for, lazy_imports
from imagepatch.authoring.derive.differences import Difference, differences
from imagepatch.authoring.derive.statement_edits import Positional
from imagepatch.code.align.comments import remarks_of
from imagepatch.code.index.index import Index
from imagepatch.code.rewrite.layout import start_with_comments
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import blocks_of
from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, keys_of
from imagepatch.core.trees.file import MISSING
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.delete import without_markers
from imagepatch.spec.steps.registry import step_class

TRIAL_ID = "captured"  # of the patch, while its steps are tried
_MOST_STEPS = 100  # in one file; past that, a diff is easier to review


class Derived(NamedTuple):
    steps: list[Written]
    result: Source  # of those steps
    reasons: list[str]  # for each edit that is left, why no step makes it


class _State(NamedTuple):
    source: Source
    left: list[Difference]

    @property
    def signatures(self) -> Counter[Hashable]:
        return Counter(difference.signature for difference in self.left)


class Deriver:
    """`banned` are steps that have failed a later proof."""

    def __init__(
        self, new: Source, path: str, module: str, positional: Positional, banned: Collection[Written] = ()
    ) -> None:
        self._new, self._positional, self._banned = new, positional, banned
        self._context = Context(
            patch=TRIAL_ID,
            number=1,
            path=f"/{path}",
            module=module,
            warn=_refuse,
            object_to=_raise,
            read=lambda _: MISSING,
            index=Index.empty(),
        )
        self._steps: list[Written] = []
        self._remarks = remarks_of(without_markers(new.data).decode(new.encoding))

    def derive(self, old: Source) -> Derived:
        state = self._with_lazy_imports(_State(old, differences(old, self._new)))
        given_up: set[Hashable] = set()
        while len(self._steps) < _MOST_STEPS:
            difference = next((each for each in state.left if each.signature not in given_up), None)
            if difference is None:
                break
            if advanced := self._without(difference, state):
                state = advanced
            else:
                given_up.add(difference.signature)
        reasons = [self._reason(each, state.source, was_tried=each.signature in given_up) for each in state.left]
        if not reasons and (lacking := self._lacking_comments(state.source)):
            reasons.append(f"no step writes the comment `# {brief(next(iter(lacking)), 60)}`")
        return Derived(self._steps, state.source, list(dict.fromkeys(reasons)))

    def _with_lazy_imports(self, state: _State) -> _State:
        """One of these covers many differences, so they go first."""
        for written in lazy_imports(state.source, self._new, self._context.package):
            try:
                result = self._tried(written, state.source)
            except (Drift, Invalid):
                continue
            if len(result.left) < len(state.left):
                self._steps.append(written)
                state = result
        return state

    def _without(self, difference: Difference, state: _State) -> _State | None:
        """After the first candidate that removes the difference, and makes no other."""
        for written in candidates_for(difference, state.source, self._new, self._positional):
            try:
                written, result = self._counted(written, state.source)
            except (Drift, Invalid):
                continue
            sites = next(iter(written.values())).get("count", 1)
            if _is_progress(difference, state, result, sites=sites) and self._keeps_comments(difference, result):
                self._steps.append(written)
                return result
        return None

    def _keeps_comments(self, difference: Difference, result: _State) -> bool:
        """Whether the new code has come with its comments. The last step on a statement must see to that."""
        new = difference.new
        if not new or any(new[0] in each.new for each in result.left):
            return True
        source = self._new
        last = blocks_of(new[0])[0][0] if difference.kind != "run" and blocks_of(new[0]) else None
        end = start_with_comments(source, last) if last else source.line_end(source.end(new[-1]))
        own = remarks_of(source.text[start_with_comments(source, new[0]) : end])
        return not own or not own & self._lacking_comments(result.source)

    def _lacking_comments(self, result: Source) -> Counter[str]:
        return self._remarks - remarks_of(result.text)

    @property
    def _trial_context(self) -> Context:
        return self._context._replace(number=len(self._steps) + 1)

    def _counted(self, written: Written, source: Source) -> tuple[Written, _State]:
        """If the step has several sites, the same edit may have been made at each."""
        try:
            return written, self._tried(written, source)
        except Drift as drift:
            if drift.key != "count":
                raise
            written = {name: {**values, "count": drift.sites} for name, values in written.items()}
        return written, self._tried(written, source)

    def _tried(self, written: Written, source: Source) -> _State:
        """Raises unless the step is valid, changes something, and changes nothing more on a second run."""
        if written in self._banned:
            raise Invalid("has failed before")
        step, context = _built(written), self._trial_context
        result = step.rewrite(source, context)
        if result.text == source.text or step.rewrite(result, context).text != result.text:
            raise Invalid("does nothing, or never comes to rest")
        return _State(result, differences(result, self._new))

    def _reason(self, difference: Difference, source: Source, *, was_tried: bool) -> str:
        if not was_tried:
            return f"it has more than {_MOST_STEPS} edits"
        old, new = difference.old, difference.new
        code = source.line(old[0].lineno) if old else self._new.line(new[0].lineno)
        edit = f"the edit to `{brief(code, 60)}`" if old else f"the new `{brief(code, 60)}`"
        place = f" in {'.'.join(difference.scopes)}" if difference.scopes else ""
        is_header = difference.kind == "edit" and blocks_of(old[0])
        if old and new and not is_header and not is_near_the_edit(source.text_of(old), self._new.text_of(new)):
            return f"a pattern for {edit}{place} would spell out more of upstream's code than a diff does"
        return f"no step makes just {edit}{place}, and can tell afterwards that it did"


def _is_progress(difference: Difference, before: _State, after: _State, *, sites: int) -> bool:
    """Some kinds of step leave differences of their own: the rest of an edited statement, or what a wrapper holds."""
    gone, come = before.signatures - after.signatures, after.signatures - before.signatures
    if difference.signature not in gone or gone.total() < sites:
        return False
    if difference.kind in ("wrap", "rename"):
        return True
    return not come or (difference.kind == "edit" and come.total() <= sites)


def _refuse(warning: str) -> None:
    raise Drift("a step without a warning", warning)


def _raise(drift: Drift) -> None:
    raise drift


def _built(written: Written) -> PythonStep:
    [(name, values)] = written.items()
    step = _from_keys(step_class(name), values)
    assert isinstance(step, PythonStep)
    return step


def _from_keys(cls: Any, values: dict[str, Any]) -> Any:
    given = {}
    for key, field in keys_of(cls):
        if key not in values:
            continue
        kind = field.metadata["kind"]
        if kind.shape == "record":
            given[field.name] = _from_keys(kind.convert, values[key])
        else:
            value = kind.convert(str(values[key]))
            given[field.name] = (value,) if kind.shape == "list" else value
    return cls(**given)
