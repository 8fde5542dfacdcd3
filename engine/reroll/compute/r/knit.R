# Knit a document's chunks. knitr.py writes them to the folder that is the first argument, and reads
# back what knitr made of them and a log of events. The second argument is this file's folder.
local({
  arguments <- commandArgs(trailingOnly = TRUE)
  scratch <- arguments[1]
  here <- function(name) file.path(scratch, name)
  settings <- eval(parse(here("settings.R"), encoding = "UTF-8"))
  document <- globalenv()
  one_line <- function(text) gsub("[\t\n]", " ", paste(text, collapse = " "))

  # An event is one line of JSON, whose values are all text. Gives its number.
  logged <- 0
  log_event <- function(event, ...) {
    fields <- vapply(list(event = event, ...), function(x) enc2utf8(paste(x, collapse = "\n")), "")
    fields <- gsub('(["\\\\])', "\\\\\\1", fields, useBytes = TRUE)
    fields <- gsub("\n", "\\\\n", fields, useBytes = TRUE)
    pairs <- paste0('"', c("event", names(list(...))), '":"', fields, '"', collapse = ",")
    cat("{", pairs, "}\n", sep = "", file = here("events"), append = TRUE)
    logged <<- logged + 1
    logged - 1
  }
  watch <- function(name, tracer, package = "base") {
    suppressMessages(trace(name, tracer, print = FALSE, where = asNamespace(package)))
  }

  # Attached, so that rm(list = ls()) in a chunk leaves them.
  given <- attach(NULL, name = "reroll")
  given$.reroll_mark <- function(number) {
    log_event("reached", chunk = number)
    sprintf("<!-- reroll chunk %d -->", number)
  }
  if (nzchar(settings$today)) given$Sys.Date <- function() as.Date(settings$today)
  # R compares text with a number as text, so that "1/6" < 0.5 is false.
  refusing_text <- function(compare) {
    force(compare)
    is_suspect <- function(x) is.character(x) && any(x %in% settings$number_texts)
    function(e1, e2) {
      text <- if (is.numeric(e2) && is_suspect(e1)) e1 else if (is.numeric(e1) && is_suspect(e2)) e2
      if (length(text)) {
        culprit <- intersect(text, settings$number_texts)[1]
        stop(simpleError(sprintf("the text '%s' is used as a number", culprit), sys.call()))
      }
      compare(e1, e2)
    }
  }
  if (length(settings$number_texts)) {
    for (name in c("<", "<=", ">", ">=", "==", "!=")) given[[name]] <- refusing_text(get(name, baseenv()))
    given$as.numeric <- given$as.double <- function(x, ...) {
      if (is.character(x)) {
        texts <- intersect(x, unlist(settings$number_texts))
        lost <- texts[is.na(suppressWarnings(base::as.numeric(texts)))]
        if (length(lost)) stop(sprintf("the text '%s' is used as a number", lost[1]))
      }
      base::as.numeric(x, ...)
    }
  }
  # Factors get their levels in the order of a dictionary, as on the author's own computer.
  if (capabilities("ICU")) icuSetCollate(locale = "en_US")

  sys.source(file.path(arguments[2], "knit_hooks.R"), environment())
  set.seed(settings$seed)

  # Which files the chunks open, so that `watch` and `batch` know when a result is stale.
  note_file <- function(path, mode) {
    if (!is.character(path) || length(path) != 1 || startsWith(path, scratch)) return()
    # R's packages may lie inside the project, as with renv.
    libraries <- paste0(normalizePath(c(R.home(), .libPaths()), "/"), "/")
    if (any(startsWith(normalizePath(path, "/", mustWork = FALSE), libraries))) return()
    if (grepl("^[wa]", mode[1])) {
      log_event("written", path = file.path(normalizePath(dirname(path), mustWork = FALSE), basename(path)))
    } else if (file_test("-f", path)) {
      log_event("read", path = normalizePath(path))
    }
  }
  for (opener in c("file", "gzfile")) watch(opener, bquote(.(note_file)(description, open)))

  note_seed <- function(frame, seed) {
    depth <- Position(function(other) identical(other, frame), sys.frames())
    caller <- sys.frame(sys.parents()[depth])
    call <- sys.call(depth)
    is_typed <- length(call) > 1 && is.numeric(call[[2]])
    if (is_typed || !isTRUE(seed == given$params$seed)) {
      by_package <- isNamespace(topenv(caller))
      log_event("seeded", call = one_line(deparse(call)), seed = seed, by_package = by_package)
    }
  }
  # set.seed(NULL) would start from the clock. RNGkind() needs no watch: it seeds from the stream.
  unseeded <- 0
  next_seed <- function() {
    unseeded <<- unseeded + 1
    (settings$seed + unseeded) %% .Machine$integer.max
  }
  watch("set.seed", bquote(
    if (is.null(seed)) seed <- .(next_seed)() else .(note_seed)(environment(), seed)
  ))

  fail <- function(error) {
    # R keeps no line numbers here, so the calls, innermost first, are looked for in the chunk.
    calls <- c(list(conditionCall(error)), rev(sys.calls()))
    calls <- vapply(Filter(is.call, calls), function(call) one_line(deparse(call, nlines = 1)), "")
    child <- if (isTRUE(knitr::opts_knit$get("child"))) knitr::current_input(dir = TRUE)
    log_event("failed", calls = calls, message = conditionMessage(error), child = child)
    quit(status = 1)
  }
  # Given the document's own name, knitr finds its children, and `current_input()` is true.
  knit <- function(part) {
    text <- readLines(here(paste0(part, ".Rmd")), encoding = "UTF-8")
    knitr::pat_md()
    knitr::knit(settings$input, here(paste0(part, ".md")), text = text, quiet = TRUE, envir = document)
  }
  withCallingHandlers(error = fail, {
    given$params <- eval(parse(here("params.R"), encoding = "UTF-8"), document)
    knit("body")
    knit("cover") # apart, since knit_exit() does not take the title with it
  })

  for (name in ls(document)) {
    value <- get(name, document)
    if (is.numeric(value) && length(value) %in% 1:1000) {
      log_event("result", name = name, values = sprintf("%.17g", as.numeric(value)))
    }
  }
  log_event("library", name = "R", version = as.character(getRversion()))
  used <- union(c("knitr", .packages()), intersect(unlist(settings$named_packages), loadedNamespaces()))
  for (name in sort(used)) {
    is_part_of_r <- identical(utils::packageDescription(name)$Priority, "base")
    if (!is_part_of_r) log_event("library", name = name, version = getNamespaceVersion(name))
  }
  invisible(log_event("finished"))
})
