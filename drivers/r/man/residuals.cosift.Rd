\name{residuals.cosift}
\alias{residuals.cosift}
\alias{residuals.cv.cosift}
\alias{fitted.cosift}
\alias{fitted.cv.cosift}
\alias{nobs.cosift}
\title{Fitted values and residuals}
\description{
How the model fits the samples that it was trained on. Those chose its genes, so the fit looks
better than it will on others. \code{\link{cv.cosift}} has held-out \code{predictions}.
}
\usage{
\method{fitted}{cosift}(object, ...)
\method{fitted}{cv.cosift}(object, ...)
\method{residuals}{cosift}(object, type = NULL, ...)
\method{residuals}{cv.cosift}(object, ...)
\method{nobs}{cosift}(object, ...)
}
\arguments{
\item{object}{A fit on samples that R holds: not one on files or on summed cells, nor one from
  \code{\link{read_cosift}}. Of a cross-validation, its fit on all samples is taken.}
\item{type}{For two classes \code{"deviance"}, \code{"response"} or \code{"pearson"}; for survival
  \code{"martingale"} or \code{"deviance"}; and otherwise \code{"response"}. The first is the
  default. None is multiplied by the samples' weights.}
\item{...}{Not used.}
}
\value{
A named value for each sample that was used, or with over two classes a row. As for \code{glm} and
\code{coxph}, the fitted values are probabilities, predicted values, or for survival the linear
predictor.
}
\examples{
set.seed(1)
x <- matrix(rnorm(80 * 100), 80)
fit <- cosift(x, x[, 1] - x[, 2] + rnorm(80), top = 5)
plot(fitted(fit), residuals(fit))
}
