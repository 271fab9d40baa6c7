# R that runs on the reference BLAS is told so, once. r.sh starts it with that BLAS.
library(cosift)
stopifnot(!grepl("openblas", extSoftVersion()[["BLAS"]]))
set.seed(1)
x <- matrix(rnorm(50 * 20000), 50)
y <- x[, 1] + rnorm(50)
said <- character()
withCallingHandlers(
  for (time in 1:2) cosift(x, y, method = "t-test", top = 5),
  cosift_warning = function(warning) {
    said <<- c(said, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
)
stopifnot(sum(grepl("reference BLAS", said)) == 1)
