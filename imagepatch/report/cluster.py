"""What `doctor` found on the nodes of a cluster, in groups of nodes that are alike."""

from collections.abc import Sequence

from imagepatch.node.doctor.findings import Diagnosis
from imagepatch.report.json import document

Groups = Sequence[tuple[list[str], Diagnosis]]


def cluster_json(groups: Groups) -> str:
    return document(
        findings=[{**finding._asdict(), "nodes": nodes} for nodes, found in groups for finding in found.findings],
        groups=[{"nodes": nodes, **diagnosis.as_fields()} for nodes, diagnosis in groups],
    )


def cluster_text(groups: Groups) -> str:
    telling = _telling_facts([diagnosis for _, diagnosis in groups])
    sections = []
    for nodes, diagnosis in groups:
        noun = "node" if len(nodes) == 1 else "nodes"
        facts = {name: diagnosis.facts.get(name, "none") for name in telling}
        sections.append(f"== {len(nodes)} {noun}: {', '.join(nodes)}\n{diagnosis._replace(facts=facts).as_text()}")
    return "\n\n".join(sections)


def _telling_facts(diagnoses: Sequence[Diagnosis]) -> list[str]:
    """With several groups, only the facts that set them apart."""
    names = list(dict.fromkeys(name for diagnosis in diagnoses for name in diagnosis.facts))
    if len(diagnoses) == 1:
        return names
    return [name for name in names if len({diagnosis.facts.get(name) for diagnosis in diagnoses}) > 1]
