import pyport
from pyport.quantile import QuantileRegressor
from pyport.verify import Recording
from tests.bits import assert_same_bits
from tests.golden.cases import FIXTURES, write_policies


def test_the_raw_xgboost_engine_reproduces_what_r_wrote(tmp_path):
    golden = Recording.load(FIXTURES / "quantiles-3.2")
    settings = golden.about["settings"]
    table = pyport.read_csv(write_policies(tmp_path)).drop(columns=settings["drop"])
    target = table.pop(settings["target"])

    params = {name: value for name, value in settings["params"].items() if name != "objective"}
    quantiles = params.pop("quantile_alpha")
    # R cross-validated first, so its training drew a later seed from the stream than ours would.
    params |= {"nrounds": settings["nrounds"], "seed": golden.about["training_seed"]}
    params |= {"min_child_weight": None}  # xgboost's own default, as in the golden
    model = QuantileRegressor(quantiles, engine="xgboost", calibration="none", params=params)
    predictions = model.fit(table, target).predict(table)
    assert_same_bits(predictions, golden["predictions"].parts["predictions"].to_numpy())
