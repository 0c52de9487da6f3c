# What edgeR makes of the counts in the first argument, as JSON. The samples without a group are new.
suppressMessages(library(edgeR))
d <- read.csv(commandArgs(TRUE)[1], row.names = 1, na.strings = "")
known <- !is.na(d$group)
counts <- t(as.matrix(d[names(d) != "group"]))
keep <- filterByExpr(counts[, known], group = d$group[known])
every <- counts[keep, ]
train <- every[, known]

# The reference is the mean training library. The training factors multiply to 1.
reference <- rowMeans(proportions(train, 2)) * mean(colSums(train))
factors <- calcNormFactors(cbind(reference, every), refColumn = 1)[-1]
factors <- factors / exp(mean(log(factors[known])))
y <- DGEList(train, norm.factors = factors[known])
cat(jsonlite::toJSON(digits = NA, list(
  keep = unname(keep), logged = unname(t(cpm(y, log = TRUE))),
  plain = unname(t(cpm(DGEList(every, norm.factors = factors)))),
  usual = unname(t(cpm(calcNormFactors(DGEList(train)), log = TRUE))),
  against_first = unname(colSums(train) * calcNormFactors(train, refColumn = 1))
)))
