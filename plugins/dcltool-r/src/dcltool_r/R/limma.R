# x is samples by features in every function, and limma wants features by samples.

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

subject_correlation <- function(x, design, block, weights = NULL) {
  limma::duplicateCorrelation(t(x), design, block = block, weights = weights)$consensus.correlation
}

# Moderated t for each contrast, and F for all together. block is NULL for independent samples.
moderated_statistics <- function(x, design, contrasts, block, trend, robust) {
  correlation <- if (is.null(block)) NA else subject_correlation(x, design, block)
  x <- t(x)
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

# The last coefficient of each design, and the p-value of what they explain beyond the design null.
# topTable's F is the same where a feature has no gaps, and an approximation of it where it has.
moderated_differences <- function(x, designs, null, weights, block, correlation, trend, robust) {
  x <- t(x)
  # lmFit warns of the coefficients that gaps leave unknown. They come back as NA.
  fitted <- function(design) {
    suppressWarnings(
      limma::lmFit(x, design, weights = weights, block = block, correlation = correlation)
    )
  }
  squares <- function(fit) ifelse(fit$df.residual > 0, fit$sigma^2 * fit$df.residual, 0)
  effect <- error <- freedom <- NULL
  for (design in designs) {
    fit <- fitted(design)
    # eBayes would test the other coefficients too, and warn of any that the design repeats.
    fit$coefficients <- fit$coefficients[, ncol(design), drop = FALSE]
    fit$stdev.unscaled <- fit$stdev.unscaled[, ncol(design), drop = FALSE]
    fit$design <- NULL
    fit <- limma::eBayes(fit, trend = trend, robust = robust)
    effect <- rbind(effect, fit$coefficients[, 1])
    error <- rbind(error, fit$stdev.unscaled[, 1] * sqrt(fit$s2.post))
    freedom <- rbind(freedom, fit$df.total)
  }
  without <- fitted(null)
  count <- without$df.residual - fit$df.residual
  count[count == 0] <- NA
  statistic <- (squares(without) - squares(fit)) / count / fit$s2.post
  overall <- pf(statistic, count, fit$df.prior + fit$df.residual, lower.tail = FALSE)
  list(effect = effect, error = error, freedom = freedom, overall = overall)
}
