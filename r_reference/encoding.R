# The calls with which R users turn a table into a matrix. `options` has EncodeOptions' fields.

# Turn character columns into factors, with levels in the session's order or in byte order.
as_factors <- function(table, collation = "icu") {
  text <- vapply(table, is.character, NA)
  table[text] <- lapply(table[text], function(column) {
    if (collation == "icu") return(factor(column))
    factor(column, levels = sort(unique(enc2utf8(column)), method = "radix"))
  })
  table
}

# Give `matrix`, as R's call returns it, and `rows`, the positions of the rows that it kept.
#
# Factors keep their levels, used or not. So a modified copy of `training_factors(...)` has the
# training matrix's columns; `encode_rows` encodes one without dropping any row.
encode_input <- function(table, target, options) {
  rows <- kept_rows(table, target, options)
  table <- training_factors(table, target, options)
  list(matrix = encode_rows(table, target, options, rows), rows = rows)
}

# The whole table, with text as the factors that training sees.
training_factors <- function(table, target, options) {
  if (isFALSE(options$strings_as_factors)) {
    kept <- table[kept_rows(table, target, options), , drop = FALSE]
    text <- vapply(table, is.character, NA)
    levels <- lapply(as_factors(kept[text], options$collation), levels)
    table[text] <- Map(factor, table[text], levels)
  }
  as_factors(table, options$collation)
}

# The matrix of a table whose text is factors already. A formula's functions see every row.
encode_rows <- function(table, target, options, rows = seq_len(nrow(table))) {
  kept <- function(all) if (length(rows) < nrow(all)) all[rows, , drop = FALSE] else all
  if (is.null(options$formula)) {
    table <- kept(table)[!names(table) %in% target]
    if (options$encoder == "data.matrix") return(data.matrix(table))
    formula <- ~ . - 1
    frame <- model.frame(table, na.action = na.pass)
  } else {
    # `.` follows the table's order, as it does when the table itself is passed, not the frame's.
    formula <- terms(model_formula(options$formula, target, names(table)), data = table)
    frame <- kept(model.frame(formula, table, na.action = na.pass))
  }
  switch(options$encoder,
    "one-hot" = {
      factors <- frame[, sapply(frame, is.factor) & !names(frame) %in% target, drop = FALSE]
      Matrix::sparse.model.matrix(formula, frame,
                                  contrasts.arg = lapply(factors, contrasts, contrasts = FALSE))
    },
    "sparse.model.matrix" = {
      refuse_number_times_polynomial(terms(formula, data = frame), frame)
      Matrix::sparse.model.matrix(formula, frame)
    },
    "model.matrix" = model.matrix(formula, frame),
    stop("no such encoder for a formula: ", options$encoder)
  )
}

kept_rows <- function(table, target, options) {
  action <- options$na_action
  if (is.null(action)) {
    action <- if (options$encoder %in% c("one-hot", "data.matrix")) "pass" else "omit"
  }
  rows <- seq_len(nrow(table))
  if (action == "pass") return(rows)
  formula <- model_formula(options$formula, target, names(table))
  setdiff(rows, attr(model.frame(formula, table, na.action = na.omit), "na.action"))
}

formula_functions <- c(
  "+", "-", "*", "/", "^", ":", "(", "%in%", "<", "<=", ">", ">=", "==", "!=", "!", "&", "|", "c",
  "I", "poly", "scale", "factor", "as.factor", "as.numeric", "log", "log2", "log10", "log1p", "exp",
  "sqrt", "abs", "floor", "ceiling", "pmin", "pmax", "ifelse", "is.na"
)

# Parse a formula, with `target` on its left. model.frame evaluates whatever a formula names, so
# it may hold nothing but the table's columns, constants, and the functions that pyport supports.
model_formula <- function(text, target, columns) {
  formula <- str2lang(if (is.null(text)) "~ . - 1" else text)
  if (!is.call(formula) || !identical(formula[[1L]], quote(`~`))) stop("not a formula: ", text)
  if (length(target)) formula <- call("~", as.name(target), formula[[length(formula)]])
  pending <- as.list(formula)[-1L]
  while (length(pending)) {
    node <- pending[[1L]]
    pending <- pending[-1L]
    if (is.call(node) && is.name(node[[1L]]) &&
        as.character(node[[1L]]) %in% formula_functions) {
      pending <- c(as.list(node)[-1L], pending)
    } else if (!(is.name(node) && as.character(node) %in% c(".", "T", "F", columns)) &&
               !is.numeric(node) && !is.logical(node)) {
      stop("not supported in a formula: ", paste(deparse(node), collapse = " "))
    }
  }
  eval(formula, list2env(list(poly = stats::poly), parent = baseenv()))
}

# Matrix multiplies a number by a factor as if each row had one entry at most. With polynomial
# contrasts it then reads memory that is not its own, which can end the session.
refuse_number_times_polynomial <- function(terms, frame) {
  pattern <- attr(terms, "factors")
  if (!length(pattern)) return()
  frame <- frame[rownames(pattern)]
  discrete <- vapply(frame, function(column) is.factor(column) || is.logical(column), NA)
  if (!attr(terms, "intercept")) pattern[head(which(pattern == 1L & discrete), 1L)] <- 2L
  polynomial <- vapply(frame, function(column) is.ordered(column) && nlevels(column) > 2L, NA)
  for (term in colnames(pattern)[attr(terms, "order") > 1L]) {
    used <- pattern[, term] > 0L
    several <- cumsum((polynomial & pattern[, term] == 1L)[used]) > 0L
    several[1L] <- several[2L]
    if (any(several & !discrete[used])) {
      stop("sparse.model.matrix cannot multiply a number by an ordered factor, as in ", term)
    }
  }
}
