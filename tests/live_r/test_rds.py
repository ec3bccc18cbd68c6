"""Objects that R serializes, read in Python."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyport import InputError
from pyport.rds import read_rds, to_numpy, to_pandas, unserialize
from tests.strategies.r_objects import plain, r_objects

# Decimal ASCII keeps only 16 digits, so the exact one stands for both.
FORMATS = ["xdr = TRUE", "xdr = FALSE", "ascii = NA"]


def through(r, code, how="version = 3"):
    return unserialize(r.eval(f"serialize({code}, NULL, {how})"))


@pytest.mark.parametrize("form", FORMATS)
@given(made=r_objects, version=st.sampled_from([3, 2]))
def test_any_object(r, form, made, version):
    assert plain(through(r, made.code, f"{form}, version = {version}")) == made.plain


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("ascii_", ["FALSE", "TRUE"])
@pytest.mark.parametrize("connection", ["file", "gzfile", "bzfile", "xzfile", "zstdfile"])
def test_every_kind_of_file(r32, tmp_path, connection, ascii_, version):
    r32.eval(
        f"""x <- list(a = c(0.1, NA, -Inf), b = "é ?\\n"); y <- NULL
        write <- function(name, save) {{
          file <- {connection}(file.path(folder, name), "wb"); on.exit(close(file))
          save(file = file, ascii = {ascii_}, version = {version})
        }}
        write("x.rds", function(...) saveRDS(x, ...))
        write("x.RData", function(...) save(x, y, ...))""",
        folder=tmp_path,
    )
    workspace = read_rds(tmp_path / "x.RData")
    assert (workspace.name, workspace.names) == ("workspace", ["x", "y"])
    for found in (read_rds(tmp_path / "x.rds"), workspace["x"]):
        assert (found["a"].tolist(), found["b"].item()) == ([0.1, None, -np.inf], "é ?\n")


def test_an_environment_is_shared_and_may_hold_itself(r):
    code = """local({
        e <- new.env(); e$self <- e; delayedAssign("later", stop("run"), e, e)
        list(e, e, globalenv(), asNamespace("stats"), (function(a) {a; environment()})(1 + 1))
    })"""
    found = through(r, code)
    assert found[0] is found[1] is found[0]["self"]
    assert (found[0]["later"].type, found[0]["later"].state.name) == ("promise", "stop")
    assert [found[2].name, found[3].name] == ["R_GlobalEnv", "namespace:stats"]
    assert found[4]["a"].item() == 2


def test_every_compiled_function_of_a_package_has_its_source(r):
    functions = (
        "Filter(is.function, mget(sort(ls(asNamespace('splines'))), asNamespace('splines')))"
    )
    compiled, bodies = through(r, functions), through(r, f"lapply({functions}, body)")
    assert len(bodies.values) > 20
    assert [plain(f.body) for f in compiled.values] == [plain(body) for body in bodies.values]


def test_s4_pointers_primitives_and_complex_numbers(r):
    found = through(r, "list(Matrix::sparseMatrix(1, 2, x = 3), new('externalptr'), sum, 1 + 2i)")
    assert (found[0].kind, found[0].attr("Dim").tolist()) == ("dgCMatrix", [1, 2])
    assert (found[1].type, found[2].name, found[3].item()) == ("externalptr", "sum", 1 + 2j)


def test_a_long_formula_passes_pythons_limit_on_recursion(r32):
    term, depth = through(r32, "reformulate(paste0('x', 1:4000))")[0], 1
    while term.type == "language":
        term, depth = term[0], depth + 1
    assert (term.name, depth) == ("x1", 4000)


def test_deferred_text_is_spelt_as_r_spells_it(r32):
    numbers = "c(1e5, 100001, 0.1 + 0.2, 1/3, -1e-20, 1e15, NA, NaN, Inf)"
    assert through(r32, f"as.character({numbers})").tolist() == r32.eval(f"as.character({numbers})")


def test_text_that_is_not_marked(r32):
    contents = r32.eval("serialize(rawToChar(as.raw(c(0x5a, 0xfc))), NULL, version = 2)")
    assert unserialize(contents).item() == "Z\\xfc"
    assert unserialize(contents, encoding="cp1252").item() == "Zü"
    stated = r32.eval("serialize(rawToChar(as.raw(c(0x5a, 0xfc))), NULL)")
    assert unserialize(stated.replace(b"\5UTF-8", b"\6CP1252")).item() == "Zü"


def test_a_data_frame(r):
    code = """data.frame(
        n = c(1.5, NA), i = c(NA, 2L), l = c(TRUE, NA), s = c("a", NA),
        f = factor(c(NA, "x"), c("y", "x"), ordered = TRUE), d = as.Date(c("1969-12-31", NA)),
        t = as.POSIXct(c("2020-06-01 10:00:00.25", NA), "Europe/Paris"),
        w = as.difftime(c(1.5, NA), units = "hours"), row.names = c("p", "q"))"""
    expected = {
        "n": [1.5, np.nan],
        "i": pd.array([None, 2], "Int32"),
        "l": pd.array([True, None], "boolean"),
        "s": pd.array(["a", None], "str"),
        "f": pd.Categorical([None, "x"], ["y", "x"], ordered=True),
        "d": np.array(["1969-12-31", "NaT"], "datetime64[s]"),
        "t": pd.array(["2020-06-01 10:00:00.25", None], "datetime64[us, Europe/Paris]"),
        "w": np.array([5_400_000_000, "NaT"], "timedelta64[us]"),
    }
    pd.testing.assert_frame_equal(to_pandas(through(r, code)), pd.DataFrame(expected, ["p", "q"]))


def test_vectors_and_matrices(r32):
    found = through(r32, "list(matrix(c(1:5, NA), 2), c(a = 1, b = 2), addNA(c('u', NA)), iris[0])")
    np.testing.assert_array_equal(to_numpy(found[0]), [[1, 3, 5], [2, 4, np.nan]])
    assert to_pandas(found[1]).to_dict() == {"a": 1, "b": 2}
    assert to_numpy(found[2]).tolist() == ["u", None]
    assert to_pandas(found[2]).cat.codes.tolist() == [0, -1]
    assert to_pandas(found[3]).shape == (150, 0)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("data.frame(a = I(list(1, 2)))", "column 'a': .* where values are needed"),
        ("data.frame(a = I(diag(2)))", "column 'a' has 4 values for 2 rows"),
        ("structure(3L, levels = 'a', class = 'factor')", "malformed factor"),
        ("as.Date(Inf)", "infinite"),
    ],
)
def test_what_pandas_cannot_hold_is_refused(r32, code, message):
    with pytest.raises(InputError, match=message):
        to_pandas(through(r32, code))


@pytest.mark.parametrize("compress", ["FALSE", "'gzip'", "'bzip2'", "'xz'", "'zstd'"])
def test_a_file_that_is_cut_anywhere_is_refused(r32, tmp_path, compress):
    r32.eval(f"saveRDS(list(a = 1:3, f = y ~ x), path, compress = {compress})", path=tmp_path / "x")
    contents = (tmp_path / "x").read_bytes()
    assert unserialize(contents + b"\n").names == ["a", "f"]
    for size in range(len(contents)):
        with pytest.raises(InputError, match=r"x\.rds( is damaged|: it is not RDS)"):
            unserialize(contents[:size], "x.rds")


def test_a_small_file_of_a_huge_sequence_is_refused(r32):
    with pytest.raises(InputError, match="limit of 2,048 MiB"):
        through(r32, "1:1e9")
