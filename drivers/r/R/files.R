# The command line's files, in both directions.

write_cosift <- function(object, path, force = FALSE) {
  file <- as_path(path, "path")
  if (!inherits(object, "cosift_result")) refuse("`object` must be a result of cosift.")
  kind <- tolower(tools::file_ext(file))
  if (kind %in% c("h5", "hdf5")) {
    write_whole(fit_in(object)$files$model.h5, file)
  } else if (kind %in% c("html", "htm")) {
    write_whole(value_of(.Call(C_report_of, files_of_run(object))), file)
  } else {
    value_of(.Call(C_save_folder, files_of_run(object), file, isTRUE(force)))
  }
  invisible(path)
}

files_of_run <- function(result) {
  if (is.null(result$files[["run.h5"]])) {
    refuse("a model from read_cosift() holds nothing else of its run. Use the fit itself, which ",
           "saveRDS() keeps whole.")
  }
  result$files
}

# R only warns of a failed write.
write_whole <- function(bytes, file) {
  force(bytes)
  partial <- tempfile(".cosift-", dirname(file))
  on.exit(unlink(partial))
  tryCatch({
    writeBin(bytes, partial)
    file.rename(partial, file)
  }, warning = function(problem) {
    reason <- gsub(partial, file, conditionMessage(problem), fixed = TRUE)
    refuse("cannot write '", file, "': ", reason)
  })
}

read_cosift <- function(path) {
  file <- as_path(path, "path")
  if (dir.exists(file)) file <- file.path(file, "model.h5")
  if (file.access(file, 4) != 0) refuse("cannot read '", file, "'.")
  bytes <- readBin(file, "raw", file.size(file))
  model <- stored_model(bytes, file)
  positive <- if (length(model$classes) == 2) model$classes[model$targets]
  structure(class = c("cosift", "cosift_result"), list(
    genes = as_table(model$terms), outcome = model$outcome,
    classes = c(setdiff(model$classes, positive), positive), positive = positive, model = model,
    files = list(model.h5 = bytes)
  ))
}
