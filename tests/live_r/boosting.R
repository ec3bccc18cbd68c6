# xgb.cv and xgb.train under one interface for every release, returning plain values.

suppressMessages(library(xgboost))
version <- packageVersion("xgboost")
is_old <- version < "2.1"

as_dmatrix <- function(data) {
  x <- Matrix::sparseMatrix(i = data$row, j = data$column, x = data$value, dims = data$shape,
                            dimnames = list(NULL, data$names))
  if (data$dense) x <- as.matrix(x)
  dmatrix <- if (version < "1.5") xgb.DMatrix(x) else xgb.DMatrix(x, nthread = 1)
  for (name in names(data$info)) setinfo(dmatrix, name, data$info[[name]])
  dmatrix
}

# R takes two of the port's arguments as callbacks.
with_callbacks <- function(arguments) {
  if (!is.null(arguments$reset_parameters)) {
    reset <- if (is_old) cb.reset.parameters else xgb.cb.reset.parameters
    arguments$callbacks <- list(reset(arguments$reset_parameters))
  }
  if (!is.null(arguments$early_stopping_metric)) {
    stop_early <- if (is_old) cb.early.stop else xgb.cb.early.stop
    arguments$callbacks <- list(stop_early(
      arguments$early_stopping_rounds, NULL, arguments$early_stopping_metric, verbose = FALSE
    ))
  }
  arguments[setdiff(names(arguments), c("reset_parameters", "early_stopping_metric"))]
}

# `objective` and `custom_metric` arrive as the text of R functions. `xgb_model` is the last one.
call_xgboost <- function(f, params, arguments) {
  for (name in intersect(names(arguments), c("objective", "custom_metric"))) {
    arguments[[name]] <- eval(str2lang(arguments[[name]]))
  }
  if (isTRUE(arguments$xgb_model)) arguments$xgb_model <- model
  arguments <- with_callbacks(arguments)
  if (version < "3") {
    old_names <- c(objective = "obj", custom_metric = "feval", if (is_old) c(evals = "watchlist"))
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

nodes_in_r <- function(params, data, nrounds) {
  rows <- as_dmatrix(data)
  arguments <- list(data = rows, nrounds = nrounds, evals = list(train = rows))
  model <- call_xgboost(xgb.train, params, arguments)
  list(
    stream = .Random.seed,
    model = as.integer(if (version < "1.6") xgb.save.raw(model) else xgb.save.raw(model, "ubj")),
    log = as.list(if (is_old) model$evaluation_log else attr(model, "evaluation_log")),
    predictions = predict_in_r(model, data)
  )
}

predict_in_r <- function(model, data, ...) {
  if (version < "3") return(predict(model, as_dmatrix(data), reshape = TRUE, ...))
  predict(model, as_dmatrix(data), ...)
}
