"""Plans a whole run: a spec and a view give a result and a change set."""

from collections.abc import Collection
from dataclasses import replace

from imagepatch.plan.check.checked import Checked
from imagepatch.plan.check.stage import check
from imagepatch.plan.edit.stage import edit
from imagepatch.plan.locate.stage import locate
from imagepatch.plan.policy import Policy
from imagepatch.plan.record.stage import record
from imagepatch.plan.request import Request
from imagepatch.plan.result import Plan
from imagepatch.plan.select.stage import select
from imagepatch.spec.model import Spec
from imagepatch.targets.view import View


def plan_run(spec: Spec, view: View, policy: Policy, *, unadvised: Collection[str] = ()) -> Plan:
    """Most runs take one pass. If a check rejects a patch, the others pass through the stages again without it.

    No fix is sought for the patches whose ids are `unadvised`.
    """
    request = Request(spec=spec, view=view.for_spec(spec), policy=policy)
    while True:
        selection = select(request)
        located = locate(selection)
        edited = edit(located)
        checked = check(edited)
        if not checked.new_setbacks:
            return record(_with_advice(checked, unadvised))
        request = replace(request, setbacks=checked.new_setbacks)


def _with_advice(checked: Checked, unadvised: Collection[str]) -> Checked:
    if any(outcome.drift for outcome in checked.outcomes):
        from imagepatch.plan.advice import add_advice

        add_advice(checked, unadvised)
    return checked
