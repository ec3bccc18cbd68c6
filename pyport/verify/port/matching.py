"""One call of R's against the port's: its inputs first, so that no seed is blamed for them."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyport.rbase.random import INTEGER_MAX, RandomStream
from pyport.stages.comparison import compare
from pyport.stages.differences import Difference
from pyport.stages.recording import Recording
from pyport.stages.stage import Parts, Stage
from pyport.verify.parts import names_part
from pyport.verify.port.calls import NOUNS, Call
from pyport.verify.port.causes import Cause
from pyport.verify.port.datasets import Mismatch, other_data
from pyport.verify.port.findings import Finding
from pyport.verify.port.parameters import Setting, other_settings, samples
from pyport.verify.port.traps import EARLY_STOPPING, PLAIN_CV, TRAINING_SEED

_RESULTS = {"train": ("nodes", "weights"), "cv": ("log",), "predict": ("predictions",)}
_DATA = {"train": "the training data", "cv": "the folds' data", "predict": "the data to be scored"}


def compare_call(r: Call, python: Call, recording: Recording) -> Finding:
    """Whether the port's call had R's inputs and gave R's result."""
    facts, kind = r.facts, str(r.kind)
    finding = Finding(facts["key"], "equal", facts["statement"], facts["line"])
    mismatch = _other_inputs(r, python, finding) or _other_result(r, python, recording, finding)
    if mismatch:
        cause = dataclasses.replace(mismatch.cause, python=python.facts["place"])
        return finding.differs(mismatch.difference, cause, mismatch.suspects)
    if kind != "predict" and _other_state(r, python):
        finding.status = "harmless"
        finding.add_note("the random state differs, which changes nothing here")
    return finding


def _other_inputs(r: Call, python: Call, finding: Finding) -> Mismatch | None:
    finding.values = r.shape[0] * r.shape[1]
    if r.inputs != python.inputs:
        finding.rows_agree = r.seen().has_rows_of(python.seen())
        return other_data(r.seen(), python.seen(), r.vectors, _DATA[str(r.kind)])
    if r.kind == "predict":
        return None
    for setting in other_settings(r.facts, python.facts):
        if setting.certain:
            return _setting_mismatch(setting)
    ours, theirs = (dict(call.facts.get("evals") or {}) for call in (r, python))
    if len(ours) == len(theirs) and ours.keys() != theirs.keys():
        theirs = dict(zip(ours, theirs.values(), strict=True))
    for name in [name for name in ours if name in theirs]:
        seen = r.seen(ours[name]), python.seen(theirs[name])
        if mismatch := other_data(*seen, r.vectors, f"the evaluation set `{name}`"):
            return mismatch
    return None


def _setting_mismatch(setting: Setting) -> Mismatch:
    name, r, python, _ = setting
    cause = Cause(f"`{name}` is {r} in R and {python} in Python", name)
    return Mismatch(Difference("parameters", name, r, python, 1, 1), cause, [name])


def _other_state(r: Call, python: Call) -> bool:
    states = r.random_state, python.random_state
    return all(state is not None for state in states) and not np.array_equal(*states)


def _other_result(r: Call, python: Call, recording: Recording, finding: Finding) -> Mismatch | None:
    ours, theirs = _shared_parts(r, python, finding)
    (outcome,) = compare(
        [Stage(finding.stage, ours)],
        [Stage(finding.stage, theirs)],
        about_r=_about_r(r, python, recording.about),
        about_python=python.facts.get("about", {}),
    ).outcomes
    finding.values += outcome.values
    if (found := outcome.difference) is None:
        return None
    seen = f"{found.place} of its {found.part} (R {found.r}, Python {found.python})"
    if r.kind == "predict":
        summary = f"the rows are R's, but the prediction differs, first at {seen}"
        stopped = r.model is not None and "best round" in r.model.stage.parts
        trap = outcome.cause or (str(EARLY_STOPPING) if stopped else None)
        return Mismatch(found, Cause(summary, trap=trap), ())
    if samples(r.facts) and _other_state(r, python):
        return Mismatch(found, _seed_cause(r, python, recording), ())
    summary = f"the data is equal, but the {NOUNS[str(r.kind)]} differs, first at {seen}"
    if setting := next(other_settings(r.facts, python.facts), None):
        summary += f"; `{setting.name}` is {setting.r} in R and {setting.python} in Python"
    plain_cv = r.kind == "cv" and python.random_state is None
    return Mismatch(found, Cause(summary, trap=str(PLAIN_CV) if plain_cv else outcome.cause), ())


def _shared_parts(r: Call, python: Call, finding: Finding) -> tuple[Parts, Parts]:
    """What both calls gave. Neither may lack the result itself."""
    ours, theirs = dict(r.stage.parts), dict(python.stage.parts)
    if "nodes" in theirs:
        renamed = dict(zip(python.seen().names, r.seen().names, strict=True))
        features = theirs["nodes"]["Feature"].astype(object).map(lambda n: renamed.get(n, n))
        theirs["nodes"] = theirs["nodes"].assign(Feature=names_part(features)["name"])
    if "log" in ours and "log" in theirs:
        logs = _shared_log(ours["log"], theirs["log"])
        if logs[0].shape[1] > 1:
            ours["log"], theirs["log"] = logs
        elif r.kind == "train":
            del theirs["log"]
    if "log" in ours and "log" not in theirs:
        finding.add_note("the port keeps no log of R's metrics")
    if _other_state(r, python):
        theirs.pop("random state", None)
    needed = _RESULTS[str(r.kind)]
    kept = [part for part in ours | theirs if part in needed or (part in ours and part in theirs)]
    return {p: ours[p] for p in kept if p in ours}, {p: theirs[p] for p in kept if p in theirs}


def _shared_log(r: pd.DataFrame, python: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns of both logs. scikit-learn's classes name the evaluation sets themselves."""
    metrics = [[name.rpartition("_")[2] for name in log] for log in (r, python)]
    if set(r) & set(python) == {"iter"} and metrics[0] == metrics[1] and "mean" not in metrics[0]:
        python = python.set_axis(r.columns, axis="columns")
    shared = [name for name in r if name in python]
    return r[shared], python[shared]


def _about_r(r: Call, python: Call, about: Mapping[str, Any]) -> dict[str, Any]:
    """The evidence for a diagnosis, with the seed that plain xgboost would have to be given."""
    settings = {"params": r.facts.get("params"), "r_platform": about["settings"].get("r_platform")}
    evidence = {"r": about["r"], "settings": settings}
    if r.kind == "train" and python.random_state is None and samples(r.facts):
        stream = RandomStream.from_random_seed(r.random_state)
        drawn = r.facts["params"].get("seed", stream.sample(INTEGER_MAX, 1)[0])
        evidence["training_seed"] = int(drawn)
    return evidence


def _seed_cause(r: Call, python: Call, recording: Recording) -> Cause:
    """Blame the first of R's draws that the port's stream has not been through, if that shows."""
    summary = "the data and the parameters are equal, but the random state is not"
    draws = [n for n in range(r.facts["statement"]) if recording.statements[n]["seed"] is not None]
    for earlier, later in reversed(list(itertools.pairwise(draws))):
        if np.array_equal(recording.random_seed(earlier), python.random_state):
            line = recording.statements[later]["first"]
            summary += f": the port's stream is where R's was before line {line}"
            return Cause(summary, "seed", line, trap=str(TRAINING_SEED), statement=later)
    if not draws:
        summary += (
            f": R sets no seed before it, so it ran with {recording.about['settings']['seed']}"
        )
        return Cause(summary, "seed", r.facts["line"], trap=str(TRAINING_SEED))
    line = recording.statements[draws[-1]]["first"]
    summary += f"; R last changed it at line {line}"
    return Cause(summary, "seed", line, trap=str(TRAINING_SEED), statement=draws[-1])
