# A script, or an R Markdown or Quarto document, as the statements that it runs.
# Each has its `code`, its `first` and `last` lines, and in a document its chunk's `options`.

chunk_start <- "^[ \t>]*```+\\s*\\{[rR]([ ,].*)?\\}\\s*$"

read_program <- function(path) {
  lines <- readLines(path, warn = FALSE, encoding = "UTF-8")
  lines <- sub("^\ufeff", "", iconv(lines, "UTF-8", "UTF-8", sub = "byte"))
  srcfile <- srcfilecopy(path, lines)
  document <- grepl("[.][rq]md$", path, ignore.case = TRUE) ||
    (any(grepl(chunk_start, lines)) && !grepl("[.]r$", path, ignore.case = TRUE))
  statements <- if (document) document_statements(lines, srcfile) else parsed(lines, 1L, srcfile)
  list(statements = statements, lines = lines, document = document,
       has_params = document && any(startsWith(lines, "params:")))
}

parsed <- function(code, first, srcfile, options = NULL) {
  expressions <- parse(text = c(character(first - 1L), code), srcfile = srcfile,
                       keep.source = TRUE, encoding = "UTF-8")
  Map(function(i, srcref) {
    list(code = expressions[[i]], srcref = srcref, first = srcref[1], last = srcref[3],
         options = options, opens_chunk = i == 1 && !is.null(options))
  }, seq_along(expressions), as.list(attr(expressions, "srcref")))
}

document_statements <- function(lines, srcfile) {
  statements <- list()
  # What does not parse is an error only if it is to be evaluated.
  add <- function(code, first, options) {
    found <- tryCatch(parsed(code, first, srcfile, options), error = function(error) {
      parsed(sprintf("stop(%s)", deparse(conditionMessage(error))), first, srcfile, options)
    })
    statements <<- c(statements, found)
  }
  fences <- c(grep("^[ \t>]*```+\\s*(\\{.*\\}\\s*)?$", lines), length(lines) + 1L)
  at <- 1L
  while (at <= length(lines)) {
    if (grepl("^[ \t>]*```+\\s*\\{[A-Za-z].*\\}\\s*$", lines[at])) {
      end <- fences[fences > at][1]
      if (grepl(chunk_start, lines[at])) {
        code <- lines[seq_len(end - at - 1L) + at]
        if (grepl("^\\s*>", lines[at])) code <- sub("^[ \t>]*", "", code)
        options <- chunk_options(lines[at], code)
        add(if (is.null(options$child)) code else "invisible()", at + 1L, options)
      }
      at <- end
    } else {
      inline <- regmatches(lines[at], gregexpr("`(r|\\{r\\}) [^`]+`", lines[at]))[[1]]
      for (code in inline) add(gsub("^`\\S+ |`$", "", code), at, list())
      at <- at + 1L
    }
  }
  statements
}

# The options that decide what runs, unevaluated, from the header or from lines that start "#|".
chunk_options <- function(header, code) {
  options <- list()
  header <- sub("^[^{]*\\{[rR][ ,]*(.*)\\}\\s*$", "\\1", header)
  header <- sub("^[^=,]*(,|$)|^[^=, ]+ +(?=[^= ])", "", header, perl = TRUE)  # the label
  try(options <- as.list(str2lang(sprintf("list(%s)", header)))[-1], silent = TRUE)
  pattern <- "^\\s*#\\|\\s*(eval|error|child)\\s*[:=]\\s*(!expr\\s+)?(.*?),?\\s*$"
  for (found in Filter(length, regmatches(code, regexec(pattern, code, perl = TRUE)))) {
    flag <- c(true = TRUE, yes = TRUE, false = FALSE, no = FALSE)[tolower(found[4])]
    options[[found[2]]] <- if (is.na(flag)) parse(text = found[4])[[1]] else unname(flag)
  }
  options[intersect(names(options), c("eval", "error", "child"))]
}
