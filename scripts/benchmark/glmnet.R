# Times glmnet on matrices that harness.py dumped. Prints the median seconds, the test log loss and
# the penalty, then a line for each selected column (from 0) with its weight. The clock leaves out
# starting R and reading the data.
# Usage: Rscript glmnet.R MODE TRAIN TEST COLUMNS ALPHA REPEATS PENALTY

suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
columns <- as.integer(args[4])

read_dump <- function(path) {
  values <- readBin(path, "numeric", n = file.size(path) / 4, size = 4)
  table <- matrix(values, ncol = columns + 1, byrow = TRUE)
  list(y = table[, 1], x = table[, -1])
}
train <- read_dump(args[2])
run <- function(solver, ...) {
  set.seed(1)
  solver(train$x, train$y, family = "binomial", alpha = as.numeric(args[5]), ...)
}

seconds <- numeric()
for (k in seq_len(as.integer(args[6]))) {
  seconds[k] <- system.time(
    fit <- switch(args[1],
      "default-cv" = run(cv.glmnet),
      "trimmed-cv" = run(cv.glmnet, nlambda = 30, lambda.min.ratio = 0.01),
      "trimmed-path" = run(glmnet, nlambda = 30, lambda.min.ratio = 0.01),
      "tight" = run(glmnet, lambda = as.numeric(args[7]) * 1.2^(20:0), thresh = 1e-20, maxit = 1e8)
    )
  )[["elapsed"]]
}

penalty <- if (is.null(fit$lambda.min)) min(fit$lambda) else fit$lambda.min
test <- read_dump(args[3])
margin <- predict(fit, test$x, s = penalty)
weights <- coef(fit, s = penalty)[-1]
options(digits = 15)
cat(median(seconds), -mean(plogis((2 * test$y - 1) * margin, log.p = TRUE)), penalty, "\n")
for (j in which(weights != 0)) cat(j - 1, weights[j], "\n")
