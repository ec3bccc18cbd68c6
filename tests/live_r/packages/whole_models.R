# Whole models of caret, tidymodels and mlr3, each saved beside new rows and R's answers for them.

suppressPackageStartupMessages({library(recipes); library(parsnip); library(workflows)})

people <- function(n) {
  d <- data.frame(
    age = sample(18:80, n, TRUE), income = rlnorm(n, 10), gain = rnorm(n, 0, 3),
    visits = as.numeric(rpois(n, 1)), member = runif(n) < 0.4,
    city = sample(c("Oslo", "são paulo", "St. John's", "1st", "rare"), n, TRUE, c(4, 4, 3, 3, 1)),
    home = factor(sample(c("rent", "own", "none"), n, TRUE), c("rent", "own", "none")),
    size = ordered(sample(c("low", "mid", "high"), n, TRUE), c("low", "mid", "high")),
    day = as.Date("1968-06-01") + sample(22000, n, TRUE), "lot area" = runif(n, 50, 900),
    check.names = FALSE)
  d$price <- d$age / 9 + log(d$income) + d$gain + 2 * d$member + 3 * (d$home == "own") +
    nchar(d$city) / 2 + as.integer(d$size) + d$`lot area` / 200 + d$visits + rnorm(n)
  d$sold <- factor(ifelse(d$price > median(d$price), "yes", "no"), c("yes", "no"))
  d$grade <- cut(rank(d$price), 3, c("poor", "fair", "good"))
  d
}
with_gaps <- function(d) {
  for (name in setdiff(names(d), OUTCOMES)) d[sample(nrow(d), nrow(d) %/% 10), name] <- NA
  d
}
with_strangers <- function(d) {
  d$city[1:4] <- c("Lima", "unknown", "other", "new")
  d$home <- as.character(d$home)
  d$home[5:6] <- "boat"
  d
}

OUTCOMES <- c("price", "sold", "grade")
NUMBERS <- c("age", "income", "gain", "visits", "lot area")
set.seed(1)
complete <- people(150)
gappy <- with_gaps(complete)
rows <- with_gaps(people(60))
strangers <- with_strangers(rows)
of <- function(outcome, d = gappy) d[c(setdiff(names(d), OUTCOMES), outcome)]

# The matrix that reaches xgboost shows last bits that single precision would hide.
handed <- new.env()
suppressMessages(trace(
  "xgb.DMatrix", bquote(assign("matrix", data, .(handed))),
  where = asNamespace("xgboost"), print = FALSE))

answers <- function(model, new) {
  if (inherits(model, "train")) {
    ask <- function(type) predict(model, new, type = type, na.action = na.pass)
    if (model$modelType == "Regression") return(list(scores = ask("raw")))
    list(scores = ask("prob"), classes = as.character(ask("raw")))
  } else if (inherits(model, "Learner")) {
    # Given an outcome whose levels are in another order, mlr3 would misname its classes.
    found <- model$predict_newdata(new[setdiff(names(new), OUTCOMES)])
    if (model$task_type == "regr") return(list(scores = found$response))
    list(scores = as.data.frame(found$prob), classes = as.character(found$response))
  } else {
    found <- predict(model, new)
    if (is.numeric(found[[1]])) return(list(scores = found[[1]]))
    scores <- as.data.frame(predict(model, new, type = "prob"))
    list(scores = setNames(scores, sub("^.pred_", "", names(scores))), classes = as.character(found[[1]]))
  }
}

# A case is a model and the rows to score, and what to save if that is not the model itself.
case <- function(model, new = rows, saved = model) {
  force(model)
  handed$matrix <- NULL
  found <- answers(model, new)
  x <- handed$matrix
  list(saved = saved, expected = c(found, list(
    rows = new, matrix = if (!is.null(x)) as.matrix(x) + 0, sparse = inherits(x, "dgCMatrix"))))
}
refused <- function(model) list(saved = model)

write_case <- function(name, folder) {
  set.seed(2)
  made <- suppressWarnings(suppressMessages(CASES[[name]]()))
  suppressWarnings(saveRDS(made$saved, file.path(folder, "model.rds"), compress = FALSE))
  saveRDS(made$expected, file.path(folder, "expected.rds"))
}

GRIDS <- list(
  xgbTree = data.frame(nrounds = 8, max_depth = 4, eta = 0.3, gamma = 0, colsample_bytree = 0.7,
                       min_child_weight = 1, subsample = 1),
  xgbLinear = data.frame(nrounds = 8, lambda = 0.1, alpha = 0, eta = 0.3))
GRIDS$xgbDART <- cbind(GRIDS$xgbTree, rate_drop = 0.3, skip_drop = 0.1)

trained <- function(..., method = "xgbTree", control = list()) {
  control <- do.call(caret::trainControl, c(list(method = "none"), control))
  do.call(caret::train, list(
    ..., method = method, tuneGrid = GRIDS[[method]], trControl = control, nthread = 1))
}
by_formula <- function(formula, d, ...) trained(formula, data = d, na.action = quote(na.pass), ...)

boosted <- function(outcome, ..., stop_iter = NULL) {
  mode <- if (outcome == "price") "regression" else "classification"
  set_engine(boost_tree(mode, trees = 8, tree_depth = 4, stop_iter = !!stop_iter), "xgboost", ...)
}
steps_for <- function(outcome, d = gappy) recipe(reformulate(".", outcome), of(outcome, d))
flow <- function(rec, outcome = "price", d = gappy, ..., spec = boosted(outcome)) {
  fit(add_recipe(workflow(spec = spec), rec, ...), of(outcome, d))
}
numbers_only <- function() recipe(price ~ age + income + gain, gappy)

learnt <- function(outcome, ..., positive = NULL) {
  requireNamespace("mlr3learners")
  d <- setNames(gappy, make.names(names(gappy)))[c("visits", "age", "gain", "member", outcome)]
  learner <- if (outcome == "price") {
    mlr3::lrn("regr.xgboost", nrounds = 8, ...)$train(mlr3::as_task_regr(d, outcome))
  } else {
    task <- mlr3::as_task_classif(d, outcome, positive = positive)
    mlr3::lrn("classif.xgboost", nrounds = 8, predict_type = "prob", ...)$train(task)
  }
  learner
}

# The shape that the bundle package gives a model.
wrapped <- function(object, name, code = quote(object)) {
  situate <- structure(as.function(list(object = NULL, code), baseenv()), class = "situater")
  structure(list(object = object, situate = situate), class = c(paste0("bundled_", name), "bundle"))
}
bundled_fit <- function(fit) {
  names <- if (is.null(fit$fit$feature_names)) NULL else fit$fit$feature_names
  code <- bquote({res$feature_names <- .(names); res})
  fit$fit <- wrapped(xgboost::xgb.save.raw(fit$fit, raw_format = "ubj"), "xgb.Booster", code)
  wrapped(fit, "model_fit")
}
bundled <- function(flow) {
  flow$fit$fit <- bundled_fit(flow$fit$fit)
  flow$pre$mold$blueprint$recipe <- wrapped(flow$pre$mold$blueprint$recipe, "recipe")
  wrapped(flow, "workflow")
}

CASES <- list(
  caret_two_classes = function() case(by_formula(sold ~ ., of("sold"))),
  caret_three_classes = function() case(by_formula(grade ~ ., of("grade"), method = "xgbDART")),
  caret_terms = function() case(by_formula(
    log(price) ~ 0 + member + home * gain + size:city + log(income) + I(age^2 / 3) + sqrt(`lot area`) +
      I(gain > 0) + log10(income) + factor(visits) + home:size:age, gappy, method = "xgbLinear"),
    rows[rows$visits %in% c(gappy$visits, NA), ]),
  caret_blank_level = function() {
    blanked <- function(d) transform(d, city = ifelse(city == "Oslo", "", city))
    case(by_formula(price ~ gain + factor(city), blanked(gappy)), blanked(rows))
  },
  caret_contrasts = function() case(by_formula(
    price ~ home + city + size + member, gappy,
    contrasts = list(home = "contr.sum", city = contr.helmert(5), size = "contr.SAS", member = "contr.helmert"))),
  caret_standardized = function() case(by_formula(
    sold ~ ., cbind(of("sold"), flat = 1),
    preProcess = c("zv", "corr", "YeoJohnson", "center", "scale", "medianImpute")), cbind(rows, flat = 1)),
  caret_xy = function() case(trained(
    x = gappy[NUMBERS], y = gappy$grade, preProcess = c("YeoJohnson", "range"),
    control = list(preProcOptions = list(rangeBounds = c(-1, 2)))), rows[NUMBERS]),
  caret_matrix = function() case(trained(
    x = as.matrix(complete[c("gain", "visits")]), y = complete$price, preProcess = "expoTrans"),
    rows[c("gain", "visits")]),
  caret_box_cox = function() case(by_formula(
    price ~ age + income + `lot area` + I(income^-0.5) + I(age^3), complete, preProcess = "BoxCox")),
  caret_integers = function() case(trained(x = gappy[c("age", "member")], y = gappy$price), rows[c("age", "member")]),
  caret_recipe = function() case(trained(
    steps_for("sold") |> step_rm(day) |> step_novel(home) |> step_other(city, threshold = 0.1) |>
      step_impute_mode(city) |>
      step_dummy(all_nominal_predictors()) |> step_center(income), data = of("sold")), strangers),
  caret_pca = function() refused(by_formula(price ~ age + gain, complete, preProcess = "pca")),
  caret_poly = function() refused(by_formula(price ~ poly(age, 2), complete)),
  caret_bounds = function() refused(by_formula(
    price ~ age + gain, complete, control = list(predictionBounds = c(0, NA)))),
  caret_lm = function() refused(caret::train(
    price ~ age, complete, method = "lm", trControl = caret::trainControl("none"))),

  parsnip_formula = function() case(fit(
    boosted("sold"), sold ~ . + home:gain, subset(of("sold", complete), select = -day))),
  parsnip_second_event = function() case(fit_xy(
    boosted("sold", event_level = "second"), gappy[NUMBERS], gappy$sold), rows[NUMBERS]),
  parsnip_integers = function() {
    integers <- function(d) data.frame(age = d$age, visits = as.integer(d$visits))
    case(fit_xy(boosted("price"), integers(gappy), gappy$price + 9 * is.na(gappy$age)), integers(rows))
  },
  parsnip_dart = function() case(fit(
    boosted("grade", booster = "dart", rate_drop = 0.3), grade ~ age + gain + home, complete)),
  parsnip_bundle = function() {
    model <- fit_xy(boosted("price"), gappy[NUMBERS], gappy$price)
    case(model, rows[NUMBERS], bundled_fit(model))
  },
  parsnip_codes = function() refused(fit(boosted("price"), price ~ age + as.numeric(home), complete)),
  parsnip_lm = function() refused(fit(linear_reg(), price ~ age, complete)),

  workflow_formula = function() case(fit(
    workflow(grade ~ member + city + home * gain + size + log(income) + `lot area` + day, boosted("grade")),
    gappy), strangers),
  workflow_variables = function() case(fit(
    add_variables(workflow(spec = boosted("sold")), sold, all_of(NUMBERS)), gappy)),
  workflow_two_formulas = function() case(fit(
    workflow() |> add_variables(price, c(age, home, gain)) |>
      add_model(boosted("price"), formula = price ~ home + age:gain), complete)),
  workflow_untrained = function() refused(workflow(price ~ age, boosted("price"))),
  recipe_levels = function() case(flow(
    steps_for("sold") |> step_rm(day, member) |> step_novel(city, home) |> step_unknown(city, home, size) |>
      step_other(city, threshold = 0.1) |> step_dummy(all_nominal_predictors(), sparse = "no") |>
      step_zv(all_predictors()), "sold"), strangers),
  recipe_novel_allowed = function() case(flow(
    steps_for("grade") |> step_rm(day, member) |> step_novel(home) |> step_unknown(city) |> step_impute_mode(size) |>
      step_dummy(all_nominal_predictors(), one_hot = TRUE, sparse = "no"), "grade",
    blueprint = hardhat::default_recipe_blueprint(allow_novel_levels = TRUE)), strangers),
  recipe_numbers = function() case(flow(
    recipe(price ~ age + income + gain + visits + `lot area`, gappy) |>
      step_mutate(a = income, b = income, c = gain, d = gain, e = `lot area`, f = gain, g = age, h = income, flat = visits * 0) |>
      step_impute_mean(age, gain) |> step_impute_median(visits, income, e) |> step_log(a, base = 10) |>
      step_log(b, base = 3, offset = 1) |> step_log(c, signed = TRUE) |> step_YeoJohnson(d, visits) |>
      step_BoxCox(income, e) |> step_range(f, min = -1, max = 2) |> step_range(g, clipping = FALSE) |>
      step_sqrt(h) |> step_nzv(all_predictors()) |> step_center(a) |> step_scale(b, factor = 2) |>
      step_normalize(age, gain, `lot area`) |> step_log(age, skip = TRUE, offset = 9) |>
      step_corr(b, h, threshold = 0.5))),
  recipe_integers = function() case(flow(
    steps_for("price") |> step_rm(day) |> step_integer(city, visits, member) |>
      step_integer(home, size, age, zero_based = TRUE)), strangers),
  recipe_dates = function() case(flow(
    steps_for("price") |> step_date(day, keep_original_cols = FALSE, features = c(
      "year", "doy", "mday", "week", "decimal", "quarter", "semester", "dow", "month")) |>
      step_interact(~ size:gain + member:gain) |> step_rm(member) |> step_relevel(home, ref_level = "own") |> step_indicate_na(age, home) |>
      step_dummy(all_nominal_predictors(), sparse = "no") |>
      step_interact(~ starts_with("home_"):gain + age:`lot area`:income))),
  recipe_mutate = function() case(flow(
    steps_for("price") |> step_mutate(
      visits = factor(visits), ratio = income / (`lot area` + 1), north = city == "Oslo", kind = home,
      roof = as.numeric(home %in% c("own", "rent")), old = ifelse(age > 50 & !member, 1, 0), day = NULL) |>
      step_mutate(member = as.integer(member), north = north + 0) |>
      step_string2factor(city) |> step_other(kind, threshold = 0.33) |>
      step_dummy(all_nominal_predictors(), sparse = "no")), strangers),
  recipe_sparse = function() case(flow(
    steps_for("sold") |> step_rm(day, member) |> step_dummy(home, city, sparse = "yes") |>
      step_dummy(size) |> step_scale(starts_with("home")) |> step_center(starts_with("city")), "sold"), strangers),
  recipe_sparse_lost = function() case(flow(
    steps_for("price") |> step_rm(day, member, size) |> step_dummy(home, city, sparse = "yes") |>
      step_normalize(all_predictors()))),
  recipe_sparse_blueprint = function() case(flow(
    steps_for("price") |> step_rm(day, member) |> step_dummy(all_nominal_predictors(), sparse = "no"),
    blueprint = hardhat::default_recipe_blueprint(composition = "dgCMatrix"))),
  recipe_sparse_chosen = function() {
    many <- data.frame(id = sample(sprintf("k%03d", 1:300), 3000, TRUE), gain = rnorm(3000))
    many$price <- many$gain + 5 * (many$id < "k004")
    rec <- step_dummy(recipe(price ~ ., many), id)
    case(fit(workflow(rec, boosted("price")), many), many[order(many$id)[1:60], ])
  },
  recipe_bundle = function() {
    model <- flow(
      steps_for("sold") |> step_rm(day, member) |> step_dummy(all_nominal_predictors()), "sold",
      spec = boosted("sold", validation = 0.2, stop_iter = 2))
    case(model, saved = bundled(model))
  },
  recipe_all_integers = function() case(flow(
    recipe(price ~ age + home + size, gappy) |> step_integer(home, size) |> step_impute_mean(age))),
  recipe_number_and_factor = function() refused(flow(
    numbers_only() |> step_mutate(years = factor(age)) |> step_dummy(years))),
  recipe_local_time = function() {
    d <- cbind(gappy, at = as.POSIXct("2024-01-01", "Europe/Oslo") + 1e5 * seq_len(nrow(gappy)))
    refused(flow(step_date(recipe(price ~ at, d), at, features = "doy", keep_original_cols = FALSE), d = d))
  },
  recipe_timestamps = function() {
    timed <- function(d) cbind(d, at = .POSIXct(86400 * (as.numeric(d$day) - 5000) + 3661, "UTC"))
    d <- timed(gappy)
    rec <- step_date(recipe(price ~ at, d), at, features = c("dow", "month", "decimal", "mday"),
                     abbr = FALSE, ordinal = TRUE, keep_original_cols = FALSE)
    case(flow(step_dummy(rec, all_nominal_predictors()), d = d), timed(rows))
  },
  recipe_functions = function() case(flow(
    recipe(price ~ age + gain + income + home, gappy) |> step_mutate(
      a = log2(income) + log1p(income) + log(income, base = 7) + exp(gain / 9) + income^-0.3,
      b = pmin(floor(gain), 2) * pmax(ceiling(gain), -1) + sign(gain) - abs(-gain),
      c = as.numeric(gain >= 1 | age <= 30), d = dplyr::if_else(is.na(gain), 9, gain),
      e = as.integer(income) * age * 1000L, f = (home != "own") + (age == 40) + (age < 60),
      twice = 2 * age, gone = ifelse(gain > 4, gain, NA)) |>
      step_filter_missing(all_predictors(), threshold = 0.6) |>
      step_dummy(home, contrasts = "contr.helmert") |> step_impute_median(age, twice) |>
      step_lincomb(age, twice) )),
  recipe_naomit = function() case(flow(step_naomit(numbers_only(), age, skip = FALSE)), rows[!is.na(rows$age), ]),
  recipe_pca = function() refused(flow(step_pca(numbers_only(), age, gain), d = complete)),
  recipe_whole_column = function() refused(flow(step_mutate(numbers_only(), z = gain - mean(gain)))),
  recipe_naming = function() refused(flow(
    step_dummy(recipe(price ~ home, gappy), home, naming = function(var, lvl, ...) lvl))),

  mlr3_two_classes = function() case(learnt("sold")),
  mlr3_positive = function() case(learnt("sold", positive = "no")),
  mlr3_three_classes = function() case(learnt("grade", booster = "dart", rate_drop = 0.3)),
  mlr3_linear = function() case(learnt("price", booster = "gblinear")),
  mlr3_rounds = function() refused(learnt("price", iterationrange = c(1, 3))),
  mlr3_featureless = function() refused(mlr3::lrn("regr.featureless"))
)
