"""From the runs of each patch's test to its verdict."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.progress import SILENT, Progress
from imagepatch.core.results import PatchResult, Result, Verdict
from imagepatch.delivery.testing.runner import Python, Runner, has_gpu
from imagepatch.delivery.testing.setups import Setup, Setups
from imagepatch.plan.policy import Policy
from imagepatch.spec.model import Patch, Spec
from imagepatch.spec.patch_test import PatchTest
from imagepatch.targets.view import View

_AT_ONCE = min(max(os.cpu_count() or 1, 2), 8)
_HOOK_HAS_FAILED = "imagepatch: this Python can't start with the patches"  # which says nothing of the patch
_STRONGEST_FIRST = ("broken", "proven", "unneeded", "skipped", "untested")  # among several environments


@dataclass(frozen=True, kw_only=True)
class Options:
    policy: Policy = Policy()
    only_declared: bool = False  # a build runs none of the target's code but the spec's own tests
    may_be_unrunnable: bool = False  # the code is not installed here, and may lack what it needs
    python: str = ""  # for import roots, instead of the python3 on PATH
    progress: Progress = SILENT


class _Finding(NamedTuple):
    verdict: Verdict
    message: str = ""
    output: str = ""


_Trial = Callable[[], _Finding]


def run_tests(spec: Spec, view: View, options: Options) -> Result:
    """The view must be of this machine. Plans are made in this thread, and the tests run side by side in others."""
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        os.chmod(scratch, 0o711)  # the tests may run as another user
        setups = Setups(spec, view, options.policy, Path(scratch))
        runner = Runner(setups.view, options.python)
        judge = _Judge(setups, runner, options)
        pairs = list(zip(spec.all_patches, setups.planned.patches, strict=True))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                started = [pool.submit(_strongest, judge.trials(*pair)) for pair in pairs]
                patches = [judge.result(*pair, runs.result()) for pair, runs in zip(pairs, started, strict=True)]
            finally:
                runner.is_cancelled.set()
    return replace(setups.planned, patches=tuple(patches), changes=(), leftovers=())


def _strongest(trials: list[_Trial]) -> _Finding:
    """The runs of one patch follow each other, since they may need the same port."""
    return min((trial() for trial in trials), key=lambda finding: _STRONGEST_FIRST.index(finding.verdict))


class _Judge:
    def __init__(self, setups: Setups, runner: Runner, options: Options) -> None:
        self._setups, self._runner, self._options = setups, runner, options

    def trials(self, patch: Patch, planned: PatchResult) -> list[_Trial]:
        """One for each environment that has the patch's code."""
        if finding := self._without_running(patch, planned):
            return [lambda: finding]
        pythons, patched = self._runner.pythons_for(planned.files), self._setups.with_all
        if not patch.test:
            return [partial(self._import_all, python, patched) for python in pythons]
        unpatched = self._setups.why_not_without(patch) or self._setups.without(patch)
        return [partial(self._test, patch.id, patch.test, python, patched, unpatched) for python in pythons]

    def _without_running(self, patch: Patch, planned: PatchResult) -> _Finding | None:
        obstacle = self._setups.obstacles.get(patch.id)
        if obstacle is None:
            return _Finding(
                "skipped",
                planned.message if patch.file_steps or not patch.has_conditions else "its conditions rule it out",
            )
        if not patch.test:
            return _Finding("untested") if obstacle or self._options.only_declared or not planned.files else None
        if patch.test.gpu and not has_gpu():
            return _Finding("skipped", "its test needs a GPU, and there is none")
        return _Finding("skipped", obstacle) if obstacle else None

    def _test(self, name: str, test: PatchTest, python: Python, patched: Setup, unpatched: Setup | str) -> _Finding:
        """In the place of `unpatched` may stand the reason why there is none."""
        self._options.progress.say(f"testing {name}")
        with_it = self._runner.run(test, python, patched)
        if with_it.failure and self._options.may_be_unrunnable and isinstance(unpatched, Setup):
            before = self._runner.imports(python.modules, python, unpatched)
            if before.failure:
                return _Finding("skipped", "its code can't be imported here, even without the patch", before.output)
        if _HOOK_HAS_FAILED in with_it.output:
            return _Finding("skipped", "a hook can't deliver it; test it once it is applied", with_it.output)
        if with_it.failure:
            return _Finding("broken", f"with the patch, its test {with_it.failure}", with_it.output)
        if isinstance(unpatched, str):
            return _Finding("skipped", f"its test passes, but can't run without the patch: {unpatched}")
        without_it = self._runner.run(test, python, unpatched)
        if _HOOK_HAS_FAILED in without_it.output:
            return _Finding("skipped", "its test passes, but a hook can't take the patch out", without_it.output)
        if without_it.failure:
            return _Finding("proven")
        return _Finding("unneeded", "its test passes without it too: upstream has fixed the fault, or the test is weak")

    def _import_all(self, python: Python, patched: Setup) -> _Finding:
        """A first look. Only if it fails is there a plan to make for the code without the patch."""
        has_failed = python.modules and self._runner.imports(python.modules, python, patched).failure
        return _Finding("broken" if has_failed else "untested")

    def _newly_failing_import(self, patch: Patch, planned: PatchResult) -> _Finding:
        if self._setups.why_not_without(patch):
            return _Finding("untested")
        unpatched = self._setups.without(patch)
        for python in self._runner.pythons_for(planned.files):
            for module in python.modules:
                after = self._runner.imports([module], python, self._setups.with_all)
                if (
                    after.failure
                    and _HOOK_HAS_FAILED not in after.output
                    and not self._runner.imports([module], python, unpatched).failure
                ):
                    return _Finding("broken", f"{module} imports without the patch, and not with it", after.output)
        return _Finding("untested")

    def result(self, patch: Patch, planned: PatchResult, finding: _Finding) -> PatchResult:
        if planned.state == "drifted":
            return replace(planned, verdict="skipped")
        if finding.verdict == "broken" and not patch.test:
            finding = self._newly_failing_import(patch, planned)
        if not patch.file_steps and patch.id in self._setups.obstacles:  # the plan has looked only at code
            planned = replace(planned, state="pending")
        if finding.verdict == "broken":
            planned = replace(planned, severity="error")
        elif finding.verdict == "unneeded":
            planned = replace(planned, severity=self._options.policy.warning)
        return replace(planned, impact="", verdict=finding.verdict, message=finding.message, output=finding.output)
