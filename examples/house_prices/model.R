# Values houses from their sales in Ames. model.py is the port of this script:
#
#     pyport verify --script model.R --port model.py --strict --vary 3

library(readr)
library(dplyr)
library(xgboost)

sales <- data.frame(read_csv("../../pyport/data/ames.csv", show_col_types = FALSE))

# Ordinary homes, in the order of their sale
sales <- sales %>%
  filter(Gr.Liv.Area < 4000) %>%
  filter(Electrical != "Mix") %>%
  filter(Overall.Cond >= 3) %>%
  arrange(Yr.Sold, Mo.Sold)

# What the assessor left blank
sales$Garage.Cars[is.na(sales$Garage.Cars)] <- 0
sales <- sales %>%
  group_by(Lot.Config) %>%
  mutate(frontage = coalesce(Lot.Frontage, median(Lot.Frontage, na.rm = TRUE))) %>%
  ungroup()

lot_cap <- quantile(sales$Lot.Area, 0.99, names = FALSE)
grades <- c("Po", "Fa", "TA", "Gd", "Ex")
eras <- c("prewar", "postwar", "late", "new")

houses <- sales %>%
  mutate(
    age = pmax(Yr.Sold - Year.Built, 0),
    decades = age %/% 10,
    era = cut(Year.Built, c(1800, 1945, 1970, 2000, 2020), labels = eras),
    baths = rowSums(cbind(Full.Bath, Bsmt.Full.Bath, Half.Bath / 2), na.rm = TRUE),
    lot = pmin(Lot.Area, lot_cap),
    lot_score = round((lot - mean(lot)) / sd(lot), 4),
    size_decile = ntile(Gr.Liv.Area, 10),
    kitchen = as.integer(factor(Kitchen.Qual, levels = grades)),
    district = as.integer(factor(Neighborhood)),
    veneer = ifelse(Mas.Vnr.Type == "None", 0, 1),
    new_garage = ifelse(Garage.Yr.Blt > Year.Built, 1, 0),
    outdoors = case_when(
      Pool.Area > 0 ~ 3,
      Wood.Deck.SF > 0 ~ 2,
      Open.Porch.SF > 0 ~ 1,
      TRUE ~ 0
    )
  )

# Each house against its neighbours
houses <- houses %>%
  group_by(Neighborhood) %>%
  mutate(
    last_price = lag(SalePrice),
    size_rank = min_rank(desc(Gr.Liv.Area))
  ) %>%
  ungroup()
styles <- houses %>%
  group_by(House.Style) %>%
  summarise(style_sales = n(), style_basement = median(Total.Bsmt.SF, na.rm = TRUE))
houses <- left_join(houses, styles, by = "House.Style")

features <- c(
  "Overall.Qual", "Gr.Liv.Area", "Garage.Cars", "frontage", "decades", "era", "baths", "lot_score",
  "size_decile", "kitchen", "district", "veneer", "new_garage", "outdoors", "last_price",
  "size_rank", "style_sales", "style_basement"
)
x <- data.matrix(houses[features])
log.price <- log(houses$SalePrice)
trust <- ifelse(houses$Sale.Condition == "Normal", 1, 0.5)

set.seed(2024)
in.train <- sample(nrow(houses), 0.8 * nrow(houses))
dtrain <- xgb.DMatrix(x[in.train, ], label = log.price[in.train], weight = trust[in.train])
dtest <- xgb.DMatrix(x[-in.train, ], label = log.price[-in.train])

params <- list(
  objective = "reg:squarederror",
  eta = 0.3,
  max_depth = 4,
  subsample = 0.8,
  colsample_bytree = 0.8
)
cv <- xgb.cv(params, dtrain, nrounds = 20, nfold = 3, verbose = FALSE)
rounds <- which.min(cv$evaluation_log$test_rmse_mean)
model <- xgb.train(params, dtrain, nrounds = rounds)

valuations <- data.frame(
  PID = houses$PID[-in.train],
  value = round(exp(predict(model, dtest)))
)
write_csv(valuations, "valuations.csv")
print(head(xgb.importance(model = model)))
