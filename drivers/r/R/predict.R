# Applying a model, and its weights.

predict.cosift <- function(object, newx,
                           type = c("link", "response", "class", "survival", "coefficients",
                                    "nonzero"),
                           ..., newdata = NULL, times = NULL, covariates = NULL, strata = NULL,
                           study_column = NULL, offset = NULL, batch = NULL, assay = NULL) {
  options <- further_options(...)
  type <- if (missing(type) && !is.null(times)) "survival" else match.arg(type)
  if (type == "coefficients") return(coef(object, ...))
  if (type == "nonzero") return(nonzero(object, ...))
  if (type == "response" && !is.null(times)) type <- "survival"
  require_suitable(type, object$outcome, times)
  if (missing(newx) == is.null(newdata)) refuse("give the samples to predict once, as `newx`.")
  times <- horizons_in(times, object$model$time_unit)
  columns <- list(strata = strata, `study-column` = study_column, offset = offset,
                  `batch-column` = batch)
  study <- prediction_study(object, newdata %||% newx, c(options, list(horizon = times)),
                            covariates, columns, assay)
  reply <- run_engine("predict", study$options, study$cohort, object$files["model.h5"],
                      wants_predictions_only = TRUE)
  # The first line says what was read. Any others say what was guessed.
  for (note in grep("^Read ", strsplit(reply$printed, "\n")[[1]], value = TRUE, invert = TRUE)) {
    message(note)
  }
  cohort <- study$cohort
  summed_by <- options[["pseudobulk"]] %||% object$model$reading[["pseudobulk"]] %||% "none"
  if (in_files(cohort) || !identical(summed_by, "none")) {
    # Only the engine's table names the samples that it has read or made.
    whole <- run_engine("predict", study$options, cohort, object$files["model.h5"],
                        said = reply$warnings)
    cohort$samples <- whole$tables$predictions$sample
    cohort$size <- length(cohort$samples)
  }
  predictions_as(type, reply, object, cohort, times)
}

require_suitable <- function(type, outcome, times) {
  needed <- c(class = "classes", survival = "survival")[type]
  if (!is.na(needed) && outcome != needed) {
    refuse("`type = \"", type, "\"` is for ", needed, ", and the model's outcome is ", outcome, ".")
  }
  if (is.null(times) == (type == "survival")) {
    refuse("`type = \"survival\"` and `times` go together.")
  }
}

predictions_as <- function(type, reply, fit, cohort, times) {
  if (length(reply$calls) != cohort$size) {
    refuse("predict() gives a row for each sample, and so leaves none out. Subset `newx` instead.")
  }
  by_sample <- function(values, columns) {
    matrix(values, cohort$size, length(columns), TRUE, list(cohort$samples, columns))
  }
  if (type == "survival") return(by_sample(reply$survival, as_texts(times)))
  if (fit$outcome == "continuous") return(by_sample(reply$predictions, "predicted"))
  if (fit$outcome == "survival") {
    risks <- by_sample(reply$predictions, "risk")
    return(if (type == "link") risks else exp(risks))
  }
  if (type == "class") return(stats::setNames(called(fit, reply$calls), cohort$samples))
  logs <- by_sample(reply$predictions, fit$model$classes)
  shown <- logs[, match(fit$positive %||% fit$classes, colnames(logs)), drop = FALSE]
  if (type == "response") return(exp(shown))
  if (is.null(fit$positive)) shown else shown - logs[, colnames(logs) != fit$positive]
}

# With the very levels of y, unused ones too, or R would refuse to compare the two.
called <- function(fit, calls) {
  y <- fit[["input"]]$empty_y
  places <- match(fit$model$classes, classes_of(y))
  if (anyNA(places)) return(factor(fit$model$classes[calls], fit$classes))
  structure(places[calls], levels = levels(y), class = class(y))
}

predict.cv.cosift <- function(object, newx, ...) predict(object$fit, newx, ...)

cosift_assess <- function(object, newx, newy = NULL, ..., times = NULL, covariates = NULL,
                          strata = NULL, study_column = NULL, offset = NULL, batch = NULL,
                          assay = NULL) {
  fit <- fit_in(object)
  options <- c(further_options(...), list(horizon = horizons_in(times, fit$model$time_unit)))
  columns <- list(strata = strata, `study-column` = study_column, offset = offset,
                  `batch-column` = batch)
  newy <- newy %||% fit[["input"]]$formulas$y %||% character()
  if (isTRUE(attr(newy, "is_pooled"))) {
    refuse("`", deparse1(newy[[2]]), "` depends on the other samples, so it would mean something ",
           "else for new ones. Give their outcome as `newy`.")
  }
  study <- prediction_study(fit, newx, options, covariates, columns, assay, newy)
  # The run tells the engine which samples the model has seen.
  earlier <- fit$files[intersect(c("model.h5", "run.h5"), names(fit$files))]
  reply <- run_engine("predict", study$options, study$cohort, earlier)
  new_result(reply, "cosift_assess", match.call(), fit$classes)
}

fit_in <- function(object) {
  if (inherits(object, "cv.cosift")) object <- object$fit
  if (!inherits(object, "cosift")) {
    refuse("this holds no model. Give a result of cosift(), cv.cosift() or read_cosift().")
  }
  object
}

# `columns` are arguments with a value for each sample, by their options.
prediction_study <- function(fit, newx, options, covariates, columns, assay, newy = NULL) {
  if (is.numeric(newx) && is.null(dim(newx))) newx <- t(newx)
  needed <- c(list(covariates = fit$model$covariate_columns), fit$model$sample_columns)
  formulas <- fit[["input"]]$formulas
  # Like any gene that the model does not use, text such as the outcome does no harm.
  texts <- if (is.data.frame(newx)) names(newx)[!vapply(newx, could_be_gene, NA)]
  summed_by <- unlist(strsplit(fit$model$reading[["pseudobulk"]] %||% "", ","))
  study <- new_study(newx, "newx", c(options, MODEL = "model"),
                     c(needed, formulas, columns, list(newy, texts, summed_by)), assay,
                     fit$model$reading[["layer"]])
  study <- with_covariates(study, covariates)
  for (option in names(columns)) study <- with_column(study, option, columns[[option]])
  study <- in_model_units(study, fit, names(fit[["input"]]$units))
  if (is_formula(newy)) newy <- outcome_in(study$cohort, newy)
  if (!is.null(newy)) study <- with_outcome(study, newy, fit$outcome, "newy")
  for (option in options_of_new_samples) {
    study <- with_needed(study, option, needed[[option]], formulas[[option]])
  }
  if (in_files(study$cohort)) return(study)
  study$cohort$genes <- genes_for(fit, study$cohort)
  in_model_units(study, fit, c(needed$covariates, study$options[["offset"]] %||% needed$offset))
}

# Unless an option names another, the engine takes the column that had the same name in training.
with_needed <- function(study, option, needed, formula) {
  argument <- r_words[[option]] %||% option
  is_given <- !is.null(study$options[[option]])
  if (length(needed) == 0 && is_given) refuse("the model has no `", argument, "`.")
  if (option == "covariates") study$options[[option]] <- NULL else if (is_given) return(study)
  if (in_files(study$cohort)) return(study)
  absent <- setdiff(if (is.null(formula)) needed else as_utf8(attr(formula, "by_sample")),
                    as_utf8(names(study$cohort$sample_columns)))
  if (length(absent) > 0) {
    # The engine says that it takes them as one new study.
    if (option == "study-column") return(study)
    refuse("the model needs ", listed(absent), " as its `", argument, "`. Give that argument, or ",
           "add the columns to `newx`.")
  }
  if (is.null(formula)) return(study)
  made <- formula_columns(formula, study$cohort, option)
  study$cohort$sample_columns[names(made)] <- made
  study
}

# Genes are matched by name, and by position only where one side has none.
genes_for <- function(fit, cohort) {
  input <- fit[["input"]]
  if (is.null(input)) return(if (cohort$has_gene_names) cohort$genes else numbered(fit, cohort))
  if (cohort$has_gene_names && (input$has_gene_names || all(fit$model$genes %in% cohort$genes))) {
    return(cohort$genes)
  }
  unnamed <- if (cohort$has_gene_names) "`x` had" else "`newx` has"
  if (length(cohort$genes) != length(input$genes)) {
    refuse(unnamed, " no gene names, so `newx` needs the ", length(input$genes), " genes of `x` ",
           "in their order. It has ", length(cohort$genes), ".")
  }
  if (cohort$has_gene_names != input$has_gene_names) {
    warn(unnamed, " no gene names, so the genes are taken to be in the same order in both.")
  }
  input$genes
}

# A stored model knows positions only if R or Python numbered its genes.
numbered <- function(fit, cohort) {
  is_from_r <- all(grepl("^V[0-9]+$", fit$model$genes))
  if (isTRUE(fit$model$has_own_names) || !is_from_r && !all(grepl("^x[0-9]+$", fit$model$genes))) {
    refuse("`newx` has no gene names, and a stored model finds its genes by name: ",
           listed(fit$model$genes, 3), ".")
  }
  if (!fit$model$columns %in% c(0, length(cohort$genes))) {
    refuse("`newx` has no gene names, so it needs the ", fit$model$columns, " genes that the ",
           "model was fitted on, in their order. It has ", length(cohort$genes), ".")
  }
  if (is_from_r) cohort$genes else paste0("x", cohort$positions - 1L)
}

# Applies a function to each class's part if there are over two, and otherwise to the only one.
for_parts <- function(fit, of_part) {
  parts <- lapply(seq_along(fit$model$targets), of_part)
  if (length(parts) == 1) return(parts[[1]])
  stats::setNames(parts[match(fit$classes, fit$model$classes[fit$model$targets])], fit$classes)
}

part_of <- function(values, part, model) matrix(values, ncol = length(model$targets))[, part]

coef.cosift <- function(object, ...) {
  no_further_options(...)
  model <- object$model
  rows <- c("(Intercept)", training_genes(object) %||% model$genes, model$covariate_terms)
  for_parts(object, function(part) {
    weights <- c(model$intercepts[part], part_of(model$weights, part, model),
                 part_of(model$covariate_weights, part, model))
    used <- which(weights != 0)
    column <- if (model$outcome == "classes") model$classes[model$targets[part]] else "weight"
    sparseMatrix(used, rep(1L, length(used)), x = weights[used], dims = c(length(rows), 1L),
                 dimnames = list(rows, column))
  })
}

coef.cv.cosift <- function(object, ...) coef(object$fit, ...)

# Positions in x where those are known, and otherwise names: either picks the genes.
nonzero <- function(fit, ...) {
  no_further_options(...)
  genes <- training_genes(fit)
  picks <- if (is.null(genes)) fit$model$genes else stats::setNames(fit$input$positions, genes)
  for_parts(fit, function(part) picks[part_of(fit$model$weights, part, fit$model) != 0])
}
