"""A small table of houses, cut from the bundled one, with a target of each kind."""

import numpy as np
import pandas as pd

import pyport

_COLUMNS = {
    "Overall Qual": "quality",
    "Gr Liv Area": "area",
    "Lot Frontage": "frontage",  # has NA
    "Total Bsmt SF": "basement",  # has zeros
    "Fireplaces": "fireplaces",
    "Neighborhood": "district",  # R's order of its levels is not byte order
    "Bsmt Qual": "cellar",  # has NA
    "Central Air": "air",
    "Garage Finish": "garage",
    "SalePrice": "price",
}


def houses(n_rows=400):
    table = pd.read_csv(pyport.AMES, usecols=list(_COLUMNS)).rename(columns=_COLUMNS)
    rows = np.linspace(0, len(table) - 1, n_rows).astype(int)
    return table.iloc[rows].fillna({"garage": "None"}).reset_index(drop=True)


def write_houses(path, n_rows=400):
    houses(n_rows).to_csv(path, index=False, na_rep="NA")
    return path
