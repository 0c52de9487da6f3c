# What R's survival package makes of the table in the first argument, as JSON.
library(survival)
d <- read.csv(commandArgs(TRUE)[1])
y <- Surv(d$time, d$event)
cox <- coxph(y ~ a + b + c, d, control = coxph.control(eps = 1e-12, toler.chol = 1e-13))
apart <- coxph(y ~ a + b + c + strata(site), d, control = coxph.control(eps = 1e-12, toler.chol = 1e-13))
ridge <- coxph(y ~ ridge(a, b, c, theta = 0.4 * sum(d$event), scale = FALSE), d)
curve <- summary(survfit(y ~ 1, conf.type = "log-log"), times = c(1, 3, 4.5, 7))
cat(jsonlite::toJSON(digits = NA, list(
  coef = unname(coef(cox)), ends = unname(exp(confint(cox))), apart = unname(coef(apart)),
  ridge = unname(coef(ridge)), martingale = unname(residuals(coxph(y ~ 1))),
  concordance = concordance(y ~ risk, d, reverse = TRUE)$concordance,
  weighted = concordance(y ~ risk, d, weights = w, reverse = TRUE)$concordance,
  survival = curve$surv, low = curve$lower, high = curve$upper, at_risk = curve$n.risk,
  follow_up = unname(quantile(survfit(Surv(time + 0.01 * !event, !event) ~ 1, d), 0.5)$quantile),
  known = nrow(d) * proportions(rttright(y ~ 1, d, times = c(4.5, 5))[, 1])
)))
