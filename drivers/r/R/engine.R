# Calls of the engine, which runs the command line's commands on what R holds.

value_of <- function(answer) {
  if (!is.null(answer$failure)) refuse(answer$failure)
  answer$value
}

# Options that are NULL keep their defaults. `said` are warnings that the user has already had.
run_engine <- function(command, options, cohort = NULL, earlier = list(),
                       wants_predictions_only = FALSE, said = character()) {
  options <- Filter(Negate(is.null), options)
  lists <- list()
  for (name in intersect(c("features", "background", "GENES"), names(options))) {
    if (name == "GENES" && length(earlier) > 0) next
    lists[[name]] <- gene_list(options[[name]], tolower(name))
    options[[name]] <- tolower(name)
  }
  if (!is.null(dim(other <- options[["shared-with"]]))) {
    lists[["shared-with"]] <- as_utf8(suppressMessages(cohort_of(other, "shared_with"))$genes)
    options[["shared-with"]] <- "shared_with"
  }
  if (is.numeric(factors <- options[["penalty-factor"]])) {
    lists[c("penalty-factor", "penalty-factor-values")] <-
      list(as_utf8(names(factors)), as_texts(unname(factors)))
    options[["penalty-factor"]] <- "penalty.factor"
  }
  words <- c(r_words, `penalty-factor` = "penalty.factor")
  if (!is.null(options[["label"]])) words$response <- 'y, family = "gaussian"'
  if (command == "predict") words[c("label", "response", "time", "event")] <- "newy"
  request <- list(
    command = command, options = Map(option_texts, options, names(options)), words = words,
    data = if (!is.null(cohort) && !in_files(cohort)) engine_data(cohort),
    earlier = earlier, lists = lists, time_unit = cohort$time_unit %||% "",
    wants_predictions_only = wants_predictions_only,
    shows_bar = (interactive() || isatty(stderr())) && !isTRUE(getOption("knitr.in.progress"))
  )
  show_progress <- function(news) message(news, appendLF = FALSE)
  reply <- value_of(.Call(C_run_request, request, show_progress))
  for (text in setdiff(reply$warnings, said)) warn(text)
  reply
}

gene_list <- function(genes, argument) {
  if (is.data.frame(genes)) genes <- genes[["feature"]]
  if (!is.character(genes) && !is.factor(genes)) {
    refuse("`", argument, "` takes gene names, or a table with the column `feature`.")
  }
  as_utf8(genes)
}

engine_data <- function(cohort) {
  list(
    # That is how a source tells the engine which layer it has read.
    kind = paste(c(cohort$kind, sprintf("layer %s", as_utf8(cohort$assay))), collapse = " "),
    matrix = engine_matrix(cohort$values, cohort$has_genes_in_rows),
    samples = as_utf8(cohort$samples), genes = as_utf8(cohort$genes),
    sample_columns = engine_columns(cohort$sample_columns),
    gene_columns = engine_columns(cohort$gene_columns),
    text_columns = as_utf8(cohort$text_columns)
  )
}

# R stores by columns, so genes in rows are the engine's own order, and need no copy.
engine_matrix <- function(values, has_genes_in_rows) {
  shape <- if (has_genes_in_rows) rev(dim(values)) else dim(values)
  matrix <- list(rows = shape[[1]], columns = shape[[2]])
  if (is.matrix(values)) {
    return(c(matrix, list(values = values,
                          layout = if (has_genes_in_rows) "by_rows" else "by_columns")))
  }
  if (!has_genes_in_rows) values <- Matrix::t(values)
  c(matrix, list(values = values@x, layout = "csr", places = values@i, offsets = values@p))
}

engine_columns <- function(columns) {
  columns <- Filter(is_plain_column, columns)
  Map(function(values, name) {
    if (is_quantity(values)) return(list(name = name, kind = "real", numbers = as.double(values)))
    texts <- as.character(values)
    levels <- intersect(levels(values) %||% texts, texts[!is.na(texts)])
    list(name = name, kind = if (is.factor(values)) "category" else "text",
         numbers = match(texts, levels) - 1, levels = as_utf8(levels))
  }, columns, as_utf8(names(columns)))
}

is_plain_column <- function(values) is.atomic(values) && NCOL(values) == 1

is_quantity <- function(values) is.numeric(values) || inherits(values, "difftime")

as_table <- function(columns) {
  list2DF(lapply(columns, function(values) {
    if (is.character(values)) replace(values, !nzchar(values), NA) else values
  }))
}

# `columns` are the genes to give weights for, if not the model's own.
stored_model <- function(bytes, name, columns = NULL) {
  value_of(.Call(C_model_in, bytes, name, as_utf8(columns)))
}
