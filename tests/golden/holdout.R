# A script in the commonest style: read.csv, a sample split, data.matrix and early stopping.
library(xgboost)

policies <- read.csv("policies.csv")
x <- data.matrix(policies[1:6])
y <- as.numeric(policies$lapsed == "Yes")

set.seed(2024)
train <- sample(nrow(x), 0.7 * nrow(x))
dtrain <- xgb.DMatrix(x[train, ], label = y[train])
dtest <- xgboost::xgb.DMatrix(x[-train, ], label = y[-train])

params <- list(objective = "binary:logistic", max.depth = 3, subsample = 0.8,
               colsample_bytree = 0.7, eval_metric = "auc", eval_metric = "logloss", nthread = 4)
cv <- xgb.cv(params, dtrain, nrounds = 8, nfold = 4, prediction = TRUE)
model <- xgb.train(params, dtrain, 60, list(train = dtrain, test = dtest),
                   early_stopping_rounds = 4)
predictions <- predict(model, x[-train, ])
contributions <- predict(model, dtest, predcontrib = TRUE)
xgb.importance(model = model)
