# A script in the manner of 1.x, with the calls whose numbers differ between its releases.
library(xgboost)

policies <- read.csv("policies.csv")
x <- data.matrix(policies[1:6])
whole <- data.matrix(policies[c("driver.age", "accidents")])
storage.mode(whole) <- "integer"
band <- match(policies$band, c("low", "Mid", "high")) - 1
sampled <- list(max_depth = 3, subsample = 0.8, colsample_bytree = 0.7, nthread = 1)
set.seed(7)

linear <- c(sampled, objective = "reg:linear")
dcost <- xgb.DMatrix(x, label = policies$cost)
xgb.cv(linear, dcost, nrounds = 5, nfold = 3, prediction = TRUE)
xgb.cv(linear, x, label = policies$cost, nrounds = 40, nfold = 4, early_stopping_rounds = 2)
cost <- xgb.train(c(linear, num_parallel_tree = 2), dcost, 8, list(train = dcost))
predict(cost, dcost)
predict(cost, x)
predict(cost, x, ntreelimit = 6)
predict(cost, x, predleaf = TRUE)
xgb.importance(colnames(x), cost)

classes <- xgboost(x, band, params = sampled, objective = "multi:softprob", num_class = 3,
                   nrounds = 6)
predict(classes, x, reshape = TRUE)

lapsed <- as.numeric(policies$lapsed == "Yes")
gap <- function(scores, rows) list(metric = "gap", value = mean(abs(scores - getinfo(rows, "label"))))
xgboost(x, lapsed, params = sampled, objective = "binary:logistic", feval = gap, nrounds = 4)
ages <- xgboost(whole, lapsed, objective = "binary:logistic", base_score = 0.3, nrounds = 4)
predict(ages, whole)

# Only many columns tell one GCC's shuffle from another's.
xgboost(matrix(c(0, 1), 2, 1000), 0:1, colsample_bytree = 0.001, min_child_weight = 0, nrounds = 10)
