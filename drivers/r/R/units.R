# The engine knows only numbers, so a difftime must come in the unit that it had in training.

time_units <- c("secs", "mins", "hours", "days", "weeks")

unit_of <- function(values) if (inherits(values, "difftime")) units(values)

in_unit <- function(values, unit, name) {
  if (is.null(unit_of(values))) return(values)
  if (!isTRUE(unit %in% time_units)) {
    refuse("`", name, "` is in ", unit_of(values), ", and the unit of the training data is not ",
           "known. Give plain numbers in that unit.")
  }
  `units<-`(values, unit)
}

horizons_in <- function(times, unit) {
  if (is.null(unit_of(times))) times else as.double(in_unit(times, unit, "times"))
}

# Of the columns and the formulas' variables that have one.
units_in <- function(study) {
  variables <- lapply(unname(study$formulas), sample_variables, study$cohort)
  values <- c(study$cohort$sample_columns, do.call(c, variables))
  Filter(length, lapply(values[!duplicated(names(values))], unit_of))
}

# The model file holds the outcome's unit, and only the fit those of other `columns`.
in_model_units <- function(study, fit, columns) {
  outcome <- unlist(study$options[c("time", "response")])
  for (column in intersect(c(outcome, columns), names(study$cohort$sample_columns))) {
    unit <- if (column %in% outcome) fit$model$time_unit else fit[["input"]]$units[[column]]
    study$cohort$sample_columns[[column]] <-
      in_unit(study$cohort$sample_columns[[column]], unit, column)
  }
  study
}
