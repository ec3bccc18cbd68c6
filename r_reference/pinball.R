# The pinball loss, in base R. pyport.quantile gives the same bits.
#
# `predictions` has a row per target and a column per quantile, or is a vector for one quantile.

# The mean over rows and the sum over quantiles, or each quantile's mean.
pinball_loss <- function(target, predictions, quantiles, weights = rep(1, length(target)),
                         per_quantile = FALSE) {
  errors <- pinball_errors(target, predictions, quantiles, weights)
  q <- quantiles[col(errors)]
  means <- colSums(pmax(q * errors, (q - 1) * errors) * as.vector(weights)) / sum(weights)
  if (per_quantile) means else sum(means)
}

# The derivative of that sum by each prediction. At a tie it is the slope to the right.
pinball_gradient <- function(target, predictions, quantiles, weights = rep(1, length(target))) {
  errors <- pinball_errors(target, predictions, quantiles, weights)
  slopes <- ((errors <= 0) - quantiles[col(errors)]) * as.vector(weights) / sum(weights)
  if (is.matrix(predictions)) slopes else as.vector(slopes)
}

# A custom objective for xgb.train, which is the way to a quantile in xgboost 1.7.
pinball_objective <- function(quantile) {
  stopifnot("give one quantile between 0 and 1" =
              length(quantile) == 1 && quantile > 0 && quantile < 1)
  function(margins, data) {
    weights <- xgboost::getinfo(data, "weight")
    if (!length(weights)) weights <- rep(1, length(margins))
    above <- margins >= xgboost::getinfo(data, "label")
    list(grad = (above - quantile) * weights, hess = weights)
  }
}

# R would recycle a short vector, so the shapes are checked first.
pinball_errors <- function(target, predictions, quantiles, weights) {
  predictions <- as.matrix(predictions)
  stopifnot(
    "a quantile must be between 0 and 1" = length(quantiles) > 0 && all(quantiles > 0 & quantiles < 1),
    "give the target one value per row" = length(target) > 0 && NCOL(target) == 1,
    "give a row of predictions per target and a column per quantile" =
      identical(dim(predictions), c(length(target), length(quantiles))),
    "the target must not be missing or infinite" = all(is.finite(target)),
    "the predictions must not be missing or infinite" = all(is.finite(predictions)),
    "give one weight per row" = length(weights) == length(target),
    "weights must be finite and not negative, nor all zero" =
      all(is.finite(weights) & weights >= 0) && any(weights > 0)
  )
  as.vector(target) - predictions
}
