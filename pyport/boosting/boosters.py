"""What a learner on the core adds to each round: trees, trees with dropout, or linear weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from pyport import trees
from pyport.boosting.dataset import Dataset
from pyport.boosting.dropout import Dropout
from pyport.boosting.growers import new_grower, read_penalties, tree_method
from pyport.boosting.lane import Lane
from pyport.boosting.learner import Singles, Task
from pyport.boosting.linear import LinearBooster
from pyport.boosting.losses import Loss
from pyport.boosting.parameters import Parameters
from pyport.core.growth import NODE, Nodes, add_leaves, find_leaves
from pyport.core.hist import HistGrower
from pyport.core.matrix import CoreMatrix
from pyport.trees import Linear, Trees

Starts = Mapping[Dataset, Singles]
"""Where each dataset's margins start, by row and output. One that only skips has none."""


class Booster(ABC):
    """Margins and gradients have a row per row of data, and a column per output."""

    def __init__(self, task: Task, lane: Lane, starts: Starts) -> None:
        self._task, self._lane, self._starts = task, lane, starts
        self._sums_apart = task.parameters.booster in task.r.release.sums_leaves_apart

    @abstractmethod
    def boost(self, gradients: Singles, hessians: Singles) -> None: ...

    @abstractmethod
    def learned(self) -> Trees | Linear: ...

    @abstractmethod
    def margins(self, data: Dataset) -> Singles: ...

    def training_margins(self) -> Singles:
        """The margins at which the next round takes its gradients."""
        return self.margins(self._task.train)

    @property
    @abstractmethod
    def can_skip(self) -> bool:
        """Whether a round's draws are known without its gradients."""

    @abstractmethod
    def skip(self, *, first: bool) -> None:
        """Make those draws, in place of the round."""

    def _predict(self, learned: Trees | Linear, data: Dataset) -> Singles:
        start, apart = self._starts[data], self._sums_apart
        return trees.margins(learned, data.matrix, start, summation="apart" if apart else "running")


class LinearModel(Booster):
    def __init__(self, task: Task, lane: Lane, starts: Starts) -> None:
        super().__init__(task, lane, starts)
        earlier = task.earlier.learned if task.earlier else None
        assert not isinstance(earlier, Trees)
        self._linear = LinearBooster(task.parameters, task.train, task.r.shuffle, earlier)

    def boost(self, gradients: Singles, hessians: Singles) -> None:
        self._linear.boost(gradients, hessians, self._lane.engine)

    def learned(self) -> Linear:
        return self._linear.learned()

    def margins(self, data: Dataset) -> Singles:
        return self._predict(self.learned(), data)

    @property
    def can_skip(self) -> bool:
        return not self._linear.draws

    def skip(self, *, first: bool) -> None:
        """It can be skipped only if it draws nothing."""


class TreeBooster(Booster):
    """Each round has `num_parallel_tree` trees for each output, all from the same gradients."""

    def __init__(self, task: Task, lane: Lane, starts: Starts, loss: Loss) -> None:
        super().__init__(task, lane, starts)
        self._grower = new_grower(task)
        self._refitting = loss if loss.refits_leaves and tree_method(task) == "hist" else None
        self._n_outputs, self._n_parallel = task.parameters.num_class, task.parameters.n_parallel
        self._earlier = task.earlier.trees if task.earlier else Trees.of()
        self._pairs = np.empty((len(task.train), 2), np.float32)
        self._leaves = np.empty(len(task.train), np.int32)

    @property
    def can_skip(self) -> bool:
        return self._grower.can_skip

    def skip(self, *, first: bool) -> None:
        for tree in range(self._n_outputs * self._n_parallel):
            self._grower.skip(self._lane.engine, first=first and tree == 0)

    def reset(self, parameters: Parameters) -> None:
        """Take the rate and the penalties from other parameters."""
        for name, value in read_penalties(parameters).items():
            setattr(self._grower.growth, name, value)

    def _grow(
        self, gradients: Singles, hessians: Singles, margins: Singles
    ) -> Iterator[tuple[int, Nodes]]:
        """The round's trees with their outputs. `_leaves` belongs to the latest."""
        lane, pairs = self._lane, self._pairs
        self._grower.n_threads = lane.n_threads
        before = margins[:, 0].copy() if self._refitting else margins
        for output in range(self._n_outputs):
            pairs[:, 0], pairs[:, 1] = gradients[:, output], hessians[:, output]
            for _ in range(self._n_parallel):
                if lane.cancelled.is_set():
                    raise KeyboardInterrupt
                nodes = self._grower.grow(pairs, lane.engine, self._leaves)
                if self._refitting and isinstance(self._grower, HistGrower):
                    weighted = np.where(pairs[:, 1] == 0, -1, self._leaves)
                    self._grower.mark_unsampled(weighted)
                    self._refitting.refit_leaves(nodes, weighted, before, self._grower.growth.eta)
                yield output, nodes

    def _as_trees(self, grown: list[Nodes]) -> Trees:
        """Whole rounds, counted from 0."""
        nodes = np.frombuffer(b"".join(tree.tobytes() for tree in grown), NODE)
        groups = np.arange(len(grown)) // self._n_parallel
        return Trees.of(
            sizes=[len(tree) for tree in grown],
            output=groups % self._n_outputs,
            round=groups // self._n_outputs,
            left=nodes["left"],
            right=nodes["left"] + (nodes["left"] >= 0),
            feature=nodes["column"],
            value=nodes["value"],
            missing_left=nodes["default_left"],
            gain=nodes["gain"],
            cover=nodes["cover"],
            base_weight=nodes["weight"],
            pruned=nodes["pruned"],
        )


class Forest(TreeBooster):
    """`gbtree`, which adds each new tree to the margins that it keeps."""

    def __init__(self, task: Task, lane: Lane, starts: Starts, loss: Loss) -> None:
        super().__init__(task, lane, starts, loss)
        self._grown: list[Nodes] = []
        self._margins = {data: self._predict(self._earlier, data) for data in starts}
        # R takes the training rows' leaves from the grower only if a round has one tree an output.
        self._walked = {
            data: (_for_walking(data.matrix), np.empty(len(data), np.int32))
            for data in starts
            if data is not task.train or self._n_parallel > 1
        }

    def boost(self, gradients: Singles, hessians: Singles) -> None:
        sums = self._margins
        if self._sums_apart:
            sums = {data: np.zeros_like(margins) for data, margins in sums.items()}
        for output, nodes in self._grow(gradients, hessians, self.training_margins()):
            self._grown.append(nodes)
            for data, margins in sums.items():
                leaves = self._leaves
                if data in self._walked:
                    matrix, leaves = self._walked[data]
                    find_leaves(nodes, matrix, leaves)
                add_leaves(nodes, leaves, margins[:, output])
        if self._sums_apart:
            for data, margins in self._margins.items():
                margins += sums[data]

    def learned(self) -> Trees:
        return self._earlier.followed_by(self._as_trees(self._grown))

    def margins(self, data: Dataset) -> Singles:
        return self._margins[data]


class Dart(TreeBooster):
    """The weights of old trees change, so every margin is summed afresh."""

    def __init__(self, task: Task, lane: Lane, starts: Starts, loss: Loss) -> None:
        super().__init__(task, lane, starts, loss)
        self._trees = self._earlier
        self._dropout = Dropout(task.parameters, task.r.shuffle, self._earlier.weight)
        self._thinned = np.empty((0, 0), np.float32)

    def training_margins(self) -> Singles:
        self._dropout.drop(self._lane.engine)
        kept = replace(self._trees, weight=self._dropout.weights_of_kept())
        self._thinned = self._predict(kept, self._task.train)
        return self._thinned

    def boost(self, gradients: Singles, hessians: Singles) -> None:
        grown = [nodes for _, nodes in self._grow(gradients, hessians, self._thinned)]
        self._dropout.add(len(grown))
        joined = replace(self._trees, weight=None).followed_by(self._as_trees(grown))
        self._trees = replace(joined, weight=self._dropout.weights)

    def learned(self) -> Trees:
        return self._trees

    def margins(self, data: Dataset) -> Singles:
        return self._predict(self._trees, data)

    def skip(self, *, first: bool) -> None:
        self._dropout.drop(self._lane.engine)
        super().skip(first=first)
        self._dropout.add(self._n_outputs * self._n_parallel)


def _for_walking(matrix: csr_array) -> CoreMatrix:
    """Dense, where that takes at most a few times the memory, since a row is then not searched."""
    n_rows, n_columns = matrix.shape
    if not matrix.nnz < n_rows * n_columns <= 8 * matrix.nnz:
        return CoreMatrix(matrix)
    dense = np.full(matrix.shape, np.nan, np.float32)
    dense[np.repeat(np.arange(n_rows), np.diff(matrix.indptr)), matrix.indices] = matrix.data
    return CoreMatrix(dense)
