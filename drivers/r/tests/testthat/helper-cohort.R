# 90 samples of 40 genes, of which the first three carry every outcome.
set.seed(1)
x <- matrix(rnorm(90 * 40), 90, dimnames = list(paste0("p", 1:90), paste0("g", 1:40)))
signal <- drop(unname(x[, 1:3]) %*% c(2, -2, 1))
# The levels are against the alphabet, which is the engine's order.
two <- factor(signal + rnorm(90) > 0, labels = c("well", "ill"))
many <- cut(signal + rnorm(90), c(-Inf, -1.5, 1.5, Inf), c("low", "mid", "high"))
amount <- signal + rnorm(90)
followed <- cbind(time = rexp(90, exp(signal / 2)), status = rbinom(90, 1, 0.8))
clinic <- data.frame(age = rnorm(90, 60, 10), sex = factor(rep(c("m", "f"), 45)),
                     row.names = rownames(x))

fit <- cosift(x, two, top = 5)

expect_same_model <- function(a, b) expect_equal(coef(a), coef(b), tolerance = 1e-9)

expect_refusal <- function(code, words) {
  expect_error(code, words, fixed = TRUE, class = "cosift_error")
}

# Predicting the training samples draws a warning, and must draw nothing else.
expect_only_seen <- function(code) {
  testthat::expect_silent(withCallingHandlers(code, warning = function(w) {
    if (grepl("was fitted on", conditionMessage(w))) invokeRestart("muffleWarning")
  }))
}
