# R's arguments as the command line's options.

# What the engine's messages call its options and commands.
r_words <- list(
  label = "y", response = "y", time = "y", event = "y", param = "params", layer = "assay",
  `group-column` = "groups", `weight-column` = "weights", `fold-column` = "foldid",
  `batch-column` = "batch", `study-column` = "study_column", strata = "strata", offset = "offset",
  folds = "nfolds", horizon = "times", newoffset = "offset", newstrata = "strata",
  `cosift fit` = "cosift()", `cosift cv` = "cv.cosift()", `cosift select` = "cosift_select()",
  `cosift predict` = "predict()", `cosift methods` = "?cosift_methods"
)

path_options <- c("feature-map", "shared-with", "sets", "ontology", "annotations",
                  "penalty-factor")

glmnet_advice <- local({
  advice <- function(names, ...) stats::setNames(rep(paste(...), length(names)), names)
  c(
    advice(c("s", "exact", "gamma"), "A fit is one model and no path, so leave it out."),
    advice(c("lambda", "nlambda", "lambda-min-ratio", "relax"),
           "There is no penalty to tune, and `top` caps the genes. For a lasso, give",
           "`method = \"lasso\"`, with `params = list(lambda = 0.1)` to fix its penalty."),
    advice("alpha", "Give `method = \"elastic-net\", params = list(alpha = 0.5)`,",
           "or the method \"lasso\" or \"ridge\"."),
    advice(c("dfmax", "pmax"), "`top` caps the genes."),
    advice("cox-ties", "Ties are always handled as by Breslow."),
    advice("parallel", "`threads` is the number of cores to use."),
    advice(c("type-measure", "keep"), "cv.cosift() gives all metrics and held-out predictions."),
    advice(c("standardize", "intercept"), "Genes are always centred and scaled for the fit."),
    advice(c("lower-limits", "upper-limits", "thresh", "maxit", "grouped", "alignment",
             "trace-it", "type-multinomial", "type-logistic", "type-gaussian"),
           "There is nothing like it here.")
  )
})

model_advice <- c(formula = "Give the formula first, without a name.",
                  subset = "Subset the data, or give `where`.",
                  na.action = "`complete_cases = TRUE` leaves out the samples with gaps.")

# The arguments in `...`, by the command line's names.
further_options <- function(...) {
  # Before they are evaluated, which `subset` may not allow.
  for (name in intersect(...names(), names(model_advice))) {
    refuse("`", name, "` is not an argument here. ", model_advice[[name]])
  }
  options <- list(...)
  given <- names(options) %||% rep("", length(options))
  if (!all(nzchar(given))) refuse("an argument has no name. Name it, as in `weights = w`.")
  names(options) <- chartr("._", "--", given)
  for (k in seq_along(options)) {
    name <- names(options)[k]
    if (name %in% names(glmnet_advice)) {
      refuse("`", given[k], "` is glmnet's argument, and not cosift's. ", glmnet_advice[[name]])
    }
    if (name == "exclude" && !is.character(options[[k]] %||% "")) {
      refuse("`exclude` takes a regular expression for names, and not positions as in glmnet.")
    }
    if (name %in% names(r_words)) refuse("in R, `", given[k], "` is `", r_words[[name]], "`.")
    if (name == "newdata") refuse("here the new samples go in `newx`.")
    if (name %in% names(options)[seq_len(k - 1)]) refuse("`", given[k], "` is given twice.")
  }
  options
}

# Numbers without names go with the genes by position, as in glmnet.
with_named_factors <- function(study) {
  factors <- study$options[["penalty-factor"]]
  if (!is.numeric(factors) || !is.null(names(factors))) return(study)
  if (is_renamed(study)) refuse("the genes are renamed, so name `penalty.factor` by the new names.")
  genes <- study$cohort$genes
  if (length(factors) != length(genes)) {
    refuse("`penalty.factor` has ", length(factors), " numbers without names",
           if (!is.null(genes)) paste0(", and `x` has ", length(genes), " genes"),
           ". Name them by their genes.")
  }
  study$options[["penalty-factor"]] <- stats::setNames(as.vector(factors), genes)
  study
}

if_set <- function(flag) if (!isFALSE(flag)) flag

no_further_options <- function(...) {
  options <- further_options(...)
  if (length(options) > 0) refuse("`", ...names()[1], "` has no use here.")
}

# A list, or `params` as a named vector, gives NAME=A,B for each of its items.
option_texts <- function(value, name) {
  if (name == "DATA") return(value)
  if (name %in% path_options) return(as_path(value, chartr("-", "_", name)))
  if (!is.null(names(value)) && (is.list(value) || name %in% c("param", "where", "genes-where"))) {
    joined <- function(item) paste(gsub(",", "\\,", as_texts(item), fixed = TRUE), collapse = ",")
    return(paste0(as_utf8(names(value)), "=", vapply(value, joined, ""), recycle0 = TRUE))
  }
  if (identical(value, list())) return(character())
  if (!is.atomic(value) || length(dim(value)) > 1) {
    refuse("`", r_words[[name]] %||% chartr("-", "_", name), "` cannot be a ", class(value)[1],
           if (is.list(value)) " without names", ".")
  }
  as_texts(value)
}
