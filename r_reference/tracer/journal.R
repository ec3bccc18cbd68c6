# What a process has seen, in two files that pyport/verify/tracing/journal.py reads. Each
# process adds to its own as it goes, so nothing is lost when a worker is ended without warning.

state <- new.env()
state$values <- new.env()
state$held <- 0

open_file <- file  # as it is before the tracer watches it
MOST_HELD <- 2^28

process_name <- function() {
  if (!identical(state$pid, Sys.getpid())) {  # a new process, or a fork of this one
    state$pid <- Sys.getpid()
    state$process <- sprintf("%.0f.%d", as.numeric(Sys.time()) * 1e6, state$pid)
    state$count <- 0L
  }
  state$process
}

next_name <- function(kind) {
  process <- process_name()
  state$count <- state$count + 1L
  sprintf("%s-%s-%d", kind, process, state$count)
}

# No file is left open, since the script may close all connections, or fork.
append_to <- function(kind) {
  open_file(sprintf("%s/%s-%s", settings$journal, kind, process_name()), "ab")
}

# Version 2 spells out lazy vectors.
serialized <- function(object, connection) serialize(object, connection, xdr = FALSE, version = 2)

# A value's name says in which file it lies, and between which bytes.
write_value <- function(value) {
  force(value)  # which may write values of its own
  connection <- append_to("values")
  on.exit(close(connection))
  seek.connection(connection, 0, "end")
  start <- seek.connection(connection)
  serialized(value, connection)
  sprintf("values-%s %.0f %.0f", state$process, start, seek.connection(connection))
}

write_event <- function(event) {
  bytes <- serialized(event, NULL)
  connection <- append_to("events")
  on.exit(close(connection))
  writeBin(c(writeBin(length(bytes), raw(), endian = "little"), bytes), connection)
}

in_worker <- function() !identical(state$script_pid, Sys.getpid())

# The number and the first line of the statement that the script is at.
now <- function() {
  if (!in_worker()) return(state$now)
  connection <- open_file(file.path(settings$journal, "now"), "rb")
  on.exit(close(connection))
  c(readBin(connection, "integer", 2), 1L, 1L)[1:2]
}

set_now <- function(statement, line) {
  state$now <- as.integer(c(statement, line))
  connection <- open_file(file.path(settings$journal, "now"), "wb")
  on.exit(close(connection))
  writeBin(state$now, connection)
}

record <- function(event, fields) {
  place <- list(event = event, statement = now()[1] - 1L, worker = in_worker(),
                time = as.numeric(Sys.time()))
  write_event(c(place, fields))
}

# The name under which a vector is kept. It is written once, however many calls share it.
keep <- function(value) {
  if (is.null(value)) return(NULL)
  key <- paste(c(typeof(value), length(value), spread(unclass(value), 12)), collapse = " ")
  if (is.character(value)) key <- substr(iconv(key, to = "ASCII", sub = "?"), 1, 400)
  for (known in state$values[[key]]) {
    if (identical(known$value, value, num.eq = FALSE)) return(known$name)
  }
  stored <- value
  if (is.character(value)) {  # far quicker to read as codes
    levels <- unique(as.vector(value))
    stored <- list(text = enc2utf8(levels), codes = match(value, levels))
  }
  name <- write_value(stored)
  size <- 8 * length(value)
  state$written <- sum(state$written, size)
  state$held <- state$held + size
  if (state$held > MOST_HELD) {
    state$values <- new.env()
    state$held <- size
  }
  if (!is.matrix(value)) {  # a copy, since data.table may change a column or its names in place
    value <- `attributes<-`(.subset(value, seq_along(value)), attributes(value))
  }
  state$values[[key]] <- c(list(list(value = value, name = name)), state$values[[key]])
  name
}

# Up to `count` elements, evenly spaced from the second, which in .Random.seed is the position.
spread <- function(values, count) {
  n <- length(values)
  step <- (n - 2) %/% (count - 1)
  .subset(values, if (n <= count) seq_len(n) else 2 + (seq_len(count) - 1) * step)
}

is_column <- function(x) is.atomic(x) && !is.null(x) && !is.complex(x) && !is.raw(x) && NCOL(x) == 1

keep_column <- function(column) {
  meaningful <- intersect(names(attributes(column)), c("levels", "class", "tzone", "units"))
  attributes(column) <- attributes(column)[meaningful]
  keep(column)
}

# Columns that are lists, tables or wider matrices are left out.
keep_table <- function(table) {
  columns <- Filter(is_column, as.list(table))
  list(rows = nrow(table), names = keep(names(columns)),
       columns = I(vapply(columns, keep_column, "", USE.NAMES = FALSE)))
}

keep_matrix <- function(x) {
  about <- list(size = dim(x), names = keep(colnames(x)))
  if (is.matrix(x)) return(c(about, dense = keep(x)))
  by_row <- inherits(x, "dgRMatrix")
  if (!by_row && !inherits(x, "dgCMatrix")) {
    x <- Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), x)
  }
  c(about, list(by_row = by_row, starts = keep(x@p), places = keep(if (by_row) x@j else x@i),
                entries = keep(x@x)))
}

keep_file <- function(path) {
  name <- next_name("file")
  file.copy(path, file.path(settings$journal, name), copy.mode = FALSE)
  name
}
