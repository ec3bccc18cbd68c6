# Opens the two kinds of saved model that only R can read.

# The model in an RDS file, as bytes, with the names that R kept beside it.
unpack_rds <- function(path) {
  # Loaded first, since it is xgboost that restores a 3.x booster's pointer.
  loadNamespace("xgboost")
  saved <- readRDS(path)
  if (is.raw(saved)) return(list(bytes = saved))
  if (!inherits(saved, "xgb.Booster")) {
    stop("it holds a ", class(saved)[1L], ", not an xgb.Booster; save the booster by itself")
  }
  fields <- unclass(saved)
  if (is.raw(fields[["raw"]])) {
    return(list(bytes = fields[["raw"]], snapshot = TRUE, names = fields[["feature_names"]]))
  }
  list(bytes = xgboost::xgb.save.raw(saved, "ubj"), classes = attr(saved, "metadata")$y_levels)
}

# For xgboost 1.7, which still reads the binary format.
binary_to_ubj <- function(bytes, snapshot) {
  load <- if (snapshot) xgboost::xgb.unserialize else xgboost::xgb.load.raw
  xgboost::xgb.save.raw(suppressWarnings(load(bytes)), "ubj")
}
