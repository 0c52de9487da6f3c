# Writes what out.rds holds as JSON, for test_export.py.
suppressMessages(library(SummarizedExperiment))
se <- readRDS("out.rds")
stopifnot(validObject(se))
columns <- function(table) {
  lapply(Filter(is.atomic, as.list(table)), function(x) {
    list(class = jsonlite::unbox(class(x)[1]), values = x)
  })
}
tables <- list(
  obs = colData(se), var = rowData(se), obsm = se$table, varm = rowData(se)$table,
  uns = metadata(se)$inner$table
)
found <- list(
  assays = assayNames(se), tables = lapply(tables, columns),
  day = metadata(se)$day, days = metadata(se)$days
)
writeLines(jsonlite::toJSON(found, na = "null", digits = NA), "out.json", useBytes = TRUE)
