"""What trains a task: pyport's core where it matches R, and otherwise the xgboost library."""

from pyport.boosting.build import check_build
from pyport.boosting.core_learner import CoreLearner
from pyport.boosting.learner import Learner, Task
from pyport.errors import NotPortedError, ParityWarning, warn


def learner_type(task: Task) -> type[Learner]:
    """It refuses or flags what would not be identical to R."""
    if (setting := CoreLearner.refusal(task)) is None:
        _flag_ranking_threads(task)
        return CoreLearner
    release, parameters = task.r.release, task.parameters
    loss = None if release.is_library else CoreLearner.loss_refusal(task)
    if loss or not release.library_matches:
        raise NotPortedError(
            f"{setting} cannot be reproduced for R xgboost {release.name}; change it, or use 3.2"
        )
    samples_columns = parameters.samples_columns("tree", "level", "node")
    shuffles = samples_columns or parameters.text.get("feature_selector") == "shuffle"
    if shuffles and task.r.shuffle != "gcc11":
        raise NotPortedError(
            f"{setting} cannot be reproduced on platform {task.r.platform} where columns are "
            "shuffled; change it, or sample no columns"
        )
    check_build(samples_columns=samples_columns)
    from pyport.boosting.native import NativeLearner

    return NativeLearner


def _flag_ranking_threads(task: Task) -> None:
    """R shares the groups out among its threads, and each starts the same generator afresh."""
    parameters, groups = task.parameters, task.train.group
    is_shared = groups is not None and len(groups) > 1 and not parameters.one_thread
    if is_shared and parameters.objective.startswith("rank:"):
        warn(
            f"R xgboost {task.r.release.name} gives {parameters.objective} another model for each "
            "number of threads, and this is the model of one; set nthread to 1 in R and here",
            ParityWarning,
        )
