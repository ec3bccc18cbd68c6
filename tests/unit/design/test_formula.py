import re

import pandas as pd
import pytest

from pyport.design import formula_for_r, formula_response, model_matrix
from pyport.errors import AssumptionWarning, InputError
from pyport.reading import read_table


@pytest.mark.parametrize(
    ("formula", "response"),
    [("y ~ .", "y"), ("~.-1", None), ("`Sale Price`~a", "Sale Price"), ("...1 ~ .", "...1")],
)
def test_response(formula, response):
    assert formula_response(formula) == response


@pytest.mark.parametrize(
    ("formula", "named"),
    [
        ("y ~ log (x)", "misplaced '('"),
        ("log(y) ~ x", "'log(y)'"),
        ("y ~ __import__('os').getcwd()", "__import__"),
        ("y ~ a^1", "a power"),
        ("y ~ log(d$x)", "'log(d$x)'"),
        ("y ~ {x}", "'{x}'"),
        ("y ~ a %*% b", "'%*%'"),
        ("y ~ a | b", "'|'"),
        ("y ~ d$x", "'$'"),
        ("y ~ 2 * a", "'2'"),
        ("y ~ 'a'", "\"'a'\""),
        ("y ~ a ** b", "misplaced '*'"),
        ("y ~ a b", "misplaced 'b'"),
        ("y ~ a)", "misplaced ')'"),
        ("y ~ (a", "ends too soon"),
        ("y ~", "ends too soon"),
        ("y ~ `a", "unclosed"),
        ("a + b", "exactly one ~"),
        ("", "exactly one ~"),
        ("y ~ a ~ b", "exactly one ~"),
        ("y + z ~ a", "left side"),
        (". ~ a", "left side"),
        pytest.param("y ~ " + "(" * 5000 + "a", "nests more than 40", id="deep"),
    ],
)
def test_unsupported_syntax_is_refused_by_name(formula, named):
    with pytest.raises(InputError, match=re.escape(named)):
        formula_response(formula)


def test_names_are_respelt_for_r():
    table = read_table(pd.DataFrame({"Price": [1], "1st": [2], "a b": [3]}))
    with pytest.warns(AssumptionWarning):
        respelt = formula_for_r("price~(1st\n+`a b`):.-1", table)
    assert respelt == "Price ~ (X1st + a.b):. - 1"


def test_a_long_formula_works_and_an_explosive_one_is_refused():
    table = pd.DataFrame([range(1200)]).add_prefix("x")
    names = model_matrix(table, "~ 0 + " + " + ".join(table.columns)).encoding.feature_names
    assert names == tuple(table.columns)
    with pytest.raises(InputError, match="more than 100,000 interactions"):
        model_matrix(table, "~ . * .")
