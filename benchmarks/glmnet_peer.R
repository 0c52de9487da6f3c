# cv.glmnet held to a number of features, in the folds that glmnet_peer.py has written to a folder.
suppressMessages(library(glmnet))
args <- commandArgs(TRUE)
most <- as.integer(args[2])
for (stem in sub("\\.rows$", "", list.files(args[1], "\\.rows$", full.names = TRUE))) {
  rows <- read.csv(paste0(stem, ".rows"))
  file <- paste0(stem, ".values")
  x <- matrix(readBin(file, "double", file.size(file) / 8), nrow(rows), byrow = TRUE)
  train <- rows$inner > 0
  several <- rows$kind[1] == "classes" && length(unique(rows$y[train])) > 2
  model <- switch(rows$kind[1],
    continuous = list(y = rows$y[train], family = "gaussian"),
    # glmnet takes no time of zero. Its path is slow beyond the sizes that can be chosen.
    survival = list(
      y = survival::Surv(pmax(rows$time, 1e-6), rows$event)[train], family = "cox", dfmax = 3 * most
    ),
    classes = list(
      y = y <- factor(rows$y[train]), weights = 1 / as.vector(table(y)[y]),
      family = if (several) "multinomial" else "binomial", type.multinomial = "grouped"
    )
  )
  fit <- suppressWarnings(do.call(cv.glmnet, c(list(x[train, ], foldid = rows$inner[train]), model)))
  allowed <- fit$glmnet.fit$df[seq_along(fit$lambda)] <= most
  penalty <- fit$lambda[allowed][which.min(fit$cvm[allowed])]
  scale <- if (rows$kind[1] == "classes") "response" else "link"
  scores <- predict(fit, x[!train, , drop = FALSE], s = penalty, type = scale)
  two <- rows$kind[1] == "classes" && !several
  scores <- if (two) cbind(1 - scores, scores) else matrix(scores, sum(!train))
  write.table(scores, paste0(stem, ".scores"), row.names = FALSE, col.names = FALSE)
}
