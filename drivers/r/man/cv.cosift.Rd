\name{cv.cosift}
\alias{cv.cosift}
\title{Cross-validate}
\description{
Tells how well the genes predict, and how steadily they are chosen. Everything is learned again in
each fold, so a spline in \code{covariates} needs its knots, the boundary's too, as numbers.
Unlike \code{cv.glmnet} it tunes nothing, so its figures are those of held-out samples.
The first method is then fitted on all samples, for \code{predict} and \code{coef}.
}
\usage{
cv.cosift(x, y, family = NULL, method = NULL, top = NULL, ..., data = NULL,
          nfolds = NULL, foldid = NULL, times = NULL, covariates = NULL, strata = NULL,
          study_column = NULL, offset = NULL, weights = NULL, groups = NULL,
          independent = FALSE, params = NULL, assay = NULL, threads = NULL)
}
\arguments{
\item{x, y, family, top, data, covariates, strata, study_column, offset}{As in
  \code{\link{cosift}}.}
\item{weights, groups, independent, assay, threads}{Likewise.}
\item{method}{One or more of \link{cosift_methods}, which are compared on the same folds. The
  default is \code{"ladder"}.}
\item{...}{The options of \code{\link{cosift}}, and \code{repeats}, \code{permutations} (for a
  p-value), \code{panel_sizes} and \code{unassigned}. The folds depend on \code{seed}, and not on
  \code{set.seed}.}
\item{nfolds}{The number of stratified folds, 10 by default; \code{"loo"} to leave one sample out;
  or \code{"study"} to leave out each study in turn.}
\item{foldid}{A fold for each sample, or a column's name.}
\item{times}{For survival, the times at which to give survival probabilities. A \code{difftime} is
  converted to the unit of \code{y}, which must then be one too.}
\item{params}{A named list of parameters. A name such as \code{sbl.iterations} is for one method.}
}
\value{
A list of the class \code{cv.cosift}.
\item{metrics}{A row for each method. \code{summary} adds 95\% intervals.}
\item{predictions}{The held-out predictions.}
\item{genes}{The share of folds that chose each gene.}
\item{studies}{With studies, the metrics within each.}
\item{fit}{The first method's fit on all samples.}
\item{checks}{A row for each finding about the data, with what was done.}
\item{summary}{The command line's \file{summary.json}.}
}
\examples{
set.seed(1)
x <- matrix(rnorm(80 * 200), 80)
y <- factor(2 * x[, 1] - 2 * x[, 2] + rnorm(80) > 0)
cv <- cv.cosift(x, y, method = c("ladder", "t-test"), top = 10, nfolds = 5)
cv$metrics[c("method", "auc", "log_loss")]
predict(cv, x[1:3, ], type = "class")
}
