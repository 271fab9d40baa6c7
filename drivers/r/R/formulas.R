# Formulas: a model's in place of x and y, and one-sided ones for what is known of each sample.

is_formula <- function(value) inherits(value, "formula")

options_of_new_samples <- c("covariates", "strata", "study-column", "offset")

# The arguments of a study as if it had no formula, except that y and `columns` may be one-sided.
# `arguments` is the environment of the study's call.
design_of <- function(x, y, data, arguments, options) {
  if (!is_formula(x)) {
    # As after a pipe.
    if (is_formula(y) && length(y) == 3) return(design_of(y, x, data, arguments, options))
    if (!is.null(data)) refuse("`data` goes with a formula, as in `cosift(y ~ ., data = frame)`.")
    return(list(x = x, name = "x", y = y, columns = sample_arguments(arguments), options = options))
  }
  if (is.null(y) == is.null(data) || length(x) != 3) {
    refuse("a formula needs an outcome and its `data`, as in `cosift(y ~ ., data = frame)`.")
  }
  sides <- right_side_of(x)
  names <- column_names_of(data %||% y)
  columns <- sample_arguments(arguments, x, names)
  bare <- intersect(free_names(substitute(covariates, arguments)), names)
  if (length(bare) > 0) {
    refuse("`covariates` takes columns of `data` as a formula: `covariates = ~ ", bare[1], "`.")
  }
  for (option in intersect(c("strata", "offset"), names(sides))) {
    if (!is.null(columns[[option]])) {
      refuse("the formula has ", option, "(), and `", option, "` is given too. Give it once.")
    }
    columns[[option]] <- one_sided(sides[[option]], x)
  }
  if (length(sides$genes) == 0) refuse("the formula has no gene. A dot stands for all of them.")
  if ("." %in% sides$genes) {
    refuse_as_genes(setdiff(sides$genes, "."), "the dot already stands for all genes")
  } else {
    if (!is.null(options[["features"]])) refuse("the formula names genes, so omit `features`.")
    options[["features"]] <- sides$genes
  }
  list(x = data %||% y, name = "data", y = one_sided(list(x[[2]]), x), columns = columns,
       options = options, named = sides$genes, removed = sides$removed)
}

# The arguments with a value for each sample, by their options. Beside a model's formula, one that
# uses a column of the data is a formula too, since lm() would seek its variables there first.
sample_arguments <- function(arguments, formula = NULL, columns = NULL) {
  words <- r_words[c("strata", "study-column", "offset", "weight-column", "group-column",
                     "fold-column")]
  lapply(words[words %in% names(arguments)], function(word) {
    written <- eval(call("substitute", as.name(word)), arguments)
    if (!any(free_names(written) %in% columns)) return(arguments[[word]])
    one_sided(list(as_one_term(written)), formula)
  })
}

# Without those in parts that say themselves where to look.
free_names <- function(expression) {
  if (!is.call(expression)) return(all.vars(expression))
  if (function_of(expression) %in% c("~", "$", "@", "with", "function")) return(NULL)
  unlist(lapply(as.list(expression)[-1], free_names))
}

refuse_as_genes <- function(names, reason) {
  if (length(names) == 0) return()
  refuse("the right side of the formula has ", listed(names), ", but ", reason, ". To adjust for ",
         "it, give `covariates = ~ ", paste(utils::head(names, 3), collapse = " + "), "`.")
}

# With the environment of the formula that the expressions come from.
one_sided <- function(expressions, formula) {
  sum <- Reduce(function(left, right) call("+", left, right), expressions)
  structure(call("~", sum), class = "formula", .Environment = environment(formula))
}

function_of <- function(expression) {
  if (is.call(expression)) sub(".*::", "", deparse1(expression[[1]])) else ""
}

# A formula would read its operators as a list of terms.
as_one_term <- function(expression) {
  operators <- c("+", "-", "*", "/", "^", "(", ":", "|", "%in%")
  if (function_of(expression) %in% operators) call("I", expression) else expression
}

# The dot stays as it is, since terms() cannot expand it to thousands of genes.
right_side_of <- function(formula) {
  terms <- stats::terms(formula[-2], allowDotAsName = TRUE)
  variables <- as.list(attr(terms, "variables"))[-1]
  functions <- vapply(variables, function_of, "")
  is_special <- functions %in% c("strata", "offset")
  are_names <- all(vapply(variables[!is_special], is.name, NA))
  if (!are_names || any(attr(terms, "order") > 1) || attr(terms, "intercept") == 0) {
    refuse("the right side of the formula takes only a dot, genes' names, strata() and offset(). ",
           "Other terms go in `covariates`, as in `covariates = ~ log(age) + stage`.")
  }
  labels <- vapply(variables, deparse1, "", backtick = TRUE)
  is_kept <- labels %in% attr(terms, "term.labels")
  names_at <- function(places) vapply(variables[places & !is_special], as.character, "")
  sides <- list(genes = names_at(is_kept), removed = names_at(!is_kept))
  strata <- do.call(c, lapply(variables[functions == "strata" & is_kept], \(v) as.list(v)[-1]))
  if (any(nzchar(names(strata)))) refuse("strata() takes no named arguments here. Leave them out.")
  sides$strata <- lapply(strata, as_one_term)
  sides$offset <- variables[functions == "offset"]
  Filter(length, sides)
}

# A table has already given up such columns as annotations. A container has them among its rows.
without_genes <- function(study, removed) {
  cohort <- study$cohort
  if (length(removed) == 0) return(study)
  unknown <- setdiff(removed, c(cohort$genes, names(cohort$sample_columns)))
  if (length(unknown) > 0) {
    refuse("the formula removes ", listed(unknown), ", which R does not find in `data`.")
  }
  if (any(removed %in% cohort$genes)) {
    if (is_renamed(study)) refuse("the genes are renamed, so leave some out with `exclude`.")
    study$options[["features"]] <- setdiff(study$options[["features"]] %||% cohort$genes, removed)
  }
  study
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
