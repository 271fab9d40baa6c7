# Lints the given files by the R package's rules, and fails on any finding.
options(lintr.linter_file = normalizePath("drivers/r/.lintr"))
found <- lapply(commandArgs(trailingOnly = TRUE), lintr::lint)
invisible(lapply(found, print))
quit(status = sum(lengths(found)) > 0)
