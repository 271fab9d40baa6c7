# Terms such as `age > median(age)`, whose value for one sample depends on the others.

# New samples would give such a term another meaning, unless R remembers what it has learned, as for
# a spline's knots. With folds even that will not do, since it was learned from held-out samples.
refuse_pooled_terms <- function(study, has_folds) {
  for (option in intersect(options_of_new_samples, names(study$formulas))) {
    terms <- study$formulas[[option]]
    for (k in seq_along(attr(terms, "variables"))[-1]) {
      written <- attr(terms, "variables")[[k]]
      remembered <- attr(terms, "predvars")[[k]]
      start <- paste0("`", deparse1(written), "` in `", r_words[[option]] %||% option, "` ")
      if (is_pooled(remembered, terms, study$cohort)) {
        refuse(start, "depends on the other samples, so it would mean something else for new ",
               "ones. Write its cut-offs or constants as numbers, as in `I(age > 60)`.")
      }
      if (!has_folds || identical(written, remembered)) next
      if (option == "covariates" && only_changes_basis(terms, k - 1)) next
      if (is_pooled(written, terms, study$cohort, if_it_fails = TRUE)) {
        refuse(start, "would learn from held-out samples. Write its knots or constants as ",
               "numbers, as in `splines::ns(age, knots = c(50, 65), Boundary.knots = c(30, 85))`.")
      }
    }
  }
}

# scale() and poly() span one model on any samples, if lower terms take up their centring.
only_changes_basis <- function(terms, variable) {
  uses <- attr(terms, "factors") > 0
  lower <- uses[, uses[variable, ], drop = FALSE]
  lower[variable, ] <- FALSE
  function_of(attr(terms, "variables")[[variable + 1]]) %in% c("scale", "poly") &&
    sum(duplicated(t(cbind(FALSE, uses, lower)))) == ncol(lower)
}

# Whether some samples get other values by themselves than among all. A failure usually tells
# nothing, since the term may name a level that they lack.
is_pooled <- function(term, formula, cohort, if_it_fails = FALSE) {
  if (is.name(term)) return(FALSE)
  known <- Filter(function(value) NROW(value) == cohort$size, sample_variables(formula, cohort))
  known <- known[names(known) %in% all.vars(term)]
  value_for <- function(variables) {
    value <- suppressWarnings(eval(term, variables, environment(formula)))
    as.matrix(if (is.null(unit_of(value))) value else as.double(value, units = "days"))
  }
  whole <- value_for(known)
  if (nrow(whole) != cohort$size) return(FALSE)
  differs_for <- function(rows) {
    part <- value_for(lapply(known, function(value) {
      if (length(dim(value)) == 2) value[rows, , drop = FALSE] else value[rows]
    }))
    if (nrow(part) != length(rows)) return(FALSE)
    # In one type, since ifelse() may give numbers for some samples and text for all.
    both <- cbind(c(part), c(whole[rows, ]))
    !isTRUE(all.equal(both[, 1], both[, 2]))
  }
  # Single samples show a median of tied values, and halves what fails on one, such as quartiles.
  singles <- unique(unlist(lapply(Filter(is.atomic, c(list(whole), known)), spread_over)))
  parts <- c(as.list(singles), split(seq_len(nrow(whole)), seq_len(nrow(whole)) %% 2))
  any(vapply(parts, \(rows) tryCatch(differs_for(rows), error = \(problem) if_it_fails), NA))
}

# Some rows, among them that of the least value, that of the greatest, and one that has none.
spread_over <- function(values) {
  values <- as.matrix(values)[, 1]
  sorted <- order(values, na.last = NA)
  c(sorted[round(seq(1, length(sorted), length.out = min(20, length(sorted))))],
    utils::head(which(is.na(values)), 1))
}
