# R and the command line give the same genes and predictions, and read each other's models.
# The argument is the project's root.
library(cosift)
program <- Sys.getenv("COSIFT_PROGRAM",
                      file.path(commandArgs(trailingOnly = TRUE), "build/bin/cosift"))
setwd(tempdir())

command <- function(...) stopifnot(system2(program, c(..., "--quiet", "--force")) == 0)

write_exactly <- function(table, file) {
  exact <- lapply(table, function(v) if (is.double(v)) sprintf("%.17g", v) else v)
  write.csv(data.frame(sample = rownames(table), exact), file, row.names = FALSE, quote = FALSE)
}

set.seed(1)
x <- matrix(pmax(rnorm(120 * 150), 0), 120, dimnames = list(paste0("p", 1:120), paste0("g", 1:150)))
signal <- drop(x[, 1:4] %*% c(3, -3, 2, -2))
sheet <- data.frame(
  two = factor(signal + rnorm(120) > 0, labels = c("no", "yes")),
  many = cut(signal + rnorm(120), c(-Inf, -1, 1, Inf), c("low", "mid", "high")),
  amount = signal + rnorm(120), time = rexp(120, exp(signal / 2)), status = rbinom(120, 1, 0.8),
  age = rnorm(120, 60, 10), row.names = rownames(x)
)
train <- 1:90
write_exactly(sheet[train, ], "train-sheet.csv")
write_exactly(sheet[-train, ], "test-sheet.csv")
write_exactly(as.data.frame(x[train, ]), "train.csv")
write_exactly(as.data.frame(x[-train, ]), "test.csv")

outcomes <- list(
  list(y = "two", options = "--label two", columns = "p_yes", type = "response"),
  list(y = "many", options = "--label many", columns = c("p_low", "p_mid", "p_high"),
       type = "response"),
  list(y = "amount", options = "--response amount", columns = "predicted", type = "response"),
  list(y = c("time", "status"), options = "--time time --event status", type = "link",
       columns = "risk", times = 0.5, covariates = "age")
)

for (outcome in outcomes) {
  covariates <- function(rows) sheet[rows, outcome$covariates, drop = FALSE]
  by_command <- function(model) {
    command("predict", model, "test.csv --samples test-sheet.csv -o predicted",
            sprintf("--horizon %g", outcome$times))
    columns <- c(outcome$columns, sprintf("survival_%g", outcome$times))
    as.matrix(read.delim("predicted/predictions.tsv")[columns])
  }
  by_r <- function(model, newx) {
    predicted <- function(...) predict(model, newx, ..., covariates = covariates(-train))
    values <- predicted(type = outcome$type)
    if (ncol(values) > 1) values <- values[, levels(sheet$many)]
    cbind(values, if (!is.null(outcome$times)) predicted(times = outcome$times))
  }
  command("fit train.csv --samples train-sheet.csv --method ladder --top 20 -o model",
          outcome$options, sprintf("--covariates %s", outcome$covariates))
  expected <- by_command("model")
  for (values in list(x, as(x, "CsparseMatrix"))) {
    fit <- cosift(values[train, ], sheet[train, outcome$y], top = 20,
                  covariates = covariates(train))
    stopifnot(identical(fit$genes$feature, read.delim("model/features.tsv")$feature))
    newx <- values[-train, ]
    for (predicted in list(by_r(fit, newx), by_r(read_cosift("model"), newx),
                           by_command(write_cosift(fit, "from-r.h5")))) {
      stopifnot(dim(predicted) == dim(expected), abs(predicted - expected) < 1e-9)
    }
  }
}
