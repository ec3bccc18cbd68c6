"""Generated trees against a plain walk, and damaged files against the reader."""

import contextlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from pyport.errors import InputError
from pyport.trees import Ensemble, Trees, ensemble_bytes, leaf_indices, margins, read_ensemble

N_FEATURES = 3
NUMBERS = st.sampled_from([0.0, -0.0, 1.0, 2.0, 2.5, -1.0, np.nan]) | st.floats(width=32)
FILES = [
    written[name].tobytes()
    for path in sorted(Path(__file__).parents[1].glob("unit/trees/releases/*.npz"))
    for written in [np.load(path)]
    for name in written
    if "." in name
]


@st.composite
def one_tree(draw):
    left, right = [-1], [-1]
    for _ in range(draw(st.integers(0, 14))):
        leaves = [node for node, child in enumerate(left) if child < 0]
        node = draw(st.sampled_from(leaves[::-1]))
        left[node], right[node] = draw(st.permutations([len(left), len(left) + 1]))
        left, right = [*left, -1, -1], [*right, -1, -1]
    sets = st.sets(st.integers(0, 4)) if draw(st.booleans()) else st.just(())
    categories = [sorted(draw(sets)) if child > 0 else [] for child in left]
    return Trees.of(
        left=left,
        right=right,
        feature=draw(arrays(int, len(left), elements=st.integers(0, N_FEATURES - 1))),
        value=draw(arrays(np.float32, len(left), elements=NUMBERS)),
        missing_left=draw(arrays(bool, len(left))),
        n_categories=[len(codes) for codes in categories],
        categories=[code for codes in categories for code in codes],
    )


def leaf_of(tree, row):
    node = 0
    while tree.left[node] >= 0:
        value = row[tree.feature[node]]
        codes = tree.categories[slice(*tree.category_starts[node : node + 2])]
        if np.isnan(value):
            left = tree.missing_left[node]
        elif len(codes):
            left = value < 0 or np.floor(value) not in codes
        else:
            left = value < tree.value[node]
        node = (tree.left if left else tree.right)[node]
    return node


@given(
    st.lists(one_tree(), min_size=1, max_size=3),
    arrays(np.float32, st.tuples(st.integers(0, 20), st.just(N_FEATURES)), elements=NUMBERS),
)
def test_written_and_read_trees_lead_rows_where_a_plain_walk_does(each, rows):
    trees = replace(Trees.join(each), round=np.arange(len(each), dtype=np.int32))
    ensemble = Ensemble(trees, "reg:squarederror", np.float32([0]), N_FEATURES)
    read = read_ensemble(ensemble_bytes(ensemble), "model").trees
    expected = [[leaf_of(tree, row) for tree in each] for row in rows]
    present = np.nonzero(~np.isnan(rows))
    assert leaf_indices(read, rows).tolist() == expected
    assert leaf_indices(read, sparse.csr_array((rows[present], present), rows.shape)).tolist() == (
        expected
    )


@given(st.sampled_from(FILES), st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=3))
def test_a_changed_file_is_refused_or_safe_to_use(whole, changes):
    contents = bytearray(whole)
    for place, byte in changes:
        contents[place * 7919 % len(contents)] = byte
    with contextlib.suppress(InputError), np.errstate(all="ignore"):
        read = read_ensemble(contents, "model")
        rows = sparse.csr_array((2, read.n_features))
        assert margins(read.learned, rows, read.start).shape == (2, read.n_outputs)
