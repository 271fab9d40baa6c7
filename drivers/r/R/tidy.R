# The data frames of the package generics, which broom and tidymodels use.

tidy.cosift <- function(x, ...) {
  weights <- coef(x)
  parts <- lapply(if (is.list(weights)) weights else list(weights), function(part) {
    used <- which(part[, 1] != 0)
    data.frame(class = rep(colnames(part), length(used)), term = rownames(part)[used],
               estimate = unname(part[used, 1]))
  })
  table <- do.call(rbind, unname(parts))
  if (length(parts) > 1) table else table[-1]
}

tidy.cv.cosift <- function(x, ...) {
  stats::setNames(summary(x)$metrics, c("method", "metric", "estimate", "conf.low", "conf.high"))
}

glance.cosift <- function(x, ...) {
  data.frame(method = x$model$method, outcome = x$outcome, genes = length(x$model$genes),
             nobs = nobs(x))
}

glance.cv.cosift <- function(x, ...) cbind(x$metrics[1, , drop = FALSE], nobs = samples_in(x))

nobs.cosift <- function(object, ...) samples_in(object)

samples_in <- function(result) result[["summary"]]$samples %||% NA_integer_
