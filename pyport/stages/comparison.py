"""R's stages against the port's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pyport.stages.diagnosis import Evidence, likely_cause
from pyport.stages.differences import ABSENT, Difference, first_difference, value_count
from pyport.stages.stage import Stage

Status = Literal["equal", "differs", "consequence", "unchecked", "harmless", "not varied"]


@dataclass(frozen=True)
class Outcome:
    """What the comparison found at one stage.

    Attributes:
        stage: Its name.
        status: A "consequence" differs too, but so did a stage that it was computed from. A
            "harmless" variable differs without reaching a model or an output.
        values: How many of R's values were compared.
        difference: The first value that differs.
        cause: The likely cause, where the evidence points to one.
        note: Why the stage is unchecked, or what was assumed to check it.
        line: The R script's line, if the stage is a script's.
    """

    stage: str
    status: Status
    values: int = 0
    difference: Difference | None = None
    cause: str | None = None
    note: str = ""
    line: int | None = None

    def details(self) -> dict[str, str]:
        """The difference in words, as labelled lines."""
        found = self.difference
        if found is None:
            return {}
        lines = {"Place": found.place, "R": found.r, "Python": found.python}
        if found.distance is not None:
            steps = f"{found.distance:,} step{'s' * (found.distance != 1)} in {found.precision}"
            lines["Distance"] = f"{steps}; the column's largest gap is {found.largest:.3g}"
        lines["Extent"] = f"{found.count:,} of {found.total:,} values in its {found.part}"
        return lines | ({"Likely cause": self.cause} if self.cause else {})


@dataclass(frozen=True)
class Comparison:
    """An outcome for every stage, in order. `str` of it is the verdict with its details.

    Attributes:
        outcomes: What was found.
        python: What computed Python's side, as the verdict names it.
        r: What computed R's side.
        unproved: The reasons for which it does not pass, even if nothing differs.
        extent: What a pass is in, where a count of stages would not say.
    """

    outcomes: tuple[Outcome, ...]
    python: str = "Python"
    r: str = "R"
    unproved: tuple[str, ...] = ()
    extent: str = ""

    @property
    def first(self) -> Outcome | None:
        """The first stage that differs."""
        return next((outcome for outcome in self.outcomes if outcome.status == "differs"), None)

    @property
    def passed(self) -> bool:
        """Whether nothing differs, something was checked, and nothing is left unproved."""
        return self.first is None and not self.unproved and self.count("equal") > 0

    def count(self, status: Status) -> int:
        return sum(outcome.status == status for outcome in self.outcomes)

    @property
    def verdict(self) -> str:
        if self.first:
            return f"{self.python} differs from {self.r}, first at {self.first.stage}"
        if self.unproved:
            return f"Not proved: {self.unproved[0]}"
        if not self.passed:
            return "Nothing could be checked, so this does not pass"
        equal, unchecked = self.count("equal"), self.count("unchecked")
        counts = f"{equal} of {equal + unchecked} stages; {unchecked} unchecked"
        extent = self.extent or (counts if unchecked else "every stage, bit for bit")
        return f"{self.python} equals {self.r} in {extent}"

    def __str__(self) -> str:
        details = self.first.details() if self.first else {}
        return "\n".join([self.verdict, *(f"  {k:<12}  {text}" for k, text in details.items())])


def compare(
    r: Sequence[Stage],
    python: Sequence[Stage],
    *,
    about_r: Mapping[str, Any] | None = None,
    about_python: Mapping[str, Any] | None = None,
) -> Comparison:
    """Compare the stages of the same names, bit for bit.

    `about_r` is a recording's `about`, and `about_python` may hold the port's `settings`. They
    serve only to find the likely cause of a difference.
    """
    expected, actual = ({stage.name: stage for stage in stages} for stages in (r, python))
    outcomes: list[Outcome] = []
    differing: set[str] = set()
    for name in expected | actual:
        a, b = expected.get(name), actual.get(name)
        if a is None or b is None:
            sides = (ABSENT, "present") if a is None else ("present", ABSENT)
            status: Status = "consequence" if differing else "differs"
            outcome = Outcome(name, status, 0, Difference("stages", "the stage", *sides, 1, 1))
        elif not (a.parts and b.parts):
            outcome = Outcome(name, "unchecked", note=a.note or b.note)
        else:
            difference, cause = first_difference(a, b), None
            status = "consequence" if differing.intersection(b.needs) else "differs"
            if difference and status == "differs":
                cause = likely_cause(Evidence(difference, a, b, about_r or {}, about_python or {}))
            status = status if difference else "equal"
            outcome = Outcome(name, status, value_count(a), difference, cause, a.note or b.note)
        outcomes.append(outcome)
        if outcome.difference:
            differing.add(name)
    return Comparison(tuple(outcomes))
