"""What the reviewer's page says of a script: its lines, and the model that it ended with."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pyport.stages.comparison import Outcome
from pyport.stages.recording import Recording
from pyport.stages.stage import Stage, is_text
from pyport.verify.source import Script

Mark = Literal["compared", "differs", "feeds", "not covered", ""]


class Line(NamedTuple):
    number: int
    text: str
    mark: Mark
    """Nothing for a comment, a blank line, or the prose of a document."""


def marked_lines(recording: Recording, outcomes: Sequence[Outcome]) -> list[Line]:
    """The script, with what the comparison showed of each line's statement."""
    script = Script(recording)
    statuses: dict[int, set[str]] = {}
    for outcome in outcomes:
        statuses.setdefault(outcome.line or 0, set()).add(outcome.status)
    marks: dict[int, Mark] = {}
    for number, statement in enumerate(script.statements):
        span = range(statement.first, statement.last + 1)
        found = {status for line in span for status in statuses.get(line, ())}
        if found & {"differs", "consequence", "harmless"}:
            marks[number] = "differs"
        elif "equal" in found:
            marks[number] = "compared"
    feeding = script.upstream(marks)
    by_line: dict[int, Mark] = {}
    for number, statement in enumerate(script.statements):
        mark = marks.get(number, "feeds" if number in feeding else "not covered")
        for line in range(statement.first, statement.last + 1):
            if by_line.get(line) in (None, "not covered", "feeds") and mark != "not covered":
                by_line[line] = mark
            by_line.setdefault(line, mark)
    # After an early quit there is code that R never ran.
    end = recording.about.get("quit") or len(script.lines)
    return [
        Line(n, text, by_line.get(n, "not covered" if n > end else "") if _is_code(text) else "")
        for n, text in enumerate(script.lines, 1)
    ]


def _is_code(text: str) -> bool:
    return bool(text.strip()) and not text.lstrip().startswith("#")


def final_training(recording: Recording) -> dict[str, Any] | None:
    """R's last training, if it made one."""
    pairs = zip(recording.calls, recording.stages, strict=False)
    trainings = [pair for pair in pairs if pair[0].get("kind") == "train" and pair[1].parts]
    return describe_training(*trainings[-1]) if trainings else None


def describe_training(call: Mapping[str, Any], stage: Stage) -> dict[str, Any]:
    """Its parameters, and a hash of its model's numbers that is the same in R and in Python."""
    digest = hashlib.sha256()
    for part in ("nodes", "weights", "base score"):
        for _, column in stage.parts.get(part, {}).items():
            if not is_text(column):
                digest.update(column.astype("<f8").fillna(-1).to_numpy().tobytes())
    rounds = {"nrounds": call.get("nrounds"), "early_stopping_rounds": call.get("patience")}
    settings = {**call.get("params", {}), **rounds}
    given = {name: value for name, value in settings.items() if value not in (None, [])}
    given.pop("validate_parameters", None)  # which R's xgboost adds
    return {"sha256": digest.hexdigest(), "parameters": given}
