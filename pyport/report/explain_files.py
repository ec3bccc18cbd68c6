"""The files that `pyport explain` leaves in its folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyport.boosting import Model
from pyport.explain import Explainer
from pyport.explain.predictors import scale_name
from pyport.files import StrPath, csv_bytes
from pyport.provenance import versions
from pyport.report.curves import MAX_INDIVIDUAL, curve_panels, legend, pair_panels
from pyport.report.page import render_page
from pyport.results import write_results

FORMAT_VERSION = 1

_SHAP_BARS = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Explanation:
    """What was asked of a model, and the answers."""

    model: Model
    explainer: Explainer
    curves: pd.DataFrame
    pairs: Sequence[pd.DataFrame]
    individual: dict[str, pd.DataFrame]
    shap: pd.DataFrame | None
    shap_by_column: pd.DataFrame | None
    source: Mapping[str, Any]
    """The table's `name`, `sha256` and `rows`."""
    settings: Mapping[str, Any]
    warnings: Sequence[str]


def write_explanation(found: Explanation, folder: StrPath) -> list[str]:
    """Write the tables, the record and the page, all or none. Return their names."""
    tables = {"partial_dependence.csv": found.curves}
    if found.pairs:
        tables["pairs.csv"] = pd.concat(found.pairs)
    if found.individual:
        tables["individual.csv"] = _from_one(pd.concat(found.individual.values()), 0)
    for name, shap in (("shap.csv", found.shap), ("shap_by_column.csv", found.shap_by_column)):
        if shap is not None:
            tables[name] = _from_one(
                shap.reset_index(allow_duplicates=True), shap.index.nlevels - 1
            )
    record = {
        "format_version": FORMAT_VERSION,
        "input": found.source,
        "settings": found.settings,
        "scale": found.explainer.scale,
        "tables": list(tables),
        "versions": versions(),
        "warnings": found.warnings,
    }
    files = {name: csv_bytes(table) for name, table in tables.items()}
    files["explain.json"] = json.dumps(record, indent=2, ensure_ascii=False).encode() + b"\n"
    files["report.html"] = _page(found, list(tables))
    write_results(folder, "explain", files)
    return list(files)


def _from_one(table: pd.DataFrame, row_column: int) -> pd.DataFrame:
    """Files count rows from 1, as R and pyport's messages do."""
    table.isetitem(row_column, table.iloc[:, row_column] + 1)
    return table


def _page(found: Explanation, tables: list[str]) -> bytes:
    explainer, shap = found.explainer, found.shap_by_column
    panels = curve_panels(
        explainer, found.curves, found.individual, centred=found.settings["centred"]
    )
    sizes = None if shap is None else shap.iloc[:, :-1].abs().mean().nlargest(_SHAP_BARS)
    return render_page(
        "explain.html",
        found=found,
        explainer=explainer,
        legend=legend(explainer),
        panels=panels,
        pairs=[panel for pair in found.pairs for panel in pair_panels(explainer, pair)],
        shap=[] if sizes is None else list(sizes.items()),
        margin=scale_name(found.model, margin=True),
        max_individual=MAX_INDIVIDUAL,
        tables=tables,
        versions=versions(),
    )
