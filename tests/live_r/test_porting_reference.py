"""The R on the porting page against the Python beside it."""

import numpy as np
import pytest

import pyport
from pyport.rsession import RSession
from tests.bits import assert_same_bits
from tests.docs import ROOT, code_blocks

PAGE = ROOT / "docs" / "porting.md"
RESULTS = ["errors", "fitted", "gain", "grid", "curve", "chosen", "held_out"]


@pytest.mark.filterwarnings("ignore:R xgboost 1.7 takes NA in a matrix of integers")
def test_each_script_equals_its_twin(r):
    script = "\n".join(code for _, code in code_blocks(PAGE, "r"))
    with RSession(r.r_xgboost) as fresh:  # the script attaches packages
        in_r = fresh.eval(f"{script}\nmget(results)", path=pyport.AMES, results=RESULTS)
    twin, in_python = "\n".join(code for _, code in code_blocks(PAGE, "python")), {}
    exec(twin.replace('RSetup("3.2")', f'RSetup("{r.r_xgboost}")'), in_python)
    for name in RESULTS:
        assert_same_bits(np.asarray(in_python[name]), in_r[name])
