"""What a diagnosis is made of."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

SEVERITIES = ("error", "warning", "info")
_MOST_NAMES = 3


class Finding(NamedTuple):
    code: str  # stable
    severity: str
    file: str | None
    message: str
    fix: str


class Diagnosis(NamedTuple):
    findings: Sequence[Finding]
    facts: Mapping[str, str] = {}  # what tells one kind of node from another

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    def as_fields(self) -> dict[str, Any]:
        return {"findings": [finding._asdict() for finding in self.findings], "facts": dict(self.facts)}

    def as_json(self) -> str:
        return json.dumps({"version": 1, **self.as_fields()}, indent=2)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Diagnosis":
        fields = json.loads(text)
        return cls([Finding(**finding) for finding in fields["findings"]], fields["facts"])

    def as_text(self) -> str:
        lines = [f"{name:<16} {value}" for name, value in self.facts.items()]
        if lines:
            lines.append("")
        for finding in self.findings:
            lines.append(f"{finding.severity:<8} {finding.code}  {finding.file or ''}".rstrip())
            lines.append(f"  found     {finding.message}")
            lines.append(f"  fix       {finding.fix}")
        lines.append(self._summary())
        return "\n".join(_printable(line) for line in lines)

    def _summary(self) -> str:
        parts = []
        for severity, count in Counter(finding.severity for finding in self.findings).items():
            plural = "s" if count > 1 and severity != "info" else ""
            parts.append(f"{count} {severity}{plural}")
        return ", ".join(parts) or "no findings"


def _printable(line: str) -> str:
    """With escapes for what could steer a terminal."""
    return "".join(char if char.isprintable() else repr(char).strip("'") for char in line)


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    listed = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        return f"{listed} and {len(names) - _MOST_NAMES} more"
    return listed
