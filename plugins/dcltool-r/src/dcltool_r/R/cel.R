# What a CEL file says of its chip.
cel_chip <- function(file) {
  header <- affyio::read.celfile.header(file)
  list(name = header[[1]], size = as.double(header[[2]]))
}

# The package in which Bioconductor ships a chip's layout, and whether it is installed.
cdf_package <- function(chip) {
  name <- affy::cleancdfname(chip)
  list(name = name, installed = as.double(name %in% .packages(all.available = TRUE)))
}

rma_values <- function(files, cdf, package) {
  library(affy) # It sets its options only when attached.
  layout <- if (is.null(cdf)) {
    getExportedValue(package, package)
  } else {
    makecdfenv::make.cdf.env(basename(cdf), dirname(cdf), verbose = FALSE)
  }
  # affy would go on to download a layout that it does not find. It may look in this one place.
  settings <- getOption("BioC")
  settings$affy$probesloc <- list(list(what = "environment", where = list2env(list(layout = layout))))
  options(BioC = settings)
  values <- Biobase::exprs(suppressWarnings(affy::just.rma(filenames = files, cdfname = "layout")))
  list(values = values, features = rownames(values))
}
