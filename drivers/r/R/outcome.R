# y and family, as the options that name an outcome.

families <- c(binomial = "classes", multinomial = "classes", gaussian = "continuous",
              cox = "survival")

family_name <- function(family) {
  if (is.null(family)) return(NULL)
  if (is.function(family)) family <- family()
  if (inherits(family, "family")) {
    is_usual <- paste(family$family, family$link) %in% c("binomial logit", "gaussian identity")
    family <- if (is_usual) family$family else NA
  }
  place <- if (is.character(family) && length(family) == 1) pmatch(family, names(families)) else NA
  if (is.na(place)) {
    refuse("`family` must be \"binomial\", \"multinomial\", \"gaussian\" or \"cox\", with its ",
           "usual link. Without it, `y` decides.")
  }
  names(families)[place]
}

# `outcome` is classes, continuous or survival, or NULL to let y decide.
with_outcome <- function(study, y, outcome = NULL, argument = "y") {
  if (length(y) == 0) refuse("`", argument, "` is empty. Give an outcome for each sample.")
  if (in_files(study$cohort)) return(with_outcome_in_files(study, y, outcome, argument))
  columns <- if (names_columns(y, study$cohort, most = 2)) y
  if (!is.null(columns)) {
    y <- lapply(stats::setNames(nm = columns), column_named, cohort = study$cohort, argument)
    y <- if (length(y) == 1) y[[1]] else list2DF(y)
  }
  require_one_each(y, study$cohort, argument)
  if (NCOL(y) > 1) return(with_survival(study, y, outcome, argument, columns))
  if (is.data.frame(y)) y <- y[[1]]
  outcome <- outcome %||% guessed_outcome(y)
  if (outcome == "survival") {
    refuse("for survival, `", argument, "` must be a Surv object, or two columns: time and status.")
  }
  if (outcome == "continuous" && is.factor(y)) {
    refuse("`", argument, "` is a factor, and a continuous outcome needs numbers.")
  }
  option <- if (outcome == "classes") "label" else "response"
  if (outcome == "classes") study <- with_levels(study, y) else study$cohort$time_unit <- unit_of(y)
  if (is.null(columns)) return(with_values(study, option, argument, y))
  study$options[[option]] <- columns
  study
}

with_levels <- function(study, y) {
  if (is.character(y)) y <- factor(y)
  if (!is.factor(y)) return(study)
  study$empty_y <- y[0]
  study$levels <- classes_of(droplevels(y))
  study
}

with_outcome_in_files <- function(study, columns, outcome, argument) {
  if (!names_columns(columns, study$cohort, most = 2)) {
    require_one_each(columns, study$cohort, argument)
  }
  outcome <- outcome %||% if (length(columns) == 2) "survival" else "classes"
  options <- list(classes = "label", continuous = "response", survival = c("time", "event"))
  if (length(columns) != length(options[[outcome]])) {
    refuse("`", argument, "` must name one column, or for survival the time and the status.")
  }
  study$options[options[[outcome]]] <- columns
  study
}

guessed_outcome <- function(y) {
  if (!is_quantity(y)) return("classes")
  values <- sort(unique(as.double(y)))
  if (length(values) == 2) {
    message("`y` has only the values ", values[1], " and ", values[2], ", which are taken as ",
            "classes. For a continuous outcome, give `family = \"gaussian\"`.")
    return("classes")
  }
  if (length(values) %in% 3:10 && all(values == round(values))) {
    message("`y` has only ", length(values), " whole numbers, which are taken as a continuous ",
            "outcome. For classes, give a factor or `family = \"multinomial\"`.")
  }
  "continuous"
}

with_survival <- function(study, y, outcome, argument, columns) {
  if (inherits(y, "Surv") && attr(y, "type") != "right") {
    refuse("`", argument, "` is a Surv object of the type '", attr(y, "type"), "'. cosift takes ",
           "only right-censored times with one kind of event, as from Surv(time, event).")
  }
  if (ncol(y) != 2 || !identical(outcome %||% "survival", "survival")) {
    refuse("`", argument, "` has ", ncol(y), " columns. Give one value for each sample; only ",
           "survival has two, the time and the status.")
  }
  if (length(columns) == 2) {
    study$cohort$time_unit <- unit_of(y[[1]])
    study$options[c("time", "event")] <- columns
    return(study)
  }
  if (inherits(y, "stratifySurv")) {
    if (!is.null(study$options[["strata"]])) {
      refuse("`", argument, "` is stratified, and there are `strata` too. Give them once.")
    }
    study <- with_values(study, "strata", "strata", attr(y, "strata"))
  }
  y <- if (inherits(y, "Surv")) surv_columns(y) else as.data.frame(y)
  names <- tolower(names(y))
  if (names[2] == "time" || names[1] %in% c("status", "event")) y <- y[2:1]
  if (!"time" %in% names || !any(c("status", "event") %in% names)) {
    if (is.null(outcome)) {
      refuse("`", argument, "` has two columns. For survival, name them time and status, or give ",
             "`family = \"cox\"`.")
    }
    message("In `", argument, "`, '", names(y)[1], "' is taken as the time and '", names(y)[2],
            "' as the status.")
  }
  study$cohort$time_unit <- unit_of(y[[1]])
  study <- with_values(study, "time", names(y)[1], y[[1]])
  with_values(study, "event", names(y)[2], y[[2]])
}

# Surv() keeps the unit of a difftime aside.
surv_columns <- function(y) {
  columns <- as.data.frame(unclass(y))
  unit <- attr(y, "inputAttributes")$time$units
  if (isTRUE(unit %in% time_units)) columns[[1]] <- as.difftime(columns[[1]], units = unit)
  columns
}

# A factor's levels as the engine spells them.
classes_of <- function(y) trimws(as_utf8(levels(y)))

# A class that the engine has respelled goes last.
in_level_order <- function(classes, levels) classes[order(match(classes, levels))]
