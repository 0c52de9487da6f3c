# Writes the .rds files that test_rds.py reads, and edits its export as an R user would.
suppressMessages({
  library(SummarizedExperiment)
  library(Biobase)
})
x <- matrix(c(1:11, NA), 3, dimnames = list(c("007", "A-1", "A.1"), c("a", "NA", "c", "d")))
samples <- data.frame(
  group = factor(c("b", "a", NA, "a"), c("b", "a")), n = c(1L, NA, 3L, 4L), falling = 4:1,
  day = as.Date("2020-02-28") + c(0:2, NA), row.names = colnames(x)
)
samples$code <- as.character(c(1, 2.5, 1e5, NA))
samples$place <- iconv("Z\u00fcrich", "UTF-8", "latin1")

eset <- ExpressionSet(x, AnnotatedDataFrame(samples))
fData(eset)$symbol <- c("ALB", NA, "HP")
saveRDS(eset, "eset.rds")
saveRDS(eset, "version2.rds", version = 2)
for (kind in c("bzip2", "xz")) saveRDS(eset, paste0(kind, ".rds"), compress = kind)
saveRDS(eset, "plain.rds", compress = FALSE)
saveRDS(eset, "ascii.rds", ascii = TRUE)
save(eset, file = "workspace.rds")
saveRDS(samples, "frame.rds")

se <- SummarizedExperiment(list(counts = x, double = 2 * x), colData = samples)
rowData(se)$symbol <- c("ALB", NA, "HP")
se$run <- Rle(c("r1", "r2"), c(3, 1))
se$drugs <- CharacterList(c("a", "b"), character(), "c", "d")
se$doses <- list(1:2, NULL, "x", 4L)
se$ranges <- IRanges(1:4, width = 2)
# As in a DESeqDataSet: compiled code, a formula, and an argument that was never used.
fitted <- compiler::cmpfun((function(unused) function(q) if (q > 1) stats::lm(q ~ 1))(1 + 1))
metadata(se) <- list(f = fitted, design = ~group, bytes = as.raw(1:3), sum = sum, lab = "ours")
saveRDS(se, "se.rds")

ranged <- se
rowRanges(ranged) <- GRanges("1", IRanges(1:3, width = 1, names = rownames(x)), symbol = rowData(se)$symbol)
saveRDS(setClass("Own", contains = "RangedSummarizedExperiment")(ranged), "subclass.rds")
saveRDS(as(se, "RangedSummarizedExperiment"), "grouped.rds")
for (layout in c("C", "R", "T")) {
  assay(se, "counts") <- as(Matrix::Matrix(x + 0, sparse = TRUE), paste0(layout, "sparseMatrix"))
  saveRDS(se, paste0("sparse", layout, ".rds"))
}
saveRDS(SummarizedExperiment(unname(x)), "nameless.rds")
qc <- list(qc = data.frame(note = c("a", NA), first = as.Date("2020-02-28") + c(0, Inf)))
saveRDS(SummarizedExperiment(list(x = x, "H/L" = x), metadata = qc), "extras.rds")
saveRDS(SummarizedExperiment(list(a = x, b = x, a = x)), "twice.rds")
frame <- as.data.frame(x)
frame[[2]] <- factor(frame[[2]])
saveRDS(SummarizedExperiment(list(frame)), "factors.rds")
huge <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(900000, 90000))
saveRDS(SummarizedExperiment(huge), "huge.rds")

# A few bytes that stand for a hundred million values, or for many times a million.
saveRDS(1:1e8, "sequence.rds")
long <- list(
  sequence = 1:1e8, text = as.character(1:1e8), many = rep(list(1:1e6), 100),
  runs = DataFrame(run = Rle("a", 1e8))
)
for (name in names(long)) {
  saveRDS(SummarizedExperiment(x, metadata = long[name]), paste0("long-", name, ".rds"))
}
saveRDS(SummarizedExperiment(x, metadata = list(n = 1:1e5, m = as.numeric(3:1))), "short.rds")
wrong <- SummarizedExperiment(list(x = x, y = x))
wide <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(20000, 20000))
wrong@assays@data$y <- wide
saveRDS(wrong, "wide-layer.rds")
wrong@assays@data$x <- wide
saveRDS(wrong, "wide-assay.rds")

# Each would create the file `ran` as soon as R looked at the values.
for (kind in c("promise", "binding")) {
  store <- new.env()
  if (kind == "promise") {
    delayedAssign("exprs", file.create("ran"), assign.env = store)
  } else {
    makeActiveBinding("exprs", function() file.create("ran"), store)
  }
  attr(eset, "assayData") <- store
  saveRDS(eset, paste0(kind, ".rds"))
  readRDS(paste0(kind, ".rds"))@assayData$exprs
  stopifnot(file.remove("ran"))
}
