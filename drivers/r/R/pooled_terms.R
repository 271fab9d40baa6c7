# Terms such as `age > median(age)`, whose value for one sample depends on the others.

# New samples would give such a term another meaning, unless R remembers what it has learned, as for
# a spline's knots. With folds even that will not do, since it was learned from held-out samples.
refuse_pooled_terms <- function(study, has_folds) {
  for (option in intersect(c("covariates", "strata", "study-column", "offset"),
                           names(study$formulas))) {
    terms <- study$formulas[[option]]
    known <- variables_by_sample(terms, study$cohort)
    for (k in seq_along(attr(terms, "variables"))[-1]) {
      written <- attr(terms, "variables")[[k]]
      remembered <- attr(terms, "predvars")[[k]]
      differs <- function(term, is_same) differs_on_halves(term, known, environment(terms), is_same)
      start <- paste0("`", deparse1(written), "` in `", r_words[[option]] %||% option, "` ")
      if (differs(remembered, are_same_values)) {
        refuse(start, "depends on the other samples, so it would mean something else for new ",
               "ones. Write its cut-offs or constants as numbers, as in `I(age > 60)`.")
      }
      # Under the wide prior of covariates, scale() and poly() give one model on any samples.
      is_same <- if (option == "covariates") span_same_model else are_same_values
      if (has_folds && !identical(written, remembered) && differs(written, is_same)) {
        refuse(start, "would learn from held-out samples. Write its knots or constants as ",
               "numbers, as in `splines::ns(age, knots = c(50, 65), Boundary.knots = c(30, 85))`.")
      }
    }
  }
}

variables_by_sample <- function(terms, cohort) {
  values <- lapply(stats::setNames(nm = attr(terms, "by_sample")), function(name) {
    cohort$sample_columns[[name]] %||% get0(name, environment(terms))
  })
  Filter(function(value) NROW(value) == cohort$size, values)
}

# Sorted halves move any mean or quantile, and alternate samples split any group.
differs_on_halves <- function(term, known, enclosure, is_same) {
  # A half may lack a level that the term names, which tells nothing.
  value_for <- function(variables) {
    tryCatch(as.matrix(suppressWarnings(eval(term, variables, enclosure))), error = \(problem) NULL)
  }
  whole <- value_for(known)
  if (NROW(whole) < 2) return(FALSE)
  sorted <- order(whole[, 1])
  lower <- seq_len(nrow(whole) %/% 2)
  any(vapply(list(sorted[lower], sorted[-lower], sorted[2 * lower]), function(rows) {
    half <- value_for(lapply(known, function(value) {
      if (length(dim(value)) == 2) value[rows, , drop = FALSE] else value[rows]
    }))
    NROW(half) == length(rows) && !is_same(half, whole[rows, , drop = FALSE])
  }, NA))
}

are_same_values <- function(half, whole) isTRUE(all.equal(c(half), c(whole)))

span_same_model <- function(half, whole) {
  is_known <- is.finite(rowSums(half) + rowSums(whole))
  whole <- whole[is_known, , drop = FALSE]
  left <- qr.resid(qr(cbind(1, half)[is_known, , drop = FALSE]), whole)
  sum(left^2) <= 1e-12 * sum(whole^2)
}
