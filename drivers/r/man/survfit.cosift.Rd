\name{survfit.cosift}
\alias{survfit.cosift}
\alias{survfit.cv.cosift}
\title{Survival curves}
\description{Gives new samples' predicted curves, for the package \pkg{survival} to plot and sum up.}
\usage{
\method{survfit}{cosift}(formula, newx, ...)
\method{survfit}{cv.cosift}(formula, newx, ...)
}
\arguments{
\item{formula}{A model of survival that has \link[=residuals.cosift]{kept its samples}. The
  argument has this name in \pkg{survival}.}
\item{newx, ...}{As in \code{\link{predict.cosift}}.}
}
\value{
A \code{survfit} object with a curve for each new sample, and no confidence limits. Its times and
its counts are those of all training samples, whatever their strata.
}
\examples{
if (requireNamespace("survival")) {
  set.seed(1)
  x <- matrix(rnorm(80 * 100), 80)
  fit <- cosift(x, survival::Surv(rexp(80, exp(x[, 1])), rbinom(80, 1, 0.8)), top = 5)
  plot(survival::survfit(fit, matrix(rnorm(3 * 100), 3)), col = 1:3)
}
}
