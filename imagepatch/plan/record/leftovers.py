"""What the report says of a patch that the spec no longer has."""

from imagepatch.core.results import PatchResult
from imagepatch.plan.policy import Policy
from imagepatch.plan.request import Leftover
from imagepatch.targets.view import View

_PRUNE = "`imagepatch apply --prune` takes it out"


def leftover_result(leftover: Leftover, view: View, policy: Policy) -> PatchResult:
    shown, obstacle = view.tree.shown, leftover.obstacle
    files = tuple(map(shown, dict.fromkeys(leftover.paths)))
    if not policy.prune:
        warning = f"it is no longer in the spec, and stays in; {obstacle.fix if obstacle else _PRUNE}"
        return PatchResult(leftover.id, "present", severity=policy.warning, files=files, warnings=(warning,))
    if not obstacle:
        return PatchResult(leftover.id, "pending", files=files, message="it is no longer in the spec, so it would go")
    return PatchResult(
        leftover.id,
        "drifted",
        severity=policy.of_drift(None),
        files=(shown(obstacle.path or ""),),
        message=f"it is no longer in the spec, and can't be taken out: {obstacle}",
        expected=obstacle.expected,
        found=obstacle.found,
        hint=obstacle.fix,
        code="cannot-revert",
    )
