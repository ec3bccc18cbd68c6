# Runs a user's script, keeping what goes into and comes out of each call that pyport can replay.
# calls.R says which calls, and what to keep. Both are loaded, with parts.R, into an environment of
# their own, where the script can neither remove nor mask them.

state <- new.env()
state$calls <- list()
state$inputs <- list()
state$open <- character()  # the traced functions that are running, outermost first

trace_script <- function(path, seed) {
  state$path <- path
  state$seed <- seed
  setwd(dirname(path))
  # Whatever the script installs or plots goes with the session.
  .libPaths(c(tempdir(), .libPaths()))
  options(device = function(...) grDevices::pdf(NULL))
  compiler::enableJIT(2)  # a compiled top-level loop would lose its line numbers
  for (package in names(traced)) {
    if (isNamespaceLoaded(package)) {
      trace_package(package)
    } else {
      setHook(packageEvent(package, "onLoad"), function(package, ...) trace_package(package))
    }
  }
  for (name in c("q", "quit")) {
    rebind("base", name, function(save = "default", status = 0, ...) invokeRestart("quit", status))
  }
  set.seed(seed)
  failure <- tryCatch(withRestarts(run_script(path), quit = function(status) {
    if (status != 0) stop("the script quit with status ", status)
  }), error = function(error) {
    list(message = conditionMessage(error), line = state$line, package = error$package)
  })
  state$open <- "the tracer"
  list(failure = failure, calls = state$calls, r = describe_r(),
       inputs = lapply(state$inputs, function(input) input$parts(input$value)))
}

# As Rscript does it: each expression in the global environment, printing what is visible.
run_script <- function(path) {
  expressions <- parse(path, keep.source = TRUE, encoding = "UTF-8")
  for (i in seq_along(expressions)) {
    state$line <- attr(expressions, "srcref")[[i]][1]
    result <- withVisible(eval(expressions[[i]], globalenv()))
    if (result$visible) eval(quote(base::print(value)), result, globalenv())
  }
  NULL
}

# Each function gets a new first line and keeps its own frame, as under trace(). A wrapper would
# change what match.call(), missing() and parent.frame() tell it.
trace_package <- function(package) {
  for (name in intersect(names(traced[[package]]), names(asNamespace(package)))) {
    f <- get(name, asNamespace(package))
    body(f) <- bquote({
      .traced <- .(enter)(.(package), .(name), environment(), parent.frame(), sys.call())
      on.exit(.(leave)(.traced, returnValue(.(state))), add = TRUE)
      .(adding_exits(body(f)))
    })
    rebind(package, name, f)
  }
}

# The function's own on.exit() must not replace the tracer's.
adding_exits <- function(code) {
  if (identical(code[[1]], quote(on.exit))) code$add <- TRUE
  for (i in seq_along(code)) if (is.call(code[[i]])) code[[i]] <- adding_exits(code[[i]])
  code
}

# A function is reached through its namespace, its attached package or a generic's method table.
rebind <- function(package, name, f) {
  attached <- lapply(intersect(paste0("package:", package), search()), as.environment)
  generics <- lapply(c(package, "stats"), function(home) asNamespace(home)$.__S3MethodsTable__.)
  for (place in c(asNamespace(package), attached, generics)) {
    if (exists(name, place, inherits = FALSE)) {
      locked <- bindingIsLocked(name, place)
      unlockBinding(name, place)
      assign(name, f, place)
      if (locked) lockBinding(name, place)
    }
  }
}

enter <- function(package, name, frame, caller, call) {
  # xgboost() only prepares a call to xgb.train, so that is the one to keep.
  if (any(state$open != "xgboost")) return(NULL)
  if (name %in% encoders && !from_script(caller, call)) return(NULL)
  # The arguments come first, since they may hold traced calls or draw random numbers.
  names <- setdiff(names(formals(get(name, asNamespace(package)))), "...")
  supplied <- Filter(function(arg) !eval(call("missing", as.name(arg)), frame), names)
  given <- c(mget(supplied, frame), if ("..." %in% names(frame)) eval(quote(list(...)), frame))
  if (!exists(".Random.seed", globalenv())) set.seed(state$seed)
  entry <- list(keep = traced[[package]][[name]], name = name, within = length(state$open) > 0,
                given = given, frame = frame, seed = globalenv()$.Random.seed, line = script_line())
  state$open <- c(state$open, name)
  entry
}

# `result` is `state` itself if the call ended in an error.
leave <- function(entry, result) {
  if (is.null(entry)) return()
  on.exit(state$open <- state$open[-length(state$open)])
  if (identical(result, state)) return()
  kept <- tryCatch(suppressWarnings(entry$keep(entry, result)),
                   error = function(error) list(unchecked = conditionMessage(error)))
  if (is.null(kept) || (entry$within && entry$name != "xgb.train")) return()
  name <- if (entry$within) "xgboost" else sub("[.](default|xgb[.]Booster)$", "", entry$name)
  state$calls <- c(state$calls, list(c(list(name = name, line = entry$line), kept)))
}

# Packages such as stats and ggplot2 build model matrices for their own ends.
from_script <- function(caller, call) {
  !isNamespace(topenv(caller)) || identical(call[[1]], quote(FUN))
}

script_line <- function() {
  places <- Filter(function(srcref) identical(attr(srcref, "srcfile")$filename, state$path),
                   lapply(sys.calls(), attr, "srcref"))
  if (length(places) > 0) places[[length(places)]][1] else state$line
}

# The number of a call's input, which is kept once however many calls share it.
input <- function(value, parts) {
  found <- Position(function(known) identical(known$value, value, num.eq = FALSE), state$inputs)
  if (!is.na(found)) return(found)
  state$inputs <- c(state$inputs, list(list(value = value, parts = parts)))
  length(state$inputs)
}
