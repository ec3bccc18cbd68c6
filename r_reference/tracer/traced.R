# The functions whose calls become stages, and what is kept of each.

each <- function(names, keep) sapply(names, function(name) keep, simplify = FALSE)

base_readers <- c("read.csv", "read.csv2", "read.delim", "read.delim2")
readers <- list(
  utils = c(each(base_readers, pass_over), read.table = keep_base_reading),
  readr = c(each(c("read_csv", "read_csv2", "read_tsv", "read_delim"), keep_readr_reading),
            each(c("read_table", "read_fwf"), keep_other_reading)),
  data.table = each("fread", keep_fread),
  vroom = each("vroom", keep_other_reading),
  readxl = each(c("read_excel", "read_xlsx", "read_xls"), keep_excel),
  openxlsx = each("read.xlsx.default", keep_other_reading),
  haven = each(c("read_sas", "read_dta", "read_sav"), keep_other_reading),
  foreign = each(c("read.arff", "read.dta", "read.spss"), keep_other_reading),
  arrow = each(c("read_parquet", "read_feather"), keep_other_reading)
)
reader_names <- unlist(lapply(readers, names), use.names = FALSE)
encoders <- c("data.matrix", "model.matrix.default", "sparse.model.matrix")
trainers <- c("xgb.train", "xgb.cv", "xgboost")
wrappers <- c(base_readers, "xgboost")

traced <- c(readers, list(
  base = list(data.matrix = keep_data_matrix),
  stats = list(model.matrix.default = keep_model_matrix),
  Matrix = list(sparse.model.matrix = keep_model_matrix),
  xgboost = list(
    xgb.DMatrix = keep_dmatrix, xgb.QuantileDMatrix = keep_dmatrix,
    xgb.slice.DMatrix = keep_slice, slice.xgb.DMatrix = keep_slice,
    xgb.cv = keep_cv, xgb.train = keep_training, xgboost = pass_over,
    predict.xgb.Booster = keep_prediction, xgb.importance = keep_importance
  )
))
