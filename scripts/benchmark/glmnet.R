# Times glmnet on matrices that harness.py dumped, and prints seconds, test log loss and the
# selected columns (from 0). The clock leaves out starting R and reading the data.
# Usage: Rscript glmnet.R MODE TRAIN TEST COLUMNS, where MODE is trimmed-cv.

suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
columns <- as.integer(args[4])

read_dump <- function(path) {
  values <- readBin(path, "numeric", n = file.size(path) / 4, size = 4)
  table <- matrix(values, ncol = columns + 1, byrow = TRUE)
  list(y = table[, 1], x = table[, -1])
}
train <- read_dump(args[2])

set.seed(1)
seconds <- system.time(
  fit <- switch(args[1],
    "trimmed-cv" = cv.glmnet(train$x, train$y, family = "binomial", nlambda = 30,
                             lambda.min.ratio = 0.01)
  )
)[["elapsed"]]

test <- read_dump(args[3])
margin <- predict(fit, test$x, s = "lambda.min")
log_loss <- -mean(plogis((2 * test$y - 1) * margin, log.p = TRUE))
cat(seconds, log_loss, which(coef(fit, s = "lambda.min")[-1] != 0) - 1, "\n")
