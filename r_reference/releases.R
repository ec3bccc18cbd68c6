# What differs between releases of the xgboost package, on R's side. The other scripts ask
# `release()` what to do, and never compare version numbers. pyport/rbase/releases.py has the rest.

# Each row starts at its version, and has what the row before it has unless it says otherwise.
releases <- list(
  "0.0" = list(
    # A booster is a list with its results in it, and xgb.train's `watchlist` names what it scores.
    results = function(bst) bst,
    evals = "watchlist",
    # The call with which a script trains on a parameter list.
    train = function(...) xgboost::xgboost(...),
    gain = "Quality",
    cv_predictions = function(cv) cv[["pred"]],
    # Whether the booster itself holds the features' names.
    names_in_booster = FALSE,
    # Whether xgb.model.dt.tree takes a model whose leaves are all negative for a linear one.
    needs_positive_leaf = TRUE,
    # Whether a parameter that is a vector is cut to its first element.
    first_element_only = TRUE,
    # Whether xgb.DMatrix takes an integer NA for the number that stands for it.
    integer_na_is_number = TRUE,
    missing_in_sparse = FALSE,
    dmatrix_readable = FALSE,
    # Whether predict takes an offset, and whether strict_shape puts the rows last.
    predict_takes_offset = FALSE,
    strict_shape_by_row = TRUE
  ),
  "2.0" = list(
    results = function(bst) attributes(bst),
    evals = "evals",
    train = function(...) xgboost::xgb.train(...),
    gain = "Gain",
    cv_predictions = function(cv) cv$cv_predict$pred,
    names_in_booster = TRUE,
    needs_positive_leaf = FALSE,
    first_element_only = FALSE,
    integer_na_is_number = FALSE,
    missing_in_sparse = TRUE,
    dmatrix_readable = TRUE,
    predict_takes_offset = TRUE,
    strict_shape_by_row = FALSE
  )
)

release <- local({
  row <- NULL
  function() {
    if (is.null(row)) {
      reached <- package_version(names(releases)) <= utils::packageVersion("xgboost")
      row <<- Reduce(utils::modifyList, releases[reached])
    }
    row
  }
})
