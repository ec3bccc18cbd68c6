"""Values houses from their sales in Ames: the port of model.R, with the same numbers."""

import numpy as np
import pandas as pd

import pyport
from pyport import rbase
from pyport.packages import dplyr

sales = pyport.read_csv("../../pyport/data/ames.csv")

# Ordinary homes, in the order of their sale. R's filter also drops a row where its test is NA.
sales = sales[sales["Gr.Liv.Area"] < 4000]
sales = sales[sales["Electrical"].notna() & (sales["Electrical"] != "Mix")]
sales = sales[sales["Overall.Cond"] >= 3]
sales = sales.sort_values(["Yr.Sold", "Mo.Sold"], kind="stable", ignore_index=True)

# What the assessor left blank
sales["Garage.Cars"] = sales["Garage.Cars"].fillna(0)
usual_frontage = sales.groupby("Lot.Config")["Lot.Frontage"].transform("median")
sales["frontage"] = sales["Lot.Frontage"].fillna(usual_frontage)

lot_cap = rbase.quantile(sales["Lot.Area"], [0.99])[0]
grades = ["Po", "Fa", "TA", "Gd", "Ex"]
eras = ["prewar", "postwar", "late", "new"]

houses = sales.copy()
houses["age"] = (houses["Yr.Sold"] - houses["Year.Built"]).clip(lower=0)
houses["decades"] = houses["age"] // 10
houses["era"] = rbase.cut(houses["Year.Built"], [1800, 1945, 1970, 2000, 2020], labels=eras)
houses["baths"] = houses["Full.Bath"] + houses["Bsmt.Full.Bath"].fillna(0) + houses["Half.Bath"] / 2
houses["lot"] = houses["Lot.Area"].clip(upper=lot_cap)
deviation = houses["lot"] - rbase.mean(houses["lot"])
houses["lot_score"] = rbase.round(deviation / rbase.sd(houses["lot"]), 4)
houses["size_decile"] = dplyr.ntile(houses["Gr.Liv.Area"], 10)
houses["kitchen"] = rbase.as_integer(rbase.factor(houses["Kitchen.Qual"], grades))
houses["district"] = rbase.as_integer(rbase.factor(houses["Neighborhood"]))
# In these nullable types a comparison with NA is NA, as in R.
masonry = houses["Mas.Vnr.Type"].astype("string")
garage_year = houses["Garage.Yr.Blt"].astype("Float64")
houses["veneer"] = rbase.ifelse(masonry == "None", 0, 1)
houses["new_garage"] = rbase.ifelse(garage_year > houses["Year.Built"], 1, 0)
spaces = [
    (houses["Pool.Area"] > 0, 3),
    (houses["Wood.Deck.SF"] > 0, 2),
    (houses["Open.Porch.SF"] > 0, 1),
]
houses["outdoors"] = dplyr.case_when(*spaces, default=0)

# Each house against its neighbours
neighbours = houses.groupby("Neighborhood")
houses["last_price"] = neighbours["SalePrice"].shift()
houses["size_rank"] = neighbours["Gr.Liv.Area"].rank(method="min", ascending=False)
styles = houses.groupby("House.Style", as_index=False).agg(
    style_sales=("PID", "size"), style_basement=("Total.Bsmt.SF", "median")
)
houses = dplyr.left_join(houses, styles, by="House.Style")

features = [
    *("Overall.Qual", "Gr.Liv.Area", "Garage.Cars", "frontage", "decades", "era", "baths"),
    *("lot_score", "size_decile", "kitchen", "district", "veneer", "new_garage", "outdoors"),
    *("last_price", "size_rank", "style_sales", "style_basement"),
]
x = pyport.data_matrix(houses[features])
log_price = rbase.log(houses["SalePrice"])  # NumPy's log can differ from R's in the last bit
trust = np.where(houses["Sale.Condition"] == "Normal", 1, 0.5)

rng = pyport.RSetup("3.2").set_seed(2024)
in_train = rng.sample(len(houses), 0.8 * len(houses)) - 1  # R counts from 1
in_test = np.delete(np.arange(len(houses)), in_train)
dtrain = pyport.xgb_dmatrix(x, log_price, weight=trust).take(in_train)
dtest = pyport.xgb_dmatrix(x, log_price).take(in_test)

params = {
    "objective": "reg:squarederror",
    "eta": 0.3,
    "max_depth": 4,
    "subsample": 0.8,
    "colsample_bytree": 0.8,
}
cv = pyport.xgb_cv(params, dtrain, 20, nfold=3, rng=rng)
rounds = cv.best_iteration
model = pyport.xgb_train(params, dtrain, rounds, rng=rng)

valuations = pd.DataFrame(
    {
        "PID": houses["PID"].to_numpy()[in_test],
        "value": rbase.round(rbase.exp(model.predict(dtest))),
    }
)
valuations.to_csv("valuations.csv", index=False)
print(pyport.xgb_importance(model).head())
