# R's objects as the parts of a stage. pyport/verify/parts.py does the same for the port's.
# A part is a named list of columns. A column is numbers, or text as its levels and their codes.
# Needs releases.R.

as_text <- function(values) {
  if (is.factor(values)) return(list(levels = levels(values), codes = as.integer(values)))
  levels <- as.character(unique(values[!is.na(values)]))
  list(levels = levels, codes = match(values, levels))
}

columns_part <- function(table) {
  lapply(as.list(table), function(column) {
    if (is.character(column) || is.factor(column)) as_text(column) else as.numeric(column)
  })
}

column_type <- function(column) {
  if (is.character(column) || is.factor(column)) return("text")
  if (is.logical(column)) return("logical")
  times <- c(date = "Date", datetime = "POSIXct", time = "difftime")
  c(names(times)[times %in% class(column)], "numeric")[1]
}

column_storage <- function(column) {
  if (is.factor(column)) return(class(column)[1])
  type <- column_type(column)
  if (type %in% c("numeric", "text")) typeof(column) else type
}

table_parts <- function(table) {
  types <- vapply(table, column_type, "", USE.NAMES = FALSE)
  storage <- vapply(table, column_storage, "", USE.NAMES = FALSE)
  levels <- lapply(unname(as.list(table)), levels)
  list(columns = columns_part(list(name = names(table), type = types)), cells = columns_part(table),
       storage = list(storage = as_text(storage)),
       levels = list(column = rep(seq_along(levels), lengths(levels)),
                     position = sequence(lengths(levels)), level = as_text(unlist(levels))))
}

# Every cell of a dense matrix is an entry.
matrix_parts <- function(x) {
  entries <- if (is.matrix(x)) {
    list(column = c(col(x)), row = c(row(x)), value = as.numeric(x))
  } else {
    x <- methods::as(x, "CsparseMatrix")
    list(column = rep(seq_len(ncol(x)), diff(x@p)), row = x@i + 1L, value = x@x)
  }
  list(features = list(name = as_text(colnames(x))), size = size_part(x), entries = entries)
}

size_part <- function(x) list(rows = nrow(x), columns = ncol(x))

labels_part <- function(dmatrix) {
  fields <- c(label = "label", weight = "weight", offset = "base_margin")
  Filter(length, lapply(fields, function(field) xgboost::getinfo(dmatrix, field)))
}

folds_part <- function(folds) {
  sizes <- lengths(folds, use.names = FALSE)
  list(fold = rep(seq_along(folds), sizes), position = sequence(sizes),
       row = unlist(folds, use.names = FALSE))
}

random_parts <- function(seed) list("random state" = list(.Random.seed = as.numeric(seed)))

outputs_part <- function(outputs) {
  names <- if (ncol(outputs) == 1) "prediction" else paste("prediction", seq_len(ncol(outputs)))
  stats::setNames(lapply(seq_along(names), function(k) as.numeric(outputs[, k])), names)
}

bars_part <- function(bars) {
  columns_part(list(Feature = as.character(bars$Feature), Importance = bars$Importance,
                    Cluster = as.integer(bars$Cluster)))
}

# xgb.model.dt.tree, or NULL for the linear booster. R takes a split on a feature such as
# "leaf_width" for a leaf, so it gets a model without names, and they are put back afterwards.
tree_table <- function(bst, features) {
  bst <- without_names(bst)
  dump <- xgboost::xgb.dump(bst, with_stats = TRUE)
  if ("bias:" %in% dump[1:2]) return(NULL)
  trees <- if (release()$needs_positive_leaf) {
    xgboost::xgb.model.dt.tree(text = c(dump, "booster[]", "0:leaf=0,cover=0"),
                               trees = seq_len(sum(startsWith(dump, "booster["))) - 1)
  } else {
    xgboost::xgb.model.dt.tree(model = bst)
  }
  position <- match(trees$Feature, seq_along(features) - 1L)
  data.table::set(trees, j = "Name", value = ifelse(is.na(position), "Leaf", features[position]))
}

without_names <- function(bst) {
  if (!release()$names_in_booster) return(bst)
  bst <- xgboost::xgb.copy.Booster(bst)
  for (field in c("feature_name", "feature_type")) xgboost::setinfo(bst, field, NULL)
  bst
}

node_number <- function(id) as.integer(sub("^NA$", NA, sub(".*-", "", id)))

model_parts <- function(bst, trees) {
  learner <- release()$saved_learner(bst)
  booster <- learner$gradient_booster
  scores <- singles(strsplit(gsub("[][]", "", learner$learner_model_param$base_score), ",")[[1]])
  c(
    if (is.null(trees)) list(weights = list(weight = singles(booster$model$weights))),
    if (!is.null(trees)) list(nodes = nodes_part(trees)),
    list(objective = list(name = as_text(learner$objective$name)),
         "base score" = list("base score" = if (all(scores == scores[1])) scores[1] else scores)),
    if (booster$name == "dart") list("tree weights" = list(weight = singles(booster$weight_drop)))
  )
}

nodes_part <- function(trees) {
  list(
    tree = trees$Tree, node = trees$Node, Feature = as_text(trees$Name), Split = trees$Split,
    Yes = node_number(trees$Yes), No = node_number(trees$No), Missing = node_number(trees$Missing),
    Gain = trees[[release()$gain]], Cover = trees$Cover
  )
}

# A dump has only six digits of a number. The JSON has enough to find it in single precision.
singles <- function(numbers) {
  readBin(writeBin(as.numeric(numbers), raw(), size = 4), "double", length(numbers), size = 4)
}

depths_part <- function(trees) {
  # R leaves out a tree without a split, and fails if that is all of them.
  leaves <- if (any(trees$Node > 0)) xgboost::xgb.plot.deepness(trees, plot = FALSE)
  part <- list(tree = as.integer(leaves$Tree), node = node_number(leaves$ID),
               Depth = as.integer(leaves$Depth))
  lapply(part, `[`, order(part$tree, part$node))
}

# The software and the locale behind the numbers.
describe_r <- function(others = c("Matrix", "readr", "vroom", "data.table", "Ckmeans.1d.dp")) {
  installed <- Filter(function(name) nzchar(system.file(package = name)), c("xgboost", others))
  versions <- lapply(installed, function(name) format(utils::packageVersion(name)))
  order <- paste(sort(c("B", "a", "_")), collapse = " ")
  c(list(R = format(getRversion())), stats::setNames(versions, installed),
    list(platform = R.version$platform, locale = Sys.getlocale("LC_COLLATE"),
         collation = if (order == "B _ a") "bytes" else paste("ICU", icuGetCollate()),
         ICU = extSoftVersion()[["ICU"]]))
}
