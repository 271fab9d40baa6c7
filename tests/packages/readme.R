# Runs the README's example, and those of docs/r.md. The argument is the project's root.
root <- commandArgs(trailingOnly = TRUE)

examples_in <- function(page) {
  lines <- readLines(file.path(root, page))
  lapply(which(lines == "```r"), function(start) {
    parse(text = lines[start + seq_len(match("```", lines[-seq_len(start)]) - 1)])
  })
}

setwd(tempdir())
pdf(NULL)
set.seed(1)
values <- matrix(rnorm(200 * 100), 200, dimnames = list(NULL, paste0("g", 1:100)))
is_ill <- values[, 1] - values[, 2] + rnorm(200, sd = 0.3) > 0
x <- values[1:100, ]
y <- factor(is_ill[1:100], labels = c("well", "ill"))
newx <- values[101:200, ]
patients <- data.frame(months = rexp(200, exp(values[, 1])), dead = rbinom(200, 1, 0.8),
                       age = rnorm(200, 60, 10), stage = gl(2, 1, 200), site = gl(2, 100), values)
new_patients <- patients[1:3, ]

probabilities <- eval(examples_in("README.md")[[1]])
stopifnot(nrow(fit$genes) <= 20, mean((probabilities > 0.5) == is_ill[101:200]) > 0.8)

for (example in examples_in("docs/r.md")) eval(example)
stopifnot(cv$metrics$auc > 0.8, file.size(c("model.h5", "report.html")) > 0)
stopifnot(
  identical(cox$model$covariate_columns, c("age", "stage")), ncol(curves$surv) == 3,
  min(trained$results$ROC) > 0.8, mean((predict(trained, newx) == "ill") == is_ill[101:200]) > 0.8
)
