# Long work shows progress and stops at an interrupt, and the process is left as it was found.
state <- function() grep("^Sig(Blk|Ign|Cgt)", readLines("/proc/self/status"), value = TRUE)
# The C library takes two signals for itself when the first thread starts.
without_reserved <- function(lines) sub("\t.{9}", "\t", lines)

before <- state()
library(cosift)
set.seed(1)
x <- matrix(rnorm(100 * 2000), 100)
y <- x[, 1] - x[, 2] + rnorm(100)
seed <- .Random.seed
first <- cosift(x, y, top = 5)

# It would take hours, so only the interrupt at its first sign of progress ends it in time.
setTimeLimit(elapsed = 300)
ending <- tryCatch(
  withCallingHandlers(
    cv.cosift(x, y, permutations = 10000),
    message = function(progress) {
      stopifnot(grepl("%", conditionMessage(progress)))
      tools::pskill(Sys.getpid(), tools::SIGINT)
      invokeRestart("muffleMessage")
    }
  ),
  interrupt = function(condition) "interrupted"
)
stopifnot(
  identical(ending, "interrupted"), identical(coef(cosift(x, y, top = 5)), coef(first)),
  identical(without_reserved(state()), without_reserved(before)), identical(.Random.seed, seed)
)
