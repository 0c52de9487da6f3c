# Checks the exports as R sees them, and saves them again, whole and subset.
suppressMessages(library(SummarizedExperiment))
se <- readRDS("awkward.rds")
names <- c(
  "007", "1A2", "A-1", "A.1", "IL-6 (pg/mL)", "P1;P2", "ACA+", "NA", "BCR/ABL", "\u03b2-\u00e9"
)
stopifnot(
  validObject(se), identical(colnames(se), names), identical(rownames(se), names),
  identical(se$text, names), identical(se[["007"]], 0:9), all(names %in% names(rowData(se))),
  identical(se$count, c(NA, 1:9)), identical(se$flag[1:2], c(NA, TRUE)), is.ordered(se$grade),
  identical(assay(se)["1A2", "007"], 1), identical(assay(se)["007", "007"], NA_real_)
)
saveRDS(se[names, names], "awkward-back.rds")

se <- readRDS("result.rds")
stopifnot(identical(dim(se[, 1:5]$X_pca), c(5L, 2L)), is.character(metadata(se)$dcltool$recipe))
saveRDS(se[rowData(se)$selected, ], "subset.rds")
rebuilt <- SummarizedExperiment(assay(se)[rowData(se)$selected, ], colData = colData(se))
saveRDS(rebuilt, "rebuilt.rds")
