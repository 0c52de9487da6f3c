# x is samples by features in both functions, and limma wants features by samples.

# The coefficients that removeBatchEffect subtracts. It does not return them, and held-out samples
# need them, so this fits the same model: an intercept, sum-to-zero batches, then the covariates.
batch_effects <- function(x, batch, covariates) {
  contrasts <- if (max(batch) > 1) contr.sum(max(batch)) else matrix(0, 1, 0)
  # Newer versions of limma centre the covariates first. This asks the installed one.
  centres <- limma::removeBatchEffect(t(c(1, 2, 3)), covariates = c(1, 2, 3))[1] > 1
  origin <- colMeans(covariates) * centres
  design <- cbind(1, contrasts[batch, , drop = FALSE], sweep(covariates, 2, origin))
  beta <- unname(suppressWarnings(limma::lmFit(t(x), unname(design)))$coefficients)
  level <- beta[, 1]
  beta[is.na(beta)] <- 0
  list(
    level = level,
    offsets = contrasts %*% t(beta[, 1 + seq_len(ncol(contrasts)), drop = FALSE]),
    slopes = t(beta[, -seq_len(ncol(contrasts) + 1), drop = FALSE]),
    origin = origin
  )
}

# Moderated t for each contrast, and F for all together. block is NULL for independent samples.
moderated_statistics <- function(x, design, contrasts, block, trend, robust) {
  x <- t(x)
  correlation <- NA
  if (!is.null(block)) {
    correlation <- limma::duplicateCorrelation(x, design, block = block)$consensus.correlation
  }
  fit <- if (is.na(correlation)) {
    limma::lmFit(x, design)
  } else {
    limma::lmFit(x, design, block = block, correlation = correlation)
  }
  fit <- limma::eBayes(limma::contrasts.fit(fit, contrasts), trend = trend, robust = robust)
  # On the log scale, the p-values of the best features do not all round to zero.
  freedom <- fit$df.prior + fit$df.residual
  log_p <- pf(fit$F, ncol(contrasts) - 1, freedom, lower.tail = FALSE, log.p = TRUE)
  list(t = fit$t, F = fit$F, log_p = log_p)
}
