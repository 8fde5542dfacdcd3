# Set knitr up as rmarkdown would, and log what each chunk shows. knit.R runs this among its names.
HEAVY_SVG <- 1e6 # bytes; a plot of so many points is quicker and smaller as pixels
RASTER_DPI <- 250
PAGED_ROWS <- 10
started <- Sys.time()

knitr::render_markdown()
knitr::opts_knit$set(
  root.dir = getwd(),
  rmarkdown.pandoc.to = settings$to,
  rmarkdown.version = 2,
  rmarkdown.runtime = "static"
)
knitr::opts_chunk$set(settings$chunk)
knitr::opts_chunk$set(reroll = TRUE, screenshot.force = FALSE)
options(width = 76, xtable.comment = FALSE)

# rmarkdown need not be installed, and is loaded only if a chunk asks for it.
setHook(packageEvent("rmarkdown", "onLoad"), function(...) {
  namespace <- asNamespace("rmarkdown")
  unlockBinding("metadata", namespace)
  assign("metadata", settings$metadata, namespace)
})

as_kable <- function(x, note = NULL) {
  knitr::asis_output(paste(c("", "", knitr::kable(x), "", note, "", ""), collapse = "\n"))
}
print_frame <- switch(settings$df_print,
  kable = as_kable,
  tibble = function(x) print(tibble::as_tibble(x)),
  paged = function(x) { # paper has only the first page
    if (isFALSE(knitr::opts_current$get("paged.print"))) return(print(x))
    note <- if (nrow(x) > PAGED_ROWS) sprintf("The first %d of %d rows.", PAGED_ROWS, nrow(x))
    as_kable(utils::head(x, PAGED_ROWS), note)
  }
)
use_print_frame <- function(...) {
  registerS3method("knit_print", "data.frame", function(x, ...) print_frame(x), asNamespace("knitr"))
}
if (!is.null(print_frame)) {
  use_print_frame()
  setHook(packageEvent("rmarkdown", "onLoad"), use_print_frame) # which brings a method of its own
}

# CRAN's R for macOS has no SVG device without XQuartz: svg() only warns. Its PNG device needs none.
invisible(try(suppressWarnings(grDevices::svg(here("ruler.svg"))), silent = TRUE))
has_svg <- names(grDevices::dev.cur()) == "svg"
if (has_svg) grDevices::dev.off()
plot_format <- if (has_svg) "svg" else "png"

# A title that fits in Helvetica must fit in this computer's font. If that is wider, so is the canvas.
text_width <- function(device, file) {
  device(file)
  on.exit(grDevices::dev.off())
  graphics::strwidth("The quick brown fox, 0123, jumps over the lazy dog", "inches", font = 2)
}
ruler <- if (has_svg) grDevices::svg else grDevices::png
widening <- text_width(ruler, here("ruler")) / text_width(grDevices::pdf, NULL)
if (widening < 1.02) widening <- 1

knitr::opts_hooks$set(reroll = function(options) {
  if (!isFALSE(options$eval) && options$engine == "R") {
    log_event("evaluated",
      code = options$code, included = isTRUE(options$include),
      in_child = isTRUE(knitr::opts_knit$get("child"))
    )
  }
  options$dev <- plot_format
  options$fig.ext <- plot_format
  if (!has_svg) options$dpi <- RASTER_DPI
  options$fig.path <- here(sprintf("figure-%d-", logged))
  options$fig.retina <- 1
  options["dev.args"] <- list(options$dev.args[names(options$dev.args) %in% c("pointsize", "family", "bg")])
  for (size in c("fig.width", "fig.height", "fig.dim")) {
    if (is.numeric(options[[size]])) options[[size]] <- options[[size]] * widening
  }
  options$cache <- FALSE
  # Quarto's own options, which knitr does not know.
  if (length(options$yaml.code)) { # knitr lets `warning` overrule a `message` typed beside it
    typed <- knitr::partition_chunk("r", options$yaml.code)$options[["message"]]
    if (!is.null(typed)) options$message <- eval(typed, document)
  }
  if (identical(options[["output"]], "asis")) options$results <- "asis"
  if (isFALSE(options[["output"]])) {
    options[c("results", "fig.show", "warning", "message")] <- list("hide", "hide", FALSE, FALSE)
  }
  if (identical(options$echo, "fenced")) options$echo <- TRUE
  options
})

# What a chunk shows goes in the log. A mark keeps its place among the Markdown that it prints.
shown <- function(kind, ...) sprintf("<!-- reroll output %d -->", log_event(kind, ...))

printed <- function(kind) {
  force(kind)
  function(x, options) {
    if (kind == "text" && identical(options$results, "asis")) return(x)
    lines <- strsplit(paste(x, collapse = ""), "\n", fixed = TRUE)[[1]]
    if (length(lines) > settings$lines) lines <- c(utils::head(lines, settings$lines), settings$cut)
    shown(kind, text = lines, collapse = isTRUE(options$collapse))
  }
}

show_code <- function(x, options) {
  if (isTRUE(options$prompt)) {
    x <- paste0(getOption("prompt"), gsub("\n", paste0("\n", getOption("continue")), x))
  }
  shown("code", text = x, language = tolower(options$engine), collapse = isTRUE(options$collapse))
}

last_plot <- NULL
keep_plot <- function(plot) last_plot <<- plot
watch("replayPlot", bquote(.(keep_plot)(x)), "grDevices")

as_pixels <- function(path, options) {
  path <- sub("svg$", "png", path)
  size <- list(width = options$fig.width, height = options$fig.height, units = "in", res = RASTER_DPI)
  do.call(grDevices::png, c(list(path, type = "cairo"), size, options$dev.args))
  on.exit(grDevices::dev.off())
  grDevices::replayPlot(last_plot)
  path
}

show_plot <- function(x, options) {
  is_drawn <- startsWith(x, here("figure-"))
  path <- x
  if (is_drawn && has_svg && file.size(x) > HEAVY_SVG) path <- as_pixels(x, options)
  if (!is_drawn && file_test("-f", x)) {
    log_event(if (file.mtime(x) >= started) "written" else "read", path = normalizePath(x))
    path <- tempfile(fileext = paste0(".", tools::file_ext(x))) # a later chunk may save over it
    file.copy(x, path)
  }
  text <- function(name) one_line(stats::na.omit(options[[name]]))
  shown("image",
    path = path, address = x, label = text("label"),
    number = if (isTRUE(options$fig.num > 1)) options$fig.cur,
    caption = text("fig.cap"), subcaption = text("fig.subcap"), alt = text("fig.alt"),
    width = text("out.width"), height = text("out.height"), align = text("fig.align"),
    inches = if (is_drawn) options$fig.width / widening,
    held = identical(options$fig.show, "hold")
  )
}

# knitr's digits, with powers of ten in the one form that is right both in math and outside it.
knitr_inline <- knitr::knit_hooks$get("inline")
show_inline <- function(x) {
  force(x)
  knitr::opts_knit$set(rmarkdown.pandoc.to = "latex")
  on.exit(knitr::opts_knit$set(rmarkdown.pandoc.to = settings$to))
  knitr_inline(x)
}

knitr::knit_hooks$set(
  source = show_code, output = printed("text"), message = printed("warning"),
  warning = printed("warning"), error = printed("error"), plot = show_plot, inline = show_inline
)
