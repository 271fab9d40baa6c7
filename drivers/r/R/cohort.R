# Matrices, data frames and Bioconductor's containers in one form.

# `name` is the argument's. `wanted` are the columns of a matrix or data frame that hold no gene.
# `usual_assay` is taken if there is one of that name and `assay` is NULL.
cohort_of <- function(x, name, wanted = NULL, assay = NULL, usual_assay = NULL) {
  cohort <- if (isS4(x) && methods::is(x, "ExpressionSet")) {
    of_expression_set(x, chosen_assay(union("exprs", Biobase::assayDataElementNames(x)), assay,
                                      usual_assay, name, is_first_plain = TRUE))
  } else if (isS4(x) && methods::is(x, "SummarizedExperiment")) {
    assays <- SummarizedExperiment::assayNames(x) %||% seq_along(SummarizedExperiment::assays(x))
    assay <- chosen_assay(assays, assay, usual_assay, name)
    is_choice <- is.character(assay) && (length(assays) > 1 || identical(assay, usual_assay))
    c(of_summarized_experiment(x, assay), list(assay = if (is_choice) assay))
  } else {
    if (!is.null(assay)) refuse("`assay` is for an ExpressionSet or a SummarizedExperiment.")
    of_table(x, name, wanted)
  }
  cohort$name <- name
  cohort$values <- as_numbers(cohort$values, name)
  cohort$size <- dim(cohort$values)[[if (cohort$has_genes_in_rows) 2 else 1]]
  cohort$positions <- cohort$positions %||% seq_len(nrow(cohort$values))
  cohort$has_gene_names <- any(is_name(cohort$genes))
  numbered <- paste0("V", cohort$positions, recycle0 = TRUE)
  cohort$genes <- if (cohort$has_gene_names) {
    ifelse(is_name(cohort$genes), cohort$genes, numbered)
  } else {
    numbered
  }
  cohort
}

# What a formula can name.
column_names_of <- function(x) {
  if (!isS4(x)) return(colnames(x))
  if (methods::is(x, "ExpressionSet")) return(Biobase::varLabels(x))
  colnames(if (methods::is(x, "SummarizedExperiment")) SummarizedExperiment::colData(x) else x)
}

is_name <- function(names) !is.na(names) & nzchar(names)

chosen_assay <- function(assays, assay, usual, name, is_first_plain = FALSE) {
  if (length(assays) == 0) refuse("`", name, "` has no assay.")
  if (!is.null(assay)) {
    place <- match(assay, if (is.numeric(assay)) seq_along(assays) else assays)
    if (length(place) != 1 || is.na(place)) {
      refuse("`assay` must be one of those of `", name, "`: ", listed(assays), ".")
    }
    return(assays[[place]])
  }
  if (isTRUE(usual %in% assays)) return(usual)
  if (length(assays) > 1 && !is_first_plain) {
    message("Using the assay '", assays[[1]], "' of `", name, "`. `assay` chooses among: ",
            listed(assays), ".")
  }
  assays[[1]]
}

of_expression_set <- function(x, assay) {
  list(
    kind = "ExpressionSet", values = Biobase::assayDataElement(x, assay), has_genes_in_rows = TRUE,
    assay = if (assay != "exprs") assay,
    genes = Biobase::featureNames(x), samples = Biobase::sampleNames(x),
    sample_columns = as.list(Biobase::pData(x)), gene_columns = as.list(Biobase::fData(x))
  )
}

of_summarized_experiment <- function(x, assay) {
  columns <- function(table) lapply(stats::setNames(nm = names(table)), function(k) table[[k]])
  list(
    kind = "SummarizedExperiment", has_genes_in_rows = TRUE,
    values = SummarizedExperiment::assay(x, assay, withDimnames = FALSE),
    genes = rownames(x), samples = colnames(x),
    sample_columns = columns(SummarizedExperiment::colData(x)),
    gene_columns = columns(SummarizedExperiment::rowData(x))
  )
}

of_table <- function(x, name, wanted) {
  if (length(dim(x)) != 2 || (is.list(x) && !is.data.frame(x))) {
    refuse("`", name, "` must be a matrix or data frame of samples by genes, an ExpressionSet or ",
           "a SummarizedExperiment. Its class is ", class(x)[1], ".")
  }
  is_frame <- is.data.frame(x)
  is_wanted <- seq_len(ncol(x)) %in% which(colnames(x) %in% wanted)
  texts <- if (is_frame) which(!is_wanted & vapply(x, is_text, NA, USE.NAMES = FALSE))
  taken <- sort(c(which(is_wanted), texts))
  cohort <- list(
    kind = if (is_frame) "data frame" else "matrix", has_genes_in_rows = FALSE,
    positions = setdiff(seq_len(ncol(x)), taken), text_columns = colnames(x)[texts],
    samples = if (!is_frame || .row_names_info(x) > 0) rownames(x),
    sample_columns = lapply(stats::setNames(taken, colnames(x)[taken]),
                            function(j) if (is_frame) x[[j]] else unname(x[, j]))
  )
  cohort$genes <- colnames(x)[cohort$positions]
  cohort$values <- if (is_frame) {
    frame_values(as.list(x)[cohort$positions], nrow(x), name)
  } else if (length(taken) > 0) {
    x[, -taken, drop = FALSE]
  } else {
    x
  }
  cohort
}

could_be_gene <- function(column) (is.numeric(column) || is.logical(column)) && NCOL(column) == 1

# Not one with mostly numbers as text, which may be a gene.
is_text <- function(column) {
  if (could_be_gene(column) || !is_plain_column(column)) return(FALSE)
  if (!is.character(column)) return(TRUE)
  some <- as_utf8(utils::head(column[!is.na(column)], 1000))
  !isTRUE(mean(!is.na(suppressWarnings(as.numeric(some)))) >= 0.5)
}

frame_values <- function(columns, size, name) {
  is_gene <- vapply(columns, could_be_gene, NA)
  if (!all(is_gene)) {
    refuse("these columns of `", name, "` are not numeric: ", listed(names(columns)[!is_gene]),
           ". Convert genes with as.numeric(), and annotations with factor().")
  }
  structure(as.double(unlist(columns, use.names = FALSE)), dim = c(size, length(columns)))
}

# A matrix of doubles or a dgCMatrix: the very one, if it is that.
as_numbers <- function(values, name) {
  if (isS4(values) && methods::is(values, "sparseMatrix")) {
    return(Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), values))
  }
  if (!is.matrix(values)) values <- as.matrix(values)
  if (!is.numeric(values) && !is.logical(values)) {
    refuse("`", name, "` must hold numbers, and its type is ", typeof(values), ".")
  }
  if (!is.double(values)) storage.mode(values) <- "double"
  values
}
