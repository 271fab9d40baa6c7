# The studies: a fit, cross-validation, a ranking without labels, and enrichment.

cosift <- function(x, y, family = NULL, method = NULL, top = NULL, ..., data = NULL,
                   covariates = NULL, strata = NULL, study_column = NULL, offset = NULL,
                   weights = NULL, groups = NULL, independent = FALSE, params = NULL, assay = NULL,
                   threads = NULL) {
  options <- c(further_options(...), list(method = method, top = top, param = params,
                                          threads = threads, independent = if_set(independent)))
  study <- supervised_study(design_of(x, if (!missing(y)) y, data, environment(), options), family,
                            covariates, assay)
  refuse_pooled_terms(study, has_folds = FALSE)
  new_fit(run_supervised("fit", study), study, match.call())
}

cv.cosift <- function(x, y, family = NULL, method = NULL, top = NULL, ..., data = NULL,
                      nfolds = NULL, foldid = NULL, times = NULL, covariates = NULL, strata = NULL,
                      study_column = NULL, offset = NULL, weights = NULL, groups = NULL,
                      independent = FALSE, params = NULL, assay = NULL, threads = NULL) {
  options <- c(further_options(...), list(method = method, top = top, param = params,
                                          threads = threads, folds = nfolds,
                                          independent = if_set(independent)))
  study <- supervised_study(design_of(x, if (!missing(y)) y, data, environment(), options), family,
                            covariates, assay)
  refuse_pooled_terms(study, has_folds = TRUE)
  study$options[["horizon"]] <- horizons_in(times, study$cohort$time_unit)
  reply <- run_supervised("cv", study)
  result <- new_result(reply, "cv.cosift", match.call(), study$levels)
  result$predictions$fold <- utils::type.convert(result$predictions$fold, as.is = TRUE)
  study$options <- final_options(study$options, result$summary)
  result$fit <- new_fit(run_engine("fit", study$options, study$cohort, said = reply$warnings),
                        study, NULL)
  result
}

cosift_select <- function(x, y = NULL, method = "ucmaufs", top = NULL, ..., clusters = NULL,
                          params = NULL, assay = NULL, threads = NULL) {
  options <- c(further_options(...), list(method = method, top = top, clusters = clusters,
                                          param = params, threads = threads))
  study <- new_study(x, "x", options, list(y), assay)
  if (is_formula(y)) y <- outcome_in(study$cohort, y)
  if (!is.null(y)) study <- with_outcome(study, y, "classes")
  new_result(run_engine("select", study$options, study$cohort), "cosift_select", match.call())
}

cosift_enrich <- function(genes, sets = NULL, ..., background = NULL) {
  if (is.list(sets)) {
    file <- tempfile("sets", fileext = ".gmt")
    on.exit(unlink(file))
    write_sets(sets, file)
    sets <- file
  }
  is_run <- inherits(genes, "cosift_result")
  options <- c(further_options(...),
               list(GENES = if (is_run) "genes" else genes, sets = sets, background = background))
  reply <- run_engine("enrich", options, earlier = if (is_run) files_of_run(genes) else list())
  result <- new_result(reply, "cosift_enrich", match.call())
  result$metrics <- NULL
  result
}

write_sets <- function(sets, file) {
  if (is.null(names(sets)) || is.data.frame(sets)) {
    refuse("`sets` must be a GMT file, or a named list of gene names.")
  }
  line <- function(name, genes) {
    paste(chartr("\t\r\n", "   ", c(name, name, gene_list(genes, "sets"))), collapse = "\t")
  }
  writeLines(unlist(Map(line, as_utf8(names(sets)), sets)), file, useBytes = TRUE)
}

supervised_study <- function(design, family, covariates, assay) {
  family <- family_name(family)
  columns <- design$columns
  study <- new_study(design$x, design$name, design$options,
                     c(list(design$y, covariates, design$removed), columns), assay)
  refuse_as_genes(setdiff(intersect(design$named, names(study$cohort$sample_columns)),
                          study$cohort$genes), "that is no gene")
  y <- design$y
  if (is_formula(y)) {
    y <- outcome_in(study$cohort, y)
    if (!in_files(study$cohort)) study$formulas$y <- remembered_outcome(design$y, study$cohort)
  }
  study <- with_named_factors(without_genes(study, design$removed))
  study <- with_covariates(study, covariates)
  for (option in names(columns)) study <- with_column(study, option, columns[[option]])
  study <- with_outcome(study, y, if (!is.null(family)) families[[family]])
  study$family <- family
  study
}

# Of two classes, the later level is the positive one.
run_supervised <- function(command, study) {
  run <- function(classes, said = character()) {
    options <- study$options
    if (length(classes) == 2) options[["positive"]] <- options[["positive"]] %||% classes[2]
    run_engine(command, options, study$cohort, said = said)
  }
  wanted <- as_texts(study$options[["classes"]] %||% study$levels)
  reply <- run(intersect(study$levels, wanted))
  summary <- summary_in(reply)
  classes <- in_level_order(names(summary$classes), study$levels)
  # Only now is it known which are left after `where`, or after levels that mean "missing".
  if (length(classes) == 2 && length(study$levels) > 2 && is.null(summary$options$positive) &&
        summary$positive != classes[2]) {
    reply <- run(classes, reply$warnings)
  }
  if (identical(study$family, "binomial") && length(classes) > 2) {
    refuse("`y` has ", length(classes), " classes, and the family \"binomial\" is for two.")
  }
  if (identical(study$family, "multinomial") && length(classes) == 2) {
    message("`y` has two classes, so the model is that of the family \"binomial\".")
  }
  reply
}

# The options of a cross-validation, for a fit of its first method on all samples.
final_options <- function(options, summary) {
  options[c("folds", "leave-one-out", "fold-column", "repeats", "permutations", "panel-sizes",
            "horizon", "unassigned")] <- NULL
  first <- summary$results[[1]]
  params <- unlist(summary$options$param)
  own <- c(names(first$params), paste0(first$method, ".", names(first$params)))
  options[c("method", "positive", "param")] <-
    list(first$method, summary$positive, params[trimws(sub("=.*", "", params)) %in% own])
  options
}
