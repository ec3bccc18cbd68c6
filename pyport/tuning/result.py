"""What a search found."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from pyport.boosting import CrossValidation, Model
from pyport.tuning.trial import Trial
from pyport.workflow import Settings


@dataclass(frozen=True, eq=False)
class Tuning:
    """The result of `tune`.

    Attributes:
        trials: Every trial of the study, by number.
        best: The winner. Its score is optimistic, being the best of many on the same folds.
        baseline: The trial that had the starting parameters, if there was one.
        settings: The winner's, so that `pyport.run(data, settings)` repeats it.
        cv: The winner's folds and evaluation log.
        model: The winner, trained on all rows up to its best round.
        command: The `pyport run` command that repeats the winner.
        r_params: The winner's parameters as R's `list(...)`.
    """

    trials: tuple[Trial, ...]
    best: Trial
    baseline: Trial | None
    settings: Settings
    cv: CrossValidation
    model: Model
    command: str
    r_params: str

    @property
    def table(self) -> pd.DataFrame:
        """The trials as `trials.csv` has them."""
        return trials_table(self.trials)


def trials_table(trials: Iterable[Trial]) -> pd.DataFrame:
    rows = [
        {
            "trial": trial.number,
            "state": "failed" if trial.score is None else "complete",
            "score": trial.score,
            **trial.params,
            "best_round": trial.best_round,
            "seconds": trial.seconds,
            "error": trial.error,
        }
        for trial in trials
    ]
    table = pd.DataFrame(rows).astype({"score": float, "best_round": "Int64"})
    return table.sort_values("trial", ignore_index=True)
