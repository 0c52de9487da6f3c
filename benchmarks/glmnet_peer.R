# cv.glmnet held to a number of features, in the folds that glmnet_peer.py has written to a folder.
suppressMessages(library(glmnet))
args <- commandArgs(TRUE)
most <- as.integer(args[2])
for (stem in sub("\\.rows$", "", list.files(args[1], "\\.rows$", full.names = TRUE))) {
  rows <- read.csv(paste0(stem, ".rows"))
  file <- paste0(stem, ".values")
  x <- matrix(readBin(file, "double", file.size(file) / 8), nrow(rows), byrow = TRUE)
  train <- rows$inner > 0
  y <- factor(rows$y[train])
  several <- nlevels(y) > 2
  fit <- suppressWarnings(cv.glmnet(
    x[train, ], y, weights = 1 / as.vector(table(y)[y]), foldid = rows$inner[train],
    family = if (several) "multinomial" else "binomial", type.multinomial = "grouped"
  ))
  allowed <- fit$glmnet.fit$df[seq_along(fit$lambda)] <= most
  penalty <- fit$lambda[allowed][which.min(fit$cvm[allowed])]
  scores <- predict(fit, x[!train, , drop = FALSE], s = penalty, type = "response")
  scores <- if (several) matrix(scores, sum(!train)) else cbind(1 - scores, scores)
  write.table(scores, paste0(stem, ".scores"), row.names = FALSE, col.names = FALSE)
}
