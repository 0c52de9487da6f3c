# Run the user's script afresh, and call its score_features.
own_scores <- function(script, x, y, subject, batch, n_features, seed) {
  # What a script kept from one fold would hold the samples that the next one holds out.
  before <- ls(globalenv(), all.names = TRUE)
  on.exit(rm(list = setdiff(ls(globalenv(), all.names = TRUE), before), envir = globalenv()))
  set.seed(seed, "default", "default", "default")
  home <- new.env(parent = globalenv())
  source(script, local = home, chdir = TRUE, encoding = "UTF-8")
  f <- get0("score_features", home, mode = "function", inherits = FALSE)
  if (is.null(f)) {
    stop("it defines no function score_features(x, y)")
  }

  colnames(x) <- paste0("f", seq_len(ncol(x)))
  offered <- list(
    subject = factor(subject), batch = if (!is.null(batch)) factor(batch), n_features = n_features
  )
  # By name, so that a message which quotes the call does not print the whole matrix.
  named <- sapply(intersect(names(offered), names(formals(f))), as.name, simplify = FALSE)
  data <- list2env(c(list(score_features = f, x = x, y = factor(y)), offered))
  scores <- do.call("score_features", c(alist(x, y), named), envir = data)

  if (!is.numeric(scores) || length(scores) != ncol(x)) {
    stop(sprintf(
      "score_features returned a %s of length %d, and must return a number for each of the %d %s",
      class(scores)[1], length(scores), ncol(x), "columns of x"
    ))
  }
  # Scores that come back sorted still carry their columns' names.
  scores <- drop(scores)
  if (setequal(names(scores), colnames(x))) {
    scores <- scores[colnames(x)]
  }
  if (all(is.na(scores))) {
    stop("score_features returned only NA")
  }
  as.double(scores)
}
