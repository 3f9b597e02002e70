"""The report for programs. Fields are only ever added."""

import json
from collections.abc import Sequence
from typing import Any

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import GoalResult, PatchResult, Result


def document(**fields: Any) -> str:
    """One JSON object, with the report's version."""
    return json.dumps({"version": 1, **fields}, indent=2)


def render(results: Sequence[Result], **others: Any) -> str:
    """With several targets, `patches` and `expect` hold those of them all, and `targets` has each by itself."""
    targets = [_result_fields(result) for result in results]
    if len(targets) == 1:
        return document(**targets[0], **others)
    return document(
        ok=all(result.ok for result in results),
        patches=_of_all(targets, "patches"),
        leftovers=_of_all(targets, "leftovers"),
        expect=_of_all(targets, "expect"),
        targets=targets,
        **others,
    )


def _of_all(targets: Sequence[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    return [{**entry, "target": target["target"]} for target in targets for entry in target[key]]


def _result_fields(result: Result) -> dict[str, Any]:
    return {
        "ok": result.ok,
        "target": result.target,
        "patches": [_patch_fields(patch) for patch in result.patches],
        "leftovers": [_patch_fields(patch) for patch in result.leftovers],
        "expect": [_goal_fields(goal) for goal in result.goals],
        "notes": result.notes,
    }


def _goal_fields(goal: GoalResult) -> dict[str, Any]:
    return {
        "ok": goal.ok,
        "code": goal.code or None,
        "message": goal.message,
        "severity": goal.severity,
        "chain": goal.chain,
        "accept": goal.accept,
    }


def _patch_fields(patch: PatchResult) -> dict[str, Any]:
    tested = {"verdict": patch.verdict, "output": patch.output} if patch.verdict else {}
    return {
        "id": patch.id,
        "state": patch.state,
        **tested,
        "code": patch.code or None,
        "files": patch.files,
        "message": "; ".join(filter(None, [patch.message, *patch.warnings])),
        "hint": patch.hint,
        "hint_tried": patch.hint_tried,
        "accept": patch.accept,
        "severity": patch.severity,
        "line": patch.line,
        "impact": patch.impact,
        "warnings": patch.warnings,
        "other_conflicts": [conflict._asdict() for conflict in patch.other_conflicts],
        "spec": patch.origin._asdict() if patch.origin else None,
    }


def error_document(error: ImagepatchError, result: Result | None = None) -> str:
    fields = _result_fields(result) if result else {"ok": False}
    return document(**fields, error={"message": error.message, "hint": error.hint})
