# What is known of each sample: given as values, or as the name of a column of x.

# A study is a cohort with the options that name its columns.
new_study <- function(x, name, options, naming, assay, usual_assay = NULL) {
  if (is.character(x) && is.null(dim(x)) && length(x) > 0) {
    paths <- vapply(x, as_path, "", name, USE.NAMES = FALSE)
    return(list(cohort = list(name = name, are_files = TRUE),
                options = c(options, list(DATA = paths, layer = assay))))
  }
  where <- options[["where"]]
  wanted <- c(unlist(Filter(is.character, naming)),
              unlist(lapply(Filter(is_formula, naming), all.vars)),
              names(where) %||% sub("=.*", "", where), options[["annotation"]],
              options[["pseudobulk"]])
  cohort <- cohort_of(x, name, wanted, assay, usual_assay)
  list(cohort = cohort, options = c(options, list(DATA = name, layer = cohort$assay)))
}

# Only the engine reads files, so R knows nothing of their samples and genes.
in_files <- function(cohort) isTRUE(cohort$are_files)

is_renamed <- function(study) any(c("feature-column", "feature-map") %in% names(study$options))

names_columns <- function(value, cohort, most = 1) {
  is.character(value) && is.null(dim(value)) && length(value) <= most &&
    (in_files(cohort) || length(value) != cohort$size ||
       all(value %in% names(cohort$sample_columns)))
}

column_named <- function(cohort, column, argument) {
  if (in_files(cohort)) return(NULL)
  columns <- names(cohort$sample_columns)
  if (!column %in% columns) {
    refuse("`", argument, "` names '", column, "', which is no column of `", cohort$name, "`. ",
           if (cohort$has_genes_in_rows && length(columns) > 0) {
             paste0("Its columns are: ", listed(columns, 30), ".")
           } else {
             "Name one, or give a value for each sample."
           })
  }
  cohort$sample_columns[[column]]
}

# Values are matched to samples by position, so names that say otherwise are refused.
require_one_each <- function(values, cohort, argument) {
  if (in_files(cohort)) {
    refuse("`", cohort$name, "` names files, so `", argument, "` must name their annotations. ",
           "`samples` adds those of a sample sheet.")
  }
  if (NROW(values) != cohort$size) {
    is_turned <- !cohort$has_genes_in_rows && NROW(values) == length(cohort$genes)
    refuse("`", argument, "` is for ", NROW(values), " samples, and `", cohort$name, "` has ",
           cohort$size, ".", if (is_turned) " Samples go in its rows: transpose it with t().")
  }
  is_numbered <- is.data.frame(values) && .row_names_info(values) < 0
  names <- if (length(dim(values)) < 2) names(values) else if (!is_numbered) rownames(values)
  if (is_in_other_order(names, cohort$samples)) {
    refuse("`", argument, "` names the samples of `", cohort$name, "` in another order. ",
           "Put them in the same order.")
  }
}

# Numbers that only overlap may be the row numbers of two tables.
is_in_other_order <- function(names, samples) {
  if (is.null(names) || is.null(samples)) return(FALSE)
  misplaced <- names[which(names != samples & names %in% samples)]
  length(misplaced) > 0 && (setequal(names, samples) || !all(grepl("^[0-9]+$", misplaced)))
}

# Adds a column under a name that is free, and has the option name it.
with_values <- function(study, option, name, values) {
  if (!is_plain_column(values)) refuse("`", name, "` must be a vector.")
  while (tolower(name) %in% tolower(as_utf8(names(study$cohort$sample_columns)))) {
    name <- paste0(name, "_")
  }
  study$cohort$sample_columns[[name]] <- values
  study$options[[option]] <- name
  study
}

with_column <- function(study, option, value) {
  if (is.null(value)) return(study)
  if (is_formula(value)) return(with_formula(study, option, value))
  argument <- r_words[[option]]
  if (names_columns(value, study$cohort)) {
    column_named(study$cohort, value, argument)
    study$options[[option]] <- value
    return(study)
  }
  require_one_each(value, study$cohort, argument)
  with_values(study, option, argument, value)
}

with_covariates <- function(study, covariates) {
  if (length(covariates) == 0) return(study)
  if (is_formula(covariates)) return(with_formula(study, "covariates", covariates))
  cohort <- study$cohort
  if (names_columns(covariates, cohort, most = Inf)) {
    for (column in covariates) column_named(cohort, column, "covariates")
    study$options[["covariates"]] <- covariates
    return(study)
  }
  if (is.list(covariates) || isS4(covariates)) {
    if (is.null(dim(covariates))) lapply(covariates, require_one_each, cohort, "covariates")
    covariates <- as.data.frame(covariates, optional = TRUE)
  }
  require_one_each(covariates, cohort, "covariates")
  columns <- if (is.null(dim(covariates))) {
    list(covariate = covariates)
  } else {
    as.list(as.data.frame(covariates))
  }
  if (!is.null(dim(covariates)) && is.null(colnames(covariates))) {
    names(columns) <- paste0("covariate", seq_along(columns))
  }
  if (anyDuplicated(names(columns)) || !all(is_name(names(columns)))) {
    refuse("each column of `covariates` needs a name of its own.")
  }
  study$cohort$sample_columns[names(columns)] <- columns
  study$options[["covariates"]] <- names(columns)
  study
}
