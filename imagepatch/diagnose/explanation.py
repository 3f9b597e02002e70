"""What `explain` found, as text and as JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from imagepatch.code.syntax.text import brief
from imagepatch.diagnose.catalogue import Cause
from imagepatch.diagnose.scan import MOST_RANKS, Sighting
from imagepatch.node.doctor.findings import Diagnosis, Finding

_LONGEST_QUOTE = 260


@dataclass(frozen=True, kw_only=True)
class Explained:
    code: str
    severity: str
    sighting: Sighting
    causes: Sequence[Cause]  # the likeliest first
    follows: str | None  # the code of the error that it is a consequence of
    sources: Sequence[str]

    def as_finding(self, log_name: str) -> Finding:
        """With every cause in `message` and `fix`, for readers of only those."""
        causes = self._told_causes()
        message = _numbered([cause.cause for cause in causes], " ")
        fix = _numbered([_cure(cause) for cause in causes], "; ")
        return Finding(self.code, self.severity, log_name, f"{message} {self._evidence()}", fix)

    def as_fields(self, log_name: str) -> dict[str, Any]:
        return {
            **self.as_finding(log_name)._asdict(),
            "line": self.sighting.line,
            "count": self.sighting.count,
            "ranks": sorted(self.sighting.ranks),
            "follows": self.follows,
            "causes": [{"cause": each.cause, "fix": each.fix, "check": each.check} for each in self._told_causes()],
            "sources": list(self.sources),
        }

    def as_lines(self, log_name: str) -> list[str]:
        lines = [f"{self.severity:<8} {self.code}  {log_name}", f"  found     {self._evidence()}"]
        causes = self._told_causes()
        for number, cause in enumerate(causes, 1):
            label = f"cause {number}" if len(causes) > 1 else "cause"
            lines.append(f"  {label:<9} {cause.cause}")
            lines.append(f"  fix       {_cure(cause)}")
        return lines

    def _told_causes(self) -> Sequence[Cause]:
        if self.follows:
            return [Cause(f"This probably follows from {self.follows}.", f"fix {self.follows} first")]
        return self.causes

    def _evidence(self) -> str:
        where = f"Line {self.sighting.line}"
        if self.sighting.count > 1:
            where += f" and {self.sighting.count - 1} more"
        ranks = len(self.sighting.ranks)
        if ranks == MOST_RANKS:
            where += f", from at least {ranks} ranks"
        elif ranks > 1:
            where += f", from {ranks} ranks"
        return f"{where}: {brief(self.sighting.quote, _LONGEST_QUOTE)}"


@dataclass(frozen=True)
class Explanation:
    log_name: str
    findings: Sequence[Explained]

    @property
    def ok(self) -> bool:
        return self._diagnosis().ok

    def as_json(self) -> str:
        findings = [finding.as_fields(self.log_name) for finding in self.findings]
        return json.dumps({"version": 1, "findings": findings, "facts": {}}, indent=2)

    def as_text(self) -> str:
        lines = [line for finding in self.findings for line in finding.as_lines(self.log_name)]
        summary = self._diagnosis().as_text().rpartition("\n")[2]  # worded as `doctor` words it
        return "\n".join(_escaped(line) for line in [*lines, summary])

    def _diagnosis(self) -> Diagnosis:
        return Diagnosis([finding.as_finding(self.log_name) for finding in self.findings])


def _cure(cause: Cause) -> str:
    if cause.check:
        return f"{cause.fix} (`imagepatch doctor` checks this: {cause.check})"
    return cause.fix


def _numbered(texts: Sequence[str], separator: str) -> str:
    if len(texts) == 1:
        return texts[0]
    return separator.join(f"({number}) {text}" for number, text in enumerate(texts, 1))


def _escaped(line: str) -> str:
    """A log may hold characters that steer a terminal."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in line)
