# Every call from Python goes through this, so that errors and warnings return as text.
attempt <- function(f, arguments) {
  warned <- character()
  # Bytes that are not UTF-8 would be lost on the way to Python, and the message with them.
  text <- function(condition) {
    iconv(paste(conditionMessage(condition), collapse = " "), "UTF-8", "UTF-8", sub = "?")
  }
  note <- function(condition) {
    warned <<- union(warned, text(condition))
    tryInvokeRestart("muffleWarning")
  }
  tryCatch(
    {
      value <- withCallingHandlers(do.call(f, arguments), warning = note)
      list(value = value, warnings = head(warned, 5))
    },
    error = function(condition) list(error = text(condition))
  )
}

# Returns those that cannot be loaded.
require_packages <- function(packages) {
  packages <- as.character(packages)
  packages[!suppressWarnings(vapply(packages, requireNamespace, NA, quietly = TRUE))]
}
