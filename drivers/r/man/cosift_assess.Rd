\name{cosift_assess}
\alias{cosift_assess}
\title{Score a model on new samples}
\description{Predicts samples whose outcome is known, and gives the metrics with 95\% intervals.}
\usage{
cosift_assess(object, newx, newy = NULL, ..., times = NULL, covariates = NULL,
              strata = NULL, study_column = NULL, offset = NULL, batch = NULL,
              assay = NULL)
}
\arguments{
\item{object, newx, ..., times, covariates, strata, study_column, offset, batch, assay}{As in
  \code{\link{predict.cosift}}.}
\item{newy}{Their outcome, in any form that \code{\link{cosift}} takes. After a formula, unless
  the fit read files, it is by default that formula's left side, in \code{newx}.}
}
\value{A list with the data frames \code{metrics} and \code{predictions}, and \code{summary}.}
\examples{
set.seed(1)
x <- matrix(rnorm(120 * 100), 120)
y <- x[, 1] - x[, 2] + rnorm(120)
fit <- cosift(x[1:80, ], y[1:80], top = 10)
summary(cosift_assess(fit, x[81:120, ], y[81:120]))
}
