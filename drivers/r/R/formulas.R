# One-sided formulas, worked out to the outcome and to what else is known of each sample.

is_formula <- function(value) inherits(value, "formula")

options_of_new_samples <- c("covariates", "strata", "study-column", "offset")

function_of <- function(expression) {
  if (is.call(expression)) sub(".*::", "", deparse1(expression[[1]])) else ""
}

# A formula would read its operators as a list of terms.
as_one_term <- function(expression) {
  operators <- c("+", "-", "*", "/", "^", "(", ":", "|", "%in%")
  if (function_of(expression) %in% operators) call("I", expression) else expression
}

evaluated <- function(code, formula) {
  tryCatch(code, error = function(problem) {
    refuse("cannot evaluate `", deparse1(formula[[2]]), "`: ", conditionMessage(problem))
  })
}

# Where a column will do, its name, since the checks on the data go by names.
outcome_in <- function(cohort, formula) {
  if (length(formula) != 2) refuse("a formula for the outcome has one side here, as in `~ status`.")
  side <- formula[[2]]
  parts <- parts_of(side)
  if (in_files(cohort)) return(plain_names(parts))
  columns <- cohort$sample_columns
  absent <- setdiff(attr(formula, "by_sample"), names(columns))
  if (length(absent) > 0) refuse("`newx` lacks ", listed(absent), ". Give the outcome as `newy`.")
  value_in <- function(part) evaluated(eval(part, columns, environment(formula)), formula)
  y <- value_in(side)
  # Surv() drops the names that tell the order.
  for (part in parts[length(parts) > 1]) {
    if (NROW(values <- value_in(part)) == cohort$size) require_one_each(values, cohort, "y")
  }
  is_column <- is.name(side) && as.character(side) %in% names(columns) && is_plain_column(y)
  if (is_column) as.character(side) else y
}

parts_of <- function(outcome) {
  if (function_of(outcome) %in% c("Surv", "cbind")) as.list(outcome)[-1] else list(outcome)
}

remembered_outcome <- function(formula, cohort) {
  formula <- with_variables(formula, cohort)
  are_pooled <- vapply(parts_of(formula[[2]]), is_pooled, NA, formula, cohort)
  structure(formula, is_pooled = any(are_pooled))
}

plain_names <- function(expressions) {
  if (!all(vapply(expressions, is.name, NA)) || any(nzchar(names(expressions)))) {
    refuse("with files, a formula takes only the plain names of their annotations.")
  }
  vapply(expressions, as.character, "")
}

# Notes which variables have a value for each sample. New samples must bring their own, or R would
# find those of training in the formula's environment. The others keep their present values.
with_variables <- function(formula, cohort) {
  columns <- names(cohort$sample_columns)
  found_in <- function(part) {
    if (is.name(part) && as.character(part) %in% columns) return(as.character(part))
    inner <- if (function_of(part) %in% c("$", "@")) part[2] else if (is.call(part)) part[-1]
    found <- unlist(lapply(as.list(inner), found_in))
    if (length(found) > 0) return(found)
    value <- tryCatch(suppressWarnings(eval(part, environment(formula))), error = \(problem) NULL)
    if (NROW(value) == cohort$size) all.vars(part)
  }
  by_sample <- as.character(unique(found_in(formula[[2]])))
  outer <- environment(formula)
  constants <- sapply(setdiff(all.vars(formula), by_sample), get0, outer, simplify = FALSE)
  environment(formula) <- list2env(Filter(Negate(is.null), constants), parent = outer)
  structure(formula, by_sample = by_sample)
}

sample_variables <- function(formula, cohort) {
  sapply(attr(formula, "by_sample"), function(name) {
    cohort$sample_columns[[name]] %||% get0(name, environment(formula))
  }, simplify = FALSE)
}

with_formula <- function(study, option, formula) {
  argument <- r_words[[option]] %||% option
  cohort <- study$cohort
  if (length(formula) != 2 || "." %in% all.vars(formula)) {
    refuse("a formula for `", argument, "` has one side and no dot, as in `~ age`.")
  }
  if (option %in% options_of_new_samples && "$" %in% all.names(formula)) {
    refuse("new samples could not supply a term with `$`. Give `", argument, "` as values, or ",
           "name columns of `", cohort$name, "`.")
  }
  if (option %in% c("offset", "weight-column")) formula[[2]] <- as_one_term(formula[[2]])
  terms <- stats::terms(formula)
  variables <- as.list(attr(terms, "variables"))[-1]
  functions <- vapply(variables, function_of, "")
  if (any(grepl("^(cluster|frailty.*|pspline|ridge|tt|[|]+)$", functions))) {
    refuse("`", argument, "` takes no clusters, random effects, or terms with a penalty or that ",
           "change with time. `groups` names the samples that belong together, and splines::ns() ",
           "gives a curve.")
  }
  specials <- intersect(functions, setdiff(c("strata", "offset"), option))
  if (length(specials) > 0) {
    refuse(specials[1], "() does not go in `", argument, "`. Use the argument `", specials[1], "`.")
  }
  if (in_files(cohort)) {
    study$options[[option]] <- plain_names(c(lapply(attr(terms, "term.labels"), str2lang),
                                             lapply(variables[attr(terms, "offset")], `[[`, 2)))
    return(study)
  }
  # These remember what poly() or scale() has learned, and the levels in interactions.
  frame <- frame_of(terms, cohort, argument)
  terms <- structure(with_variables(attr(frame, "terms"), cohort),
                     xlevels = stats::.getXlevels(terms, frame))
  made <- formula_columns(terms, cohort, option)
  if (length(made) == 0) return(study)
  study$cohort$sample_columns[names(made)] <- made
  study$options[[option]] <- names(made)
  study$formulas[[option]] <- terms
  study
}

frame_of <- function(terms, cohort, argument, levels = NULL) {
  frame <- evaluated(stats::model.frame(terms, cohort$sample_columns, na.action = stats::na.pass,
                                        drop.unused.levels = TRUE, xlev = levels), terms)
  for (column in frame) require_one_each(column, cohort, argument)
  frame
}

# A named list of columns: one for each covariate, and for any other option one in all.
formula_columns <- function(terms, cohort, option) {
  frame <- frame_of(terms, cohort, r_words[[option]] %||% option)
  if (ncol(frame) == 0) return(list())
  if (option == "covariates") return(covariate_columns(terms, frame, cohort))
  values <- if (ncol(frame) > 1) interaction(frame, sep = ", ", drop = TRUE) else frame[[1]]
  stats::setNames(list(values), paste(sub("^(offset|I)\\((.*)\\)$", "\\2", names(frame)),
                                      collapse = " + "))
}

# The engine codes a factor itself. R expands only interactions and terms of several columns.
covariate_columns <- function(terms, frame, cohort) {
  # The engine's own coding, whatever the session's is, and for ordered factors too.
  usual <- options(contrasts = c("contr.treatment", "contr.treatment"))
  on.exit(options(usual))
  uses <- attr(terms, "factors") > 0
  do.call(c, lapply(seq_along(attr(terms, "term.labels")), function(k) {
    used <- frame[uses[, k]]
    if (ncol(used) == 1 && NCOL(used[[1]]) == 1) return(lapply(used, drop))
    all <- stats::model.matrix(terms, frame_of(terms, cohort, "covariates", attr(terms, "xlevels")))
    as.list(as.data.frame(all[, attr(all, "assign") == k, drop = FALSE]))
  }))
}
