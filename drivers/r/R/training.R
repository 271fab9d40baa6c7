# What a fit keeps of its training samples, and the methods that need it.

# Their predictions and outcomes. Files would have to be read again, and summed cells have no rows.
training_record <- function(fit, study) {
  cohort <- study$cohort
  options <- study$options
  if (in_files(cohort) || !identical(options[["pseudobulk"]] %||% "none", "none")) return(NULL)
  samples <- cohort$samples %||% as.character(seq_len(cohort$size))
  cohort$samples <- paste0("s", seq_len(cohort$size))
  predicted <- training_predictions(fit, options, cohort)
  if (is.null(predicted)) return(NULL)
  rows <- match(predicted$sample, cohort$samples)
  of <- function(option) {
    if (!is.null(options[[option]])) cohort$sample_columns[[options[[option]]]][rows]
  }
  record <- switch(
    fit$outcome,
    classes = class_record(fit, predicted, of("label")),
    continuous = list(fitted = predicted$predicted, y = as_quantity(of("response"))),
    survival = survival_record(fit, predicted$risk, of)
  )
  record$fitted <- `rownames<-`(as.matrix(record$fitted), samples[rows])
  is_used <- stats::complete.cases(record$fitted, record$y)
  record <- lapply(record, function(values) as.matrix(values)[is_used, , drop = FALSE])
  # The engine also merges spellings, and knows marks for a missing outcome.
  is_as_read <- sum(is_used) == fit$summary$samples &&
    (fit$outcome != "survival" || sum(record$y[, "status"]) == fit$summary$events)
  if (is_as_read) record
}

# The fit has said all that there is to say of these samples, and stands even if this is refused.
training_predictions <- function(fit, options, cohort) {
  shared <- c("DATA", "layer", "where", "complete-cases", "feature-map", "genes-where")
  options <- c(options[intersect(names(options), shared)], MODEL = "model", rescale = "none")
  tryCatch(suppressWarnings(suppressMessages(
    run_engine("predict", options, cohort, fit$files["model.h5"])$tables$predictions
  )), cosift_error = function(refusal) NULL)
}

as_quantity <- function(values) {
  suppressWarnings(as.double(if (is_quantity(values)) values else as.character(values)))
}

class_record <- function(fit, predicted, labels) {
  shown <- fit$positive %||% fit$classes
  places <- match(trimws(as_texts(labels)), fit$classes)
  list(fitted = do.call(cbind, stats::setNames(predicted[paste0("p_", shown)], shown)),
       y = outer(places, match(shown, fit$classes), `==`) + 0)
}

survival_record <- function(fit, risks, of) {
  said <- grep("^In column '.*' the event is '", unlist(fit$summary$notes), value = TRUE)
  event <- sub(".* the event is '(.*)'\\.$", "\\1", said)
  status <- tolower(trimws(as_texts(of("event")))) %in% tolower(event)
  status[is.na(of("event"))] <- NA
  baselines <- paste(of("strata") %||% character(length(risks)), of("study-column"), sep = "\t")
  list(fitted = risks, y = cbind(time = as_quantity(of("time")), status),
       weights = as_quantity(of("weight-column") %||% rep(1, length(risks))),
       baseline = match(baselines, baselines))
}

training_of <- function(object) {
  record <- fit_in(object)[["training"]]
  if (is.null(record)) {
    refuse("this fit has not kept its samples. It does so only if R holds them as `x`, they are ",
           "not summed, and their outcomes are each spelt in one way, with NA for a gap. ",
           "cosift_assess() gives predictions beside their outcomes.")
  }
  record
}

one_or_more <- function(columns) if (ncol(columns) == 1) columns[, 1] else columns

fitted.cosift <- function(object, ...) {
  no_further_options(...)
  one_or_more(training_of(object)$fitted)
}

fitted.cv.cosift <- fitted.cosift

residuals.cosift <- function(object, type = NULL, ...) {
  no_further_options(...)
  record <- training_of(object)
  kind <- if (is.null(object$positive)) object$outcome else "two"
  types <- switch(kind, two = c("deviance", "response", "pearson"),
                  survival = c("martingale", "deviance"), "response")
  type <- types[pmatch(type %||% types[1], types)]
  if (length(type) != 1 || is.na(type)) refuse("`type` must be one of: ", listed(types), ".")
  if (kind == "survival") return(cox_residuals(record, type))
  p <- record$fitted
  gaps <- one_or_more(-p + record$y)
  switch(type, response = gaps, pearson = gaps / sqrt(p * (1 - p))[, 1],
         deviance = sign(gaps) * sqrt(-2 * log1p(-abs(gaps))))
}

residuals.cv.cosift <- function(object, ...) residuals(object$fit, ...)

cox_residuals <- function(record, type) {
  status <- record$y[, "status"]
  expected <- exp(record$fitted[, 1])
  for (rows in split(seq_along(status), record$baseline)) {
    expected[rows] <- expected[rows] *
      breslow_hazards(record$y[rows, "time"], status[rows], expected[rows], record$weights[rows])
  }
  gaps <- -expected + status
  if (type == "martingale") return(gaps)
  sign(gaps) * sqrt(-2 * (gaps + ifelse(status == 1, log(expected), 0)))
}

# The cumulative baseline hazard at each sample's own time.
breslow_hazards <- function(times, status, ratios, weights) {
  places <- match(times, sort(unique(times)))
  at_risk <- rev(cumsum(rev(rowsum(weights * ratios, places))))
  events <- c(rowsum(weights * status, places))
  cumsum(ifelse(events > 0, events / at_risk, 0))[places]
}

# The training samples' Kaplan-Meier curve has the times and the counts.
survfit.cosift <- function(formula, newx, ...) {
  if (fit_in(formula)$outcome != "survival") refuse("survfit() is for a model of survival.")
  y <- training_of(formula)$y
  counts <- survival::survfit(survival::Surv(y[, "time"], y[, "status"]) ~ 1, timefix = FALSE)
  event_times <- counts$time[counts$n.event > 0]
  steps <- rbind(1, t(with_one_late_warning(predict(formula, newx, ..., times = event_times))))
  surv <- steps[findInterval(counts$time, event_times) + 1, , drop = FALSE]
  surv <- one_or_more(`rownames<-`(surv, NULL))
  structure(class = c("survfitcox", "survfit"), c(
    unclass(counts)[c("n", "time", "n.risk", "n.event", "n.censor")],
    list(surv = surv, cumhaz = -log(surv), type = "right", call = match.call())
  ))
}

survfit.cv.cosift <- survfit.cosift

# Each time after a stratum's last event draws the same warning.
with_one_late_warning <- function(code) {
  count <- 0
  withCallingHandlers(code, cosift_warning = function(warning) {
    is_late <- grepl("as late as the horizon", conditionMessage(warning))
    count <<- count + is_late
    if (is_late && count > 1) invokeRestart("muffleWarning")
  })
}
