# The ported functions whose calls are stages, by package. ported.R says what a row may hold, and
# pyport/verify/ported/functions.py has the same rows for Python. Name an S3 method, not its generic.

# Sets of rows, as a list or as a matrix's columns.
row_sets <- function(sets) {
  if (is.matrix(sets)) sets <- lapply(seq_len(ncol(sets)), function(k) sets[, k])
  if (!is.list(sets)) sets <- list(sets)
  list(folds = as.data.frame(folds_part(sets)))
}

ported_functions <- list()

ported_functions$caTools <- list(sample.split = ported())

ported_functions$caret <- list(
  createDataPartition = ported(row_sets),
  createFolds = ported(row_sets),
  createMultiFolds = ported(row_sets),
  createResample = ported(row_sets),
  upSample = ported(when = function(given) is.factor(given$y)),
  downSample = ported(when = function(given) is.factor(given$y))
)
