# xgboost's metrics and base score, on margins of the test's choosing.

suppressMessages(library(xgboost))

with_fields <- function(fields, n_rows) {
  rows <- xgb.DMatrix(matrix(0, n_rows, 1))
  for (name in names(fields)) if (!is.null(fields[[name]])) setinfo(rows, name, fields[[name]])
  rows
}

# One round that learns nothing leaves the margins as they were given.
scores_in_r <- function(params, metrics, fields, n_rows) {
  rows <- with_fields(fields, n_rows)
  metrics <- stats::setNames(as.list(metrics), rep("eval_metric", length(metrics)))
  params <- c(params, metrics, eta = 0, nthread = 1)
  model <- suppressWarnings(xgb.train(params, rows, 1, list(rows = rows), verbose = 0))
  log <- if (is.null(attr(model, "evaluation_log"))) model$evaluation_log else
    attr(model, "evaluation_log")
  list(log = as.list(log)[-1], predictions = c(t(predict(model, rows))),
       margins = c(t(predict(model, rows, outputmargin = TRUE))))
}
