# The tables that a statistician would make of x.bin (features by samples) and samples.csv, each
# written to NAME.csv. The class named control is the reference.
suppressMessages(library(limma))
samples <- read.csv("samples.csv", stringsAsFactors = TRUE)
x <- matrix(readBin("x.bin", "double", file.size("x.bin") / 8), ncol = nrow(samples))
samples$label <- relevel(samples$label, "control")
design <- model.matrix(~label, samples)

top <- function(fit, coef = 2, ...) {
  topTable(eBayes(fit, ...), coef, Inf, sort.by = "none", confint = TRUE)
}
blocked <- function(x, design, block) {
  rho <- duplicateCorrelation(x, design, block = block)$consensus.correlation
  lmFit(x, design, block = block, correlation = rho)
}
if (!is.null(samples$subject)) {
  cell <- paste(samples$subject, samples$label)
  first <- !duplicated(cell)
  means <- sapply(cell[first], function(own) rowMeans(x[, cell == own, drop = FALSE], na.rm = TRUE))
}

for (name in commandArgs(TRUE)) {
  result <- switch(name,
    plain = top(lmFit(x, design)),
    third = top(lmFit(x, design), 3),
    overall = top(lmFit(x, design), 2:3),
    exact = {
      fit <- eBayes(lmFit(x, design))
      explained <- apply(x, 1, function(values) anova(lm(values ~ samples$label))[1, "Mean Sq"])
      freedom <- fit$df.prior + fit$df.residual
      data.frame(P.Value = pf(explained / fit$s2.post, 2, freedom, lower.tail = FALSE))
    },
    trend = top(lmFit(x, design), trend = TRUE, robust = TRUE),
    log_cpm = top(lmFit(x, design), trend = TRUE),
    batch = top(lmFit(x, model.matrix(~ label + batch, samples))),
    covariates = top(lmFit(x, model.matrix(~ label + batch + age, samples))),
    correlated = top(blocked(x, design, samples$subject)),
    average = top(lmFit(means, design[first, ])),
    paired = top(lmFit(means, model.matrix(~ label + subject, samples[first, ]))),
    partly_paired = top(blocked(means, design[first, ], samples$subject[first])),
    weighted = {
      rho <- blocked(x, design, samples$subject)$correlation
      visits <- as.vector(table(cell)[cell[first]])
      top(lmFit(means, design[first, ], weights = 1 / (rho + (1 - rho) / visits)))
    },
    lm = {
      table <- data.frame(t(apply(x, 1, function(values) {
        fit <- lm(values ~ label + batch + age, samples)
        c(coef(fit)[2], confint(fit)[2, ], coef(summary(fit))[2, 4], drop1(fit, test = "F")[2, 6])
      })))
      names(table) <- c("logFC", "CI.L", "CI.R", "P.Value", "overall")
      cbind(table, adj.P.Val = p.adjust(table$P.Value, "BH"))
    }
  )
  write.csv(result, paste0(name, ".csv"))
}
