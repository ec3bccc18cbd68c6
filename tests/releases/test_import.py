"""Each release's own files, imported and scored beside the R that wrote them."""

import pytest

from tests.bits import assert_same_bits
from tests.live_r.importing import CODES, CONTRASTS, ONE_HOT, imported_scores, save, train
from tests.tables import write_houses


@pytest.mark.parametrize("name", ["model.rds", "xgboost.model"])
@pytest.mark.parametrize("matrix", [CODES, CONTRASTS, ONE_HOT])
def test_a_bare_booster(r, tmp_path, matrix, name):
    houses = write_houses(tmp_path / "houses.csv")
    expected = train(r, houses, matrix, "air", objective="binary:logistic")
    scores = imported_scores(save(r, tmp_path, name), houses, "--data", houses, "--target", "air")
    assert_same_bits(scores["prediction"], expected)
