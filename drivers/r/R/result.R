# Results, which are plain lists, and how they print.

summary_in <- function(reply) jsonlite::parse_json(as_utf8(rawToChar(reply$files$summary.json)))

new_result <- function(reply, class, call, levels = NULL) {
  summary <- summary_in(reply)
  tables <- lapply(reply$tables, as_table)
  names(tables)[names(tables) == "features"] <- "genes"
  result <- c(tables, list(
    metrics = metrics_of(c(summary$results, summary$controls)), outcome = summary$outcome,
    classes = in_level_order(names(summary$classes), levels), positive = summary$positive,
    checks = checks_of(summary$checks), summary = summary, files = reply$files, call = call
  ))
  if (length(result$classes) > 0) {
    for (column in intersect(c("predicted", "label"), names(result[["predictions"]]))) {
      result$predictions[[column]] <- factor(result$predictions[[column]], result$classes)
    }
  }
  structure(result, class = c(class, "cosift_result"))
}

checks_of <- function(findings) {
  columns <- stats::setNames(nm = c("kind", "subject", "action", "message"))
  list2DF(lapply(columns, function(column) vapply(findings, `[[`, "", column)))
}

metrics_of <- function(entries) {
  metrics <- unique(unlist(lapply(entries, function(entry) names(entry$metrics))))
  list2DF(c(
    list(method = vapply(entries, function(entry) entry$method, "")),
    lapply(stats::setNames(nm = metrics), function(metric) {
      vapply(entries, function(entry) as.double(entry$metrics[[metric]] %||% NA), 0)
    })
  ))
}

new_fit <- function(reply, study, call) {
  fit <- new_result(reply, "cosift", call, study$levels)
  cohort <- study$cohort
  if (!in_files(cohort)) {
    fit$input <- cohort[c("genes", "positions", "has_gene_names")]
    fit$input$empty_y <- study$empty_y
    # The weights are then on the new names.
    fit$input$is_renamed <- is_renamed(study)
    fit$input$formulas <- study$formulas
    fit$input$units <- units_in(study)
  }
  fit$model <- stored_model(reply$files$model.h5, "model.h5", training_genes(fit))
  fit$training <- training_record(fit, study)
  fit
}

# NULL where the model's own genes stand for them.
training_genes <- function(fit) if (isFALSE(fit[["input"]]$is_renamed)) fit$input$genes

say <- function(texts) if (length(texts) > 0) writeLines(strwrap(unlist(texts), exdent = 2))

show_table <- function(title, table, most, digits) {
  if (NROW(table) == 0) return()
  cat("\n", title, if (nrow(table) > most) sprintf(", the first %d of %d rows", most, nrow(table)),
      ":\n", sep = "")
  table <- Filter(function(column) !all(is.na(column)), table)
  print(utils::head(table, most), digits = digits, row.names = FALSE)
}

conclusion_of <- function(result) {
  result[["summary"]]$conclusion %||% paste0(
    "A stored ", result$model$method, " model of ", length(result$model$genes), " genes. Outcome: ",
    result$outcome, if (length(result$classes) > 0) paste0(" (", listed(result$classes), ")"), "."
  )
}

print.cosift_result <- function(x, ...) {
  say(c(x[["summary"]]$notes, conclusion_of(x)))
  say(paste("Warning:", unlist(x[["summary"]]$warnings), recycle0 = TRUE))
  say(paste0("Tables: ", toString(paste0("$", names(Filter(is.data.frame, unclass(x)))))))
  invisible(x)
}

# A row for each method and metric.
intervals_of <- function(entries) {
  do.call(rbind, lapply(entries, function(entry) {
    bound <- function(metric, end) as.double(entry[["intervals"]][[metric]][[end]] %||% NA)
    metrics <- names(entry$metrics)
    data.frame(
      method = rep(entry$method, length(metrics)), metric = as.character(metrics),
      value = vapply(entry$metrics, function(value) as.double(value %||% NA), 0),
      lower = vapply(metrics, bound, 0, 1), upper = vapply(metrics, bound, 0, 2), row.names = NULL
    )
  }))
}

summary.cosift_result <- function(object, ...) {
  run <- object[["summary"]]
  genes <- object[["genes"]]
  shown <- c("method", "feature", "class", "frequency", "mean_weight", "score", "weight",
             "std_weight", "hazard_ratio", "pip", "set", "rung", "p", "q")
  # Each class's or method's best genes come first.
  if (!is.null(genes[["rank"]])) genes <- genes[order(genes$rank), ]
  structure(class = "summary.cosift_result", list(
    notes = unlist(run$notes), conclusion = conclusion_of(object), warnings = unlist(run$warnings),
    metrics = if (!inherits(object, c("cosift", "cosift_enrich"))) {
      intervals_of(c(run$results, run$controls))
    },
    genes = genes[intersect(shown, names(genes))], covariates = object[["covariates"]],
    enrichment = object[["enrichment"]][c("list", "class", "set", "size", "overlap", "p", "q")],
    methods = run[["methods"]]
  ))
}

print.summary.cosift_result <- function(x, top = 10, digits = 3, ...) {
  say(c(x$notes, x$conclusion))
  show_table("Metrics", x$metrics, Inf, digits)
  show_table("Genes", x$genes, top, digits)
  show_table("Covariates", x$covariates, Inf, digits)
  show_table("Gene sets", x$enrichment[order(as.double(x$enrichment$p)), ], top, digits)
  say(paste("Warning:", x$warnings, recycle0 = TRUE))
  invisible(x)
}
