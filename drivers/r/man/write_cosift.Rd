\name{write_cosift}
\alias{write_cosift}
\alias{read_cosift}
\title{Models, reports and result folders}
\description{Writes and reads the files that the command line and the Python package use.}
\usage{
write_cosift(object, path, force = FALSE)
read_cosift(path)
}
\arguments{
\item{object}{Any result.}
\item{path}{A name that ends in \file{.h5} is the model, one that ends in \file{.html} is a report
  that opens offline, and any other is the command line's folder. \code{read_cosift} takes a model,
  or the folder of a fit.}
\item{force}{Whether to replace a run that the folder holds. A single file is always replaced.}
}
\details{
A model file holds only what prediction needs. It finds its genes by name; if it was fitted on
unnamed ones, in R or Python, it takes an unnamed matrix by position. It keeps the positive class,
but not the order of more than two levels. \code{saveRDS} keeps a whole result.
}
\value{\code{write_cosift} returns \code{path} invisibly, and \code{read_cosift} a model.}
\examples{
set.seed(1)
x <- matrix(rnorm(60 * 50), 60)
fit <- cosift(x, x[, 1] + rnorm(60), top = 5)
file <- tempfile(fileext = ".h5")
write_cosift(fit, file)
predict(read_cosift(file), x[1:3, ])
write_cosift(fit, tempfile(fileext = ".html"))
}
