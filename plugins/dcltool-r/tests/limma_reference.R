# What plain limma makes of x.bin (features by samples) and samples.csv, written to NAME.bin.
suppressMessages(library(limma))
samples <- read.csv("samples.csv")
x <- matrix(readBin("x.bin", "double", file.size("x.bin") / 8), ncol = nrow(samples))
label <- factor(samples$label)
batch <- samples$batch
covariates <- function() model.matrix(~ age + sex, samples)[, -1]

# F, its p-value, and the t of the second class against the first.
moderated <- function(fit, ...) {
  fit <- eBayes(fit, ...)
  table <- topTable(fit, seq_len(nlevels(label))[-1], Inf, sort.by = "none")
  cbind(if (nlevels(label) == 2) table$t^2 else table$F, table$P.Value, fit$t[, 2])
}
design <- model.matrix(~label)

for (name in commandArgs(TRUE)) {
  result <- switch(name,
    batch = removeBatchEffect(x, batch),
    covariates = removeBatchEffect(x, batch, covariates = covariates()),
    plain = moderated(lmFit(x, design)),
    trend = moderated(lmFit(x, design), trend = TRUE),
    robust = moderated(lmFit(x, design), robust = TRUE),
    adjust_batch = moderated(lmFit(x, model.matrix(~ label + factor(batch)))),
    paired = moderated(lmFit(x, model.matrix(~ label + subject, samples))),
    average = {
      first <- !duplicated(samples$subject)
      moderated(lmFit(avearrays(x, samples$subject), design[first, ]))
    },
    correlated = {
      rho <- duplicateCorrelation(x, design, block = samples$subject)$consensus.correlation
      moderated(lmFit(x, design, block = samples$subject, correlation = rho))
    }
  )
  writeBin(as.vector(result), paste0(name, ".bin"))
}
