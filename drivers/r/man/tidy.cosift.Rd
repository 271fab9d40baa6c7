\name{tidy.cosift}
\alias{tidy.cosift}
\alias{tidy.cv.cosift}
\alias{tidy.cosift_assess}
\alias{glance.cosift}
\alias{glance.cv.cosift}
\alias{glance.cosift_assess}
\title{Results as tidy data frames}
\description{Methods for the package \pkg{generics}, whose functions \pkg{broom} also exports.}
\usage{
\method{tidy}{cosift}(x, ...)
\method{tidy}{cv.cosift}(x, ...)
\method{glance}{cosift}(x, ...)
\method{glance}{cv.cosift}(x, ...)
}
\arguments{
\item{x}{A result of \code{\link{cosift}}, \code{\link{cv.cosift}} or \code{\link{cosift_assess}}.}
\item{...}{Not used.}
}
\value{
For a fit, \code{tidy} gives each \code{term} that \code{coef} has a weight for, with its
\code{estimate}, and with over two classes its \code{class}. There are no p-values, since the same
samples chose the genes. \code{glance} gives the \code{method}, the \code{outcome}, the number of
\code{genes}, and \code{nobs}.

For a cross-validation or an assessment, \code{tidy} gives each \code{method} and \code{metric} with
its \code{estimate}, and its 95\% interval as \code{conf.low} and \code{conf.high}. \code{glance}
gives the first method's metrics in one row.
}
\examples{
if (requireNamespace("generics")) {
  set.seed(1)
  x <- matrix(rnorm(80 * 100), 80)
  cv <- cv.cosift(x, x[, 1] - x[, 2] + rnorm(80), top = 5, nfolds = 3)
  print(generics::tidy(cv$fit))
  generics::glance(cv)
}
}
