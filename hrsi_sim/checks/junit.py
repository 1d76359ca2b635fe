"""Outcomes as JUnit XML: a suite for each check, and a case for each seed and expectation."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from hrsi_sim.checks.outcomes import Outcome
from qtc.storage import well_formed

SIGNATURE = b'<testsuites name="hrsi check"'


def clips(path: Path) -> list[tuple[str, str]]:
    """The folder's name and the file's of each clip that a stored report lists."""
    return re.findall(r"([-\w]+)[/\\]([-\w]+\.mp4)\]\]", path.read_text("utf-8", "replace"))


def to_xml(outcomes: Sequence[Outcome]) -> bytes:
    root = ElementTree.Element("testsuites", _totals("hrsi check", outcomes))
    for name in dict.fromkeys(outcome.check for outcome in outcomes):
        cases = [outcome for outcome in outcomes if outcome.check == name]
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, cases))
        suite.extend([_case(outcome) for outcome in cases])
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return well_formed(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n')


def _totals(name: str, outcomes: Sequence[Outcome]) -> dict[str, str]:
    statuses = [outcome.status for outcome in outcomes]
    return {
        "name": name,
        "tests": str(len(outcomes)),
        "failures": str(statuses.count("failure")),
        "errors": str(statuses.count("error")),
        "time": f"{sum(outcome.seconds for outcome in outcomes):.3f}",
    }


def _case(outcome: Outcome) -> ElementTree.Element:
    name, seconds = f"{outcome.expectation} [seed {outcome.seed}]", f"{outcome.seconds:.3f}"
    case = ElementTree.Element("testcase", classname=outcome.check, name=name, time=seconds)
    if outcome.status != "passed":
        ElementTree.SubElement(case, outcome.status, message=outcome.summary).text = outcome.details
    if outcome.clip:
        # The form in which Jenkins and GitLab look for attachments.
        ElementTree.SubElement(case, "system-out").text = f"[[ATTACHMENT|{outcome.clip}]]"
    return case
