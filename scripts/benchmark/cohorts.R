# Predicts each sample of a cohort that cohorts.py dumped by cv.glmnet on the other folds. Prints a
# CSV table with a row for each peer and sample: class probabilities, a risk, or a response.
# Usage: Rscript cohorts.R OUTCOME MATRIX SAMPLES

suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
outcome <- args[1]
samples <- read.csv(args[3])
x <- matrix(readBin(args[2], "numeric", n = file.size(args[2]) / 8), nrow(samples), byrow = TRUE)

many <- outcome == "classes" && max(samples$label) > 1
family <- switch(outcome,
  classes = if (many) "multinomial" else "binomial", survival = "cox", continuous = "gaussian"
)
# glmnet refuses a time of 0, and only the times' order matters.
y <- switch(outcome,
  classes = factor(samples$label),
  survival = survival::Surv(rank(samples$time, ties.method = "min"), samples$event),
  continuous = samples$y
)
strata <- switch(outcome, classes = samples$label, survival = samples$event, continuous = 0 * y)

# Five stratified inner folds, as ladder has.
tuned <- function(training, ...) {
  set.seed(1)
  inner <- integer(sum(training))
  inner[order(strata[training], runif(sum(training)))] <- rep_len(1:5, sum(training))
  # Ties are cosift's. A glmnet without `cox.ties` ignores it, and knows only Breslow's.
  suppressWarnings(cv.glmnet(x[training, ], y[training], family = family, foldid = inner,
                             cox.ties = "breslow", ...))
}

# The best penalty of those whose model has at most so many genes, over all classes.
capped <- function(fit, most) {
  allowed <- fit$glmnet.fit$df[match(fit$lambda, fit$glmnet.fit$lambda)] <= most
  fit$lambda[allowed][which.min(fit$cvm[allowed])]
}

predictions <- list()
for (fold in unique(samples$fold)) {
  held_out <- samples$fold == fold
  add <- function(peer, fit, penalty = fit$lambda.min) {
    values <- matrix(nrow = sum(held_out), predict(
      fit, x[held_out, , drop = FALSE], s = penalty,
      type = if (outcome == "classes") "response" else "link"
    ))
    if (family == "binomial") values <- cbind(1 - values, values)
    predictions[[length(predictions) + 1]] <<- data.frame(peer, row = which(held_out), unname(values))
  }
  add("Elastic net", tuned(!held_out, alpha = 0.5))
  add("Ridge", tuned(!held_out, alpha = 0))
  # Grouped, so that all classes can use each gene under the cap. The path ends soon after it.
  lasso <- tuned(!held_out, alpha = 1, type.multinomial = "grouped", dfmax = 100)
  for (most in c(50, 10)) add(paste("Lasso", most), lasso, capped(lasso, most))
}
write.csv(do.call(rbind, predictions), row.names = FALSE)
