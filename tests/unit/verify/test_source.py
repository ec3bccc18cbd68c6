"""Finding the line that sets a name, and the traps that the porting reference lists."""

import pytest

from pyport.verify import Recording
from pyport.verify.port import traps
from pyport.verify.source import Script, name_key
from tests.docs import ROOT


def statement(code):
    known = {"first": 1, "last": code.count("\n") + 1, "reads": [], "sets": [], "seed": None}
    about, files = {"script": {"sha256": ""}}, {"": code.encode()}
    return Script(Recording(about, [], files=files, statements=[known])).statements[0]


@pytest.mark.parametrize(
    ("code", "line", "word"),
    [
        ("d <- d %>%\n  mutate(a = 1, # b = 2\n    b =\n   f(u, v), c = w)", 3, "v"),
        ('d <- mutate(d, a = "b = (",\n `b` = v)', 2, "v"),
        ("d$b[d$v > 1] <- 0", 1, "v"),
        ('d[d$v > 1, "b"] = 0', 1, "v"),
        ("levels(d$b) <- v", 1, "v"),
        ('if (a) {\n  d$c <- w\n  d[["b"]] <- u +\n  v\n  d$e <- w\n}', 3, "v"),
        ("d[, b := v * 2, by = w]", 1, "v"),
        ("b[v] <- 1", 1, "v"),
    ],
)
def test_the_line_that_sets_a_column(code, line, word):
    (step,) = statement(code).assignments_to("b")
    assert step.line == line
    assert word in step.words
    assert "w" not in step.words


def test_each_condition_on_rows_has_its_line():
    steps = statement(
        "d[d$a > 1, ] %>%\n filter(b > 1,\n c > 1) %>%\n na.omit() %>% .[, 1]"
    ).row_steps
    assert [(step.line, step.words[-1:]) for step in steps] == [
        (1, ("a",)),
        (2, ("b",)),
        (3, ("c",)),
        (4, ()),
    ]


def test_spellings_of_one_name():
    assert name_key("in.train") == name_key("inTrain") == name_key("in_train")
    assert name_key("X1st.Flr") == name_key("1st Flr") != name_key("2nd Flr")


def test_each_trap_is_in_the_porting_reference():
    lines = (ROOT / "docs" / "porting.md").read_text().replace("`", "").splitlines()
    topics = {line.removeprefix("### ") for line in lines if line.startswith("### ")}
    topics |= {line.split("|")[1].strip() for line in lines if line.startswith("| ")}
    named = [each for each in vars(traps).values() if isinstance(each, traps.Trap)]
    assert {each.topic for each in (*named, *traps.VALUES, *traps.ROWS)} <= topics
