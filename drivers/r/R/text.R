# Text for the engine, and for the user.

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

refuse <- function(...) stop(errorCondition(paste0(...), class = "cosift_error"))

warn <- function(...) warning(warningCondition(paste0(...), class = "cosift_warning"))

listed <- function(names, most = 10) {
  more <- if (length(names) > most) paste(" and", length(names) - most, "more")
  paste0(toString(utils::head(names, most)), more)
}

# Unmarked text that is valid UTF-8 is taken as that, as it must be in the C locale.
# Bytes that mean nothing become <e9>.
as_utf8 <- function(texts) {
  texts <- as.character(texts)
  texts[is.na(texts)] <- ""
  is_other <- Encoding(texts) == "latin1" | !validUTF8(texts)
  texts[is_other] <- iconv(enc2utf8(texts[is_other]), "UTF-8", "UTF-8", sub = "byte")
  Encoding(texts) <- "UTF-8"
  texts
}

# Numbers read back exactly.
as_texts <- function(values) {
  if (!is.numeric(values)) return(as_utf8(values))
  texts <- sprintf("%.15g", values)
  is_rounded <- which(is.finite(values))
  is_rounded <- is_rounded[as.numeric(texts[is_rounded]) != values[is_rounded]]
  replace(texts, is_rounded, sprintf("%.17g", values[is_rounded]))
}

as_path <- function(path, argument) {
  if (!is.character(path) || length(path) != 1 || is.na(path) || !nzchar(path)) {
    refuse("`", argument, "` must be one path.")
  }
  enc2native(path.expand(path))
}
