# Plain affy's RMA of the CEL files in a folder, and the same files in Affymetrix's other forms.
suppressMessages(library(affy))
folder <- commandArgs(TRUE)[1]
files <- list.files(folder, "CEL$", full.names = TRUE)
layout <- makecdfenv::make.cdf.env("Test3.CDF", folder, verbose = FALSE)
write.csv(exprs(rma(ReadAffy(filenames = files, cdfname = "layout"), verbose = FALSE)), "rma.csv")

for (file in files) {
  affxparser::convertCel(file, paste0("xda-", basename(file)))
  values <- affxparser::readCelIntensities(file)
  write(values, paste0(basename(file), ".txt"), ncolumns = 1)
}
cells <- lapply(sort(ls(layout)), function(name) data.frame(name, layout[[name]]))
write.csv(do.call(rbind, cells), "cells.csv")

# The layout as an installed package, named as Bioconductor names them.
dir.create("test3cdf/R", recursive = TRUE)
dir.create("test3cdf/inst")
saveRDS(layout, "test3cdf/inst/layout.rds")
writeLines("export(test3cdf)", "test3cdf/NAMESPACE")
writeLines("test3cdf <- readRDS('inst/layout.rds')", "test3cdf/R/layout.R")
writeLines(c("Package: test3cdf", "Version: 1.0"), "test3cdf/DESCRIPTION")
dir.create("library")
install.packages("test3cdf", "library", repos = NULL, type = "source", quiet = TRUE)
