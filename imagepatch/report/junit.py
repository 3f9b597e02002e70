"""JUnit XML: a suite for each target, a case for each patch and goal."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from imagepatch.core.results import Result
from imagepatch.report.entries import Entry, entries

_NOT_RUN = ("skipped", "untested")


def render(results: Sequence[Result]) -> str:
    suites = Element("testsuites", name="imagepatch")
    for result in results:
        _add_suite(suites, list(entries([result])))
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="us-ascii", xml_declaration=True)
    return document.decode()


def _add_suite(suites: Element, cases: list[Entry]) -> None:
    name = cases[0].target if cases and cases[0].target else "imagepatch"
    failed = [case for case in cases if case.level == "error"]
    skipped = [case for case in cases if case.state in _NOT_RUN]
    suite = SubElement(
        suites,
        "testsuite",
        name=name,
        tests=str(len(cases)),
        failures=str(len(failed)),
        errors="0",
        skipped=str(len(skipped)),
    )
    for case in cases:
        element = SubElement(suite, "testcase", classname=name, name=case.name)
        if case.level == "error":
            SubElement(element, "failure", message=case.title, type=case.state).text = case.text
        elif case.state in _NOT_RUN:
            SubElement(element, "skipped", message=case.text, type=case.state)
        else:
            SubElement(element, "system-out").text = f"{case.title}\n{case.text}"
