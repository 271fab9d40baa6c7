# Times glmnet on matrices that harness.py dumped. Prints the median seconds, the test log loss and
# the penalty, then a line for each selected column (from 0) with its largest weight. The clock
# leaves out starting R and reading the data.
# Usage: Rscript glmnet.R MODE TRAIN TEST COLUMNS ALPHA REPEATS PENALTY FAMILY

suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
columns <- as.integer(args[4])
family <- args[8]

read_dump <- function(path) {
  values <- readBin(path, "numeric", n = file.size(path) / 4, size = 4)
  table <- matrix(values, ncol = columns + 2, byrow = TRUE)
  y <- if (family == "cox") cbind(time = table[, 2], status = table[, 1]) else table[, 1]
  list(y = y, x = table[, -(1:2)])
}
train <- read_dump(args[2])
run <- function(solver, ...) {
  set.seed(1)
  # Ties are cosift's. A glmnet without `cox.ties` ignores it, and knows only Breslow's.
  solver(train$x, train$y, family = family, alpha = as.numeric(args[5]), cox.ties = "breslow", ...)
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
losses <- switch(family,
  binomial = -plogis((2 * test$y - 1) * margin, log.p = TRUE),
  multinomial = log(rowSums(exp(margin[, , 1]))) - margin[cbind(seq_along(test$y), test$y + 1, 1)],
  cox = {
    latest_first <- order(-test$y[, "time"])
    risks <- margin[latest_first]
    (log(cumsum(exp(risks))) - risks)[test$y[latest_first, "status"] > 0]
  }
)
by_class <- sapply(c(coef(fit, s = penalty)), function(b) tail(as.numeric(b), columns))
weights <- apply(by_class, 1, function(b) b[which.max(abs(b))])
options(digits = 15)
cat(median(seconds), mean(losses), penalty, "\n")
for (j in which(weights != 0)) cat(j - 1, weights[j], "\n")
