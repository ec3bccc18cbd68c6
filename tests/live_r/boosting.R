# xgb.cv and xgb.train under one interface for both versions, returning plain values.

suppressMessages(library(xgboost))
is_old <- packageVersion("xgboost") < "2"

as_dmatrix <- function(data) {
  x <- Matrix::sparseMatrix(i = data$row, j = data$column, x = data$value, dims = data$shape,
                            dimnames = list(NULL, data$names))
  if (data$dense) x <- as.matrix(x)
  dmatrix <- xgb.DMatrix(x, label = data$label, nthread = 1)
  if (!is.null(data$weight)) setinfo(dmatrix, "weight", data$weight)
  if (!is.null(data$base_margin)) setinfo(dmatrix, "base_margin", data$base_margin)
  dmatrix
}

# `objective` and `custom_metric` arrive as the text of R functions.
call_xgboost <- function(f, params, arguments) {
  for (name in intersect(names(arguments), c("objective", "custom_metric"))) {
    arguments[[name]] <- eval(str2lang(arguments[[name]]))
  }
  if (is_old) {
    old_names <- c(objective = "obj", custom_metric = "feval", evals = "watchlist")
    renamed <- names(arguments) %in% names(old_names)
    names(arguments)[renamed] <- old_names[names(arguments)[renamed]]
    metrics <- as.list(params$eval_metric)
    names(metrics) <- rep("eval_metric", length(metrics))
    params <- c(params[names(params) != "eval_metric"], metrics)
  }
  suppressWarnings(do.call(f, c(list(params = c(params, nthread = 1), verbose = 0), arguments)))
}

cv_in_r <- function(params, data, arguments) {
  arguments$data <- as_dmatrix(data)
  cv <- call_xgboost(xgb.cv, params, arguments)
  list(
    folds = unname(cv$folds),
    log = as.list(cv$evaluation_log),
    best = if (is_old) cv$best_iteration else cv$early_stop$best_iteration,
    predictions = if (is_old) cv[["pred"]] else cv$cv_predict$pred,
    stream = .Random.seed
  )
}

train_in_r <- function(params, data, evals, arguments) {
  arguments$data <- as_dmatrix(data)
  arguments$evals <- lapply(evals, as_dmatrix)
  model <<- call_xgboost(xgb.train, params, arguments)
  stream <- .Random.seed
  details <- if (is_old) model else c(attributes(model), attr(model, "early_stop"))
  dump <- xgb.dump(model, with_stats = TRUE)
  list(
    dump = dump,
    log = as.list(details$evaluation_log),
    best = details$best_iteration,
    predictions = predict_in_r(model, data),
    # Without I(), R fails on a model of one feature.
    importance = if (any(grepl("yes=|weight", dump))) {
      as.list(xgb.importance(model = model, feature_names = I(data$names)))
    },
    stream = stream
  )
}

predict_in_r <- function(model, data, ...) {
  if (is_old) return(predict(model, as_dmatrix(data), reshape = TRUE, ...))
  predict(model, as_dmatrix(data), ...)
}
