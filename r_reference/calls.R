# What tracing.R keeps of each call: `kind` and the arguments for pyport/verify/replay.py, and
# R's result as `parts`. An error says why the call cannot be replayed. NULL passes over it.
#
# `call$given` has the arguments as the script wrote them, and `call$frame` the function's own
# variables as it left them, with R's defaults and renamed arguments resolved.

state$dmatrices <- list()
state$models <- list()

refuse <- function(...) stop(..., " cannot be replayed", call. = FALSE)

refuse_arguments <- function(names) {
  if (length(names) > 0) refuse("the argument ", names[1])
}

collation <- function() if (sort(c("a", "B"))[1] == "B") "bytes" else "icu"

# Readers

keep_reading <- function(call, result) {
  given <- call$given
  readr <- call$name == "read_csv"
  path <- given$file
  if (!is.character(path) || length(path) != 1 || !utils::file_test("-f", path)) {
    refuse("reading from anything but a file")
  }
  if (isTRUE(given$header)) given$header <- NULL
  if (isTRUE(given$col_names)) given$col_names <- NULL
  if (readr && identical(given$col_types, readr::cols())) given$col_types <- NULL
  refuse_arguments(setdiff(names(given), c(
    "file", "sep", "dec", "na", "na.strings", "guess_max", "skip", "stringsAsFactors", "as.is",
    "show_col_types", "progress", "num_threads", "lazy"
  )))
  usual <- if (readr) c("", "NA") else "NA"
  na <- c(given[["na"]], given$na.strings)
  if (length(na) > 0 && !all(usual %in% na)) refuse("a list of NA strings without R's own")
  options <- list(
    reader = if (readr) "readr" else "base", na = as.character(setdiff(na, usual)),
    delimiter = if (readr) "," else call$frame$sep, decimal = if (readr) "." else call$frame$dec,
    skip = as.integer(c(given$skip, 0)[1]),
    guess_max = as.integer(min(c(given$guess_max, 1000)[1], .Machine$integer.max))
  )
  list(kind = "read", file_name = basename(path), file = readBin(path, "raw", file.size(path)),
       options = options, parts = table_parts(if (readr) data.frame(result) else result))
}

# Encoders

encoders <- c("data.matrix", "model.matrix.default", "sparse.model.matrix")

keep_data_matrix <- function(call, result) {
  if (!is.data.frame(call$given$frame)) return(NULL)
  encoding(call$given$frame, list(encoder = "data.matrix"), result)
}

keep_model_matrix <- function(call, result) {
  given <- call$given
  table <- given$data
  if (!is.data.frame(table)) refuse("a model matrix without a data frame")
  # model.matrix takes na.action and ignores it.
  refuse_arguments(setdiff(names(given), c(
    "object", "data", "contrasts.arg", "row.names", "verbose", "na.action"
  )))
  labels <- attr(stats::terms(given$object, data = table), "term.labels")
  used <- unlist(lapply(labels, function(label) all.vars(str2lang(label))))
  factors <- Filter(function(x) is.factor(x) || is.character(x), as.list(table)[unique(used)])
  encoder <- sub("[.]default$", "", call$name)
  if (length(given$contrasts.arg) > 0) {
    indicators <- vapply(given$contrasts.arg[names(factors)], is_identity, NA)
    if (encoder == "model.matrix" || !all(indicators)) refuse("this contrasts.arg")
    encoder <- "one-hot"
  } else if (any(getOption("contrasts") != c("contr.treatment", "contr.poly")) ||
             any(lengths(lapply(factors, attr, "contrasts")) > 0)) {
    refuse("contrasts other than R's defaults")
  }
  # A model frame is taken as it is. Any other table goes through the session's na.action.
  action <- getOption("na.action")
  passes <- !is.null(attr(table, "terms")) || identical(action, "na.pass") ||
    identical(action, stats::na.pass)
  encoding(table, list(encoder = encoder, formula = deparse1(stats::formula(given$object)),
                       na_action = if (passes) "pass" else "omit"), result)
}

is_identity <- function(x) is.matrix(x) && nrow(x) == ncol(x) && all(x == diag(nrow(x)))

encoding <- function(table, options, result) {
  table <- as.list(table)
  if (anyDuplicated(names(table))) refuse("a table with repeated column names")
  if (any(vapply(table, function(x) is.list(x) || !is.null(dim(x)), NA))) {
    refuse("a table with a list or a matrix as a column")
  }
  if (anyNA(unlist(lapply(table, levels)))) refuse("a factor with NA as a level")
  parts <- matrix_parts(result)
  note <- NULL
  if (any(names(table) != make.names(names(table)))) {
    parts$features <- NULL
    note <- "column names were not compared, since pyport repairs them"
  }
  classes <- vapply(table, function(column) class(column)[1], "", USE.NAMES = FALSE)
  list(kind = "encode", table = input(table, table_parts), classes = classes, note = note,
       options = c(options, collation = collation()), parts = parts)
}

# xgb.DMatrix. Its matrix cannot be read back in every version, so each one's source is noted.

source_matrix <- function(x, missing) {
  if (is.data.frame(x)) {
    if (any(vapply(x, is.factor, NA))) refuse("xgboost's own handling of factors")
    x <- data.matrix(x)
  }
  if (is.matrix(x)) {
    if (release()$integer_na_is_number && is.integer(x)) x[is.na(x)] <- -2^31
    x[which(x == missing)] <- NA
  } else if (!inherits(x, c("dgCMatrix", "dgRMatrix"))) {
    refuse("data of class ", class(x)[1])
  } else if (release()$missing_in_sparse) {
    x@x[which(x@x == missing)] <- NA
  }
  x
}

note_dmatrix <- function(dmatrix, source) {
  source <- tryCatch(source, error = identity)
  state$dmatrices <- c(list(list(dmatrix = dmatrix, source = source)), state$dmatrices)
}

source_of <- function(dmatrix) {
  source <- Find(function(known) identical(known$dmatrix, dmatrix), state$dmatrices)$source
  if (is.null(source)) refuse("an xgb.DMatrix whose making was not traced")
  if (inherits(source, "error")) stop(source)
  source
}

# The inputs that stand for an xgb.DMatrix, or for a matrix and the vectors that came with it.
dataset <- function(data, missing = NA, ...) {
  labels <- lapply(Filter(length, list(...)), as.numeric)
  if (inherits(data, "xgb.DMatrix")) {
    labels <- labels_part(data)
    x <- source_of(data)
    colnames(x) <- colnames(data)
  } else {
    x <- source_matrix(data, missing)
  }
  if (any(lengths(labels) != nrow(x))) refuse("several labels or offsets for each row")
  list(matrix = input(x, matrix_parts),
       labels = if (length(labels) > 0) input(labels, function(part) list(labels = part)))
}

keep_dmatrix <- function(call, result) {
  given <- c(call$given, call$given$info)
  note_dmatrix(result, {
    refuse_arguments(intersect(names(Filter(length, given)), c("feature_weights", "group", "qid")))
    if ("c" %in% given$feature_types) refuse("xgboost's own handling of factors")
    source_matrix(given$data, call$frame$missing)
  })
  source <- source_of(result)
  if (call$within) return(NULL)
  data <- dataset(source, label = given[["label"]], weight = given$weight,
                  offset = given$base_margin)
  parts <- list(size = size_part(result))
  if (release()$dmatrix_readable && call$name == "xgb.DMatrix") {
    parts$entries <- matrix_parts(xgboost::xgb.get.DMatrix.data(result))$entries
  }
  if (!is.null(data$labels)) parts$labels <- labels_part(result)
  list(kind = "dmatrix", data = data, stored = !is.null(parts$entries), parts = parts)
}

keep_slice <- function(call, result) {
  note_dmatrix(result, source_of(call$given$object)[call$given$idxset, , drop = FALSE])
  NULL
}

# Training

boosting <- function(call) {
  frame <- call$frame
  if (is.function(frame[["obj"]]) || is.function(frame[["objective"]])) {
    refuse("an objective written in R")
  }
  if (is.function(frame$feval) || is.function(frame$custom_metric)) refuse("a metric written in R")
  refuse_arguments(names(Filter(length, call$given[c("callbacks", "xgb_model")])))
  params <- Filter(length, frame$params)
  # xgb.train adds the seed that it draws, which the port has to draw for itself.
  if (!"seed" %in% c(names(call$given$params), names(call$given))) params$seed <- NULL
  params <- lapply(params, function(value) {
    if (is.factor(value)) value <- as.character(value)
    if (release()$first_element_only) value[[1]] else value
  })
  metrics <- names(params) == "eval_metric"
  list(params = c(params[!metrics], list(eval_metric = unlist(params[metrics], use.names = FALSE))),
       nrounds = as.integer(frame$nrounds), maximize = frame$maximize,
       patience = if (!is.null(frame$early_stopping_rounds)) ceiling(frame$early_stopping_rounds),
       seed = input(call$seed, random_parts))
}

best_parts <- function(round) if (length(round) > 0) list("best round" = list(round = round))

keep_cv <- function(call, result) {
  given <- call$given
  folds <- function(rows) if (!is.null(rows)) input(rows, function(x) list(folds = folds_part(x)))
  predictions <- release()$cv_predictions(result)
  c(boosting(call), list(
    kind = "cv", data = dataset(call$frame$data, call$frame$missing, label = given$label),
    nfold = as.integer(call$frame$nfold), folds = folds(given$folds),
    train_folds = folds(given$train_folds), collation = collation(),
    stratified = if (is.logical(given$stratified)) given$stratified,
    prediction = !is.null(predictions),
    parts = c(
      list(folds = folds_part(result$folds), log = columns_part(result$evaluation_log)),
      best_parts(c(result[["best_iteration"]], result[["early_stop"]]$best_iteration)),
      if (!is.null(predictions)) list(predictions = outputs_part(as.matrix(predictions))),
      random_parts(globalenv()$.Random.seed)
    )
  ))
}

keep_training <- function(call, result) {
  data <- call$frame$data
  extras <- release()$results(result)
  kept <- c(boosting(call), list(
    kind = "train", data = dataset(data),
    evals = lapply(call$frame[[release()$evals]], dataset)
  ))
  features <- colnames(data)
  if (is.null(features)) features <- paste0("f", seq_len(ncol(data)) - 1L)
  kept$parts <- c(
    model_parts(result, tree_table(result, features)),
    if (length(kept$evals) > 0) list(log = columns_part(extras$evaluation_log)),
    best_parts(c(extras[["best_iteration"]], extras[["early_stop"]]$best_iteration)),
    random_parts(globalenv()$.Random.seed)
  )
  state$models <- c(list(list(bst = result, call = length(state$calls) + 1L)), state$models)
  kept
}

# Using a model

# The number of the call that trained a model, which may since have been saved and loaded. For a
# model from anywhere else, R's own file of it.
model_source <- function(bst) {
  same <- function(key) {
    wanted <- key(bst)
    Find(function(model) identical(key(model$bst), wanted), state$models)$call
  }
  found <- same(function(model) unclass(model)[[1]])
  if (is.null(found)) found <- same(bare_dump)
  if (!is.null(found)) return(list(model = found))
  list(file = xgboost::xgb.save.raw(without_names(bst), raw_format = "ubj"),
       note = "with R's own model, whose training was not replayed")
}

bare_dump <- function(bst) xgboost::xgb.dump(without_names(bst), with_stats = TRUE)

keep_prediction <- function(call, result) {
  given <- call$given
  frame <- call$frame
  kinds <- c("predleaf", "predcontrib", "predinteraction", "training")
  refuse_arguments(names(Filter(isTRUE, given[kinds])))
  # Before version 2, a model read from RDS is usable only once predict has restored it.
  model <- model_source(frame$object)
  newdata <- given$newdata
  if (isTRUE(frame$validate_features)) {
    newdata <- asNamespace("xgboost")$validate.features(given$object, newdata)
  }
  # By now the range is xgboost's own: from 0, without its end, and (0, 0) for all rounds.
  rounds <- if (!is.null(given$iterationrange)) frame$iterationrange[2]
  if (isTRUE(frame$ntreelimit > 0)) rounds <- frame$ntreelimit
  if (frame$iterationrange[1] != 0) refuse("a range that skips the first rounds")
  by_row <- isTRUE(frame$avoid_transpose) || !is.matrix(result) ||
    (release()$strict_shape_by_row && frame$strict_shape)
  c(model, list(
    kind = "predict", rounds = rounds, margin = isTRUE(frame$outputmargin),
    dense = is.matrix(newdata) || is.data.frame(newdata),
    data = dataset(newdata, frame$missing,
                   offset = if (release()$predict_takes_offset) given$base_margin),
    parts = list(predictions = outputs_part(matrix(result, nrow(newdata), byrow = by_row)))
  ))
}

keep_importance <- function(call, result) {
  refuse_arguments(names(Filter(length, call$given["trees"])))
  c(model_source(call$frame$model), list(
    kind = "importance", features = call$frame$feature_names,
    parts = list(importance = columns_part(result))
  ))
}

traced <- list(
  base = list(data.matrix = keep_data_matrix),
  utils = list(read.csv = keep_reading, read.csv2 = keep_reading),
  stats = list(model.matrix.default = keep_model_matrix),
  readr = list(read_csv = keep_reading),
  Matrix = list(sparse.model.matrix = keep_model_matrix),
  xgboost = list(
    xgb.DMatrix = keep_dmatrix, xgb.QuantileDMatrix = keep_dmatrix,
    xgb.slice.DMatrix = keep_slice, slice.xgb.DMatrix = keep_slice,
    xgb.cv = keep_cv, xgb.train = keep_training, xgboost = function(call, result) NULL,
    predict.xgb.Booster = keep_prediction, xgb.importance = keep_importance
  )
)
