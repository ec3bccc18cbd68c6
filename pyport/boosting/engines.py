"""What trains for each release."""

from collections.abc import Callable

from pyport.boosting import native, replay
from pyport.boosting.build import check_build
from pyport.boosting.learner import Learner, Task
from pyport.rbase.random import RandomStream

StandIn = Callable[[int], None]


def check_supported(task: Task) -> None:
    """Refuse or flag what would not be identical to R."""
    if task.r.release.engine == "library":
        check_build(samples_columns=task.parameters.samples_columns("tree", "level", "node"))
    else:
        check_build(samples_columns=False)  # the replay chooses the columns itself
        replay.check_supported(task.parameters, len(task.train))


def new_learner(task: Task, rng: RandomStream) -> Learner:
    if task.r.release.engine == "library":
        return native.NativeLearner(task)
    return replay.ReplayLearner(task, rng)


def stand_in(task: Task, rng: RandomStream) -> StandIn | None:
    """A cheap way to draw what a round of the task draws, or `None` if there is none."""
    if task.r.release.engine == "library":
        return native.stand_in(task)
    return replay.stand_in(task, rng)
