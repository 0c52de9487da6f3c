# Build the value that rds/writer.py describes.
restore <- function(described) {
  if (is.null(described)) {
    return(NULL)
  }
  value <- described$value
  switch(described$type,
    list = lapply(value, restore),
    # Not through DataFrame(), which splits a matrix into columns and rewrites names.
    table = S4Vectors::new2("DFrame",
      listData = lapply(value, restore), rownames = described$rows, nrows = length(described$rows)
    ),
    factor = structure(replace(value, value == 0L, NA),
      levels = described$levels, class = c(if (described$ordered) "ordered", "factor")
    ),
    structure(as.vector(with_na(value), described$type), dim = described$dim)
  )
}

with_na <- function(x) if (is.double(x)) replace(x, is.nan(x), NA) else x

write_experiment <- function(path, assays, samples, features, metadata) {
  names <- list(features$rows, samples$rows)
  experiment <- SummarizedExperiment::SummarizedExperiment(
    lapply(assays, function(x) structure(with_na(x), dimnames = names)),
    rowData = restore(features), colData = restore(samples), metadata = restore(metadata)
  )
  saveRDS(experiment, path)
}
