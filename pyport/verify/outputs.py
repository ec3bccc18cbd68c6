"""A verification for its readers: a terminal, a program, a CI server and a model reviewer."""

import dataclasses
import json
import re
from xml.etree import ElementTree

from pyport.report.page import render_page
from pyport.stages.comparison import Comparison, Outcome
from pyport.verify.verification import Verification
from pyport.wording import counted

FORMAT_VERSION = 1


def table_rows(comparison: Comparison) -> list[tuple[str, str, str]]:
    """Each stage's name, status and summary. A loop's calls share a row while they agree."""
    groups: dict[tuple[str, str, str], list[Outcome]] = {}
    for outcome in comparison.outcomes:
        name = outcome.stage if outcome.status == "differs" else outcome.stage.partition(" #")[0]
        groups.setdefault((name, outcome.status, outcome.note), []).append(outcome)
    return [
        (name + (f" ({len(group)} calls)" if len(group) > 1 else ""), status, _summary(group))
        for (name, status, _), group in groups.items()
    ]


def _summary(group: list[Outcome]) -> str:
    first, note = group[0], group[0].note
    if first.status == "unchecked":
        return note
    if found := first.difference:
        summary = f"{found.count:,} of {found.total:,} values, first at {found.place}"
    else:
        summary = counted(sum(outcome.values for outcome in group), "value")
    return f"{summary}; {note}" if note else summary


def as_json(verification: Verification) -> bytes:
    comparison = verification.comparison
    record = {
        "format_version": FORMAT_VERSION,
        "passed": comparison.passed,
        "verdict": comparison.verdict,
        "first_difference": comparison.first and comparison.first.stage,
        "stages": [dataclasses.asdict(outcome) for outcome in comparison.outcomes],
        "warnings": verification.warnings,
        **verification.about,
        "python": verification.python,
    }
    return (json.dumps(record, indent=2) + "\n").encode()


def as_junit(verification: Verification) -> bytes:
    """A test case per stage. A consequence is skipped, so that one mistake is one failure."""
    comparison = verification.comparison
    suite = ElementTree.Element("testsuite", name="pyport verify")

    def add(name: str, result: str | None, message: str = "", text: str = "") -> None:
        case = ElementTree.SubElement(suite, "testcase", classname="pyport.verify", name=name)
        if result:
            ElementTree.SubElement(case, result, message=_xml(message)).text = _xml(text)

    for outcome in comparison.outcomes:
        result = {"equal": None, "differs": "failure"}.get(outcome.status, "skipped")
        details = "\n".join(f"{label}: {text}" for label, text in outcome.details().items())
        add(outcome.stage, result, f"{outcome.status}: {_summary([outcome])}", details)
    if not (comparison.passed or comparison.first):
        add("something is checked", "failure", comparison.verdict)
    counts = {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()}
    suite.set("errors", "0")
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _xml(text: str) -> str:
    """XML cannot hold these characters, even escaped."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", lambda m: ascii(m[0])[1:-1], text)


def as_html(verification: Verification) -> bytes:
    about, comparison = verification.about, verification.comparison
    settings = {}
    for name, value in about["settings"].items():
        for key, item in value.items() if isinstance(value, dict) else [(name, value)]:
            if item is not None and item != []:
                settings[key] = ", ".join(map(str, item)) if isinstance(item, list) else str(item)
    return render_page(
        "verify.html",
        comparison=comparison,
        rows=table_rows(comparison),
        about=about,
        source=about.get("script") or about["data"],
        settings=settings,
        python=verification.python,
        warnings=verification.warnings,
    )
