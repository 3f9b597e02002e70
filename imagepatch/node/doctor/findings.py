"""What a diagnosis is made of."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

SEVERITIES = ("error", "warning", "info")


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
        lines = [f"{name:<16} {value}" for name, value in self.facts.items()] + [""] * bool(self.facts)
        for code, severity, file, message, fix in self.findings:
            lines += [f"{severity:<8} {code}  {file or ''}".rstrip(), f"  found     {message}", f"  fix       {fix}"]
        counts = Counter(finding.severity for finding in self.findings)
        lines.append(
            ", ".join(f"{n} {name}{'s' * (n > 1 and name != 'info')}" for name, n in counts.items()) or "no findings"
        )
        return "\n".join("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines)


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
