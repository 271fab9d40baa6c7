# A model's formula, read as the x, y and other arguments that it stands for.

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
