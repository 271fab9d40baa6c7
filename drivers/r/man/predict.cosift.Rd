\name{predict.cosift}
\alias{predict.cosift}
\alias{predict.cv.cosift}
\alias{coef.cosift}
\alias{coef.cv.cosift}
\title{Predictions and weights}
\description{Applies a model to new samples, with its preprocessing, or gives its weights.}
\usage{
\method{predict}{cosift}(object, newx,
        type = c("link", "response", "class", "survival", "coefficients", "nonzero"),
        ..., newdata = NULL, times = NULL, covariates = NULL, strata = NULL,
        study_column = NULL, offset = NULL, batch = NULL, assay = NULL)
\method{predict}{cv.cosift}(object, newx, ...)
\method{coef}{cosift}(object, ...)
\method{coef}{cv.cosift}(object, ...)
}
\arguments{
\item{object}{A result of \code{\link{cosift}}, \code{\link{cv.cosift}} or
  \code{\link{read_cosift}}.}
\item{newx, newdata}{Any kind of \code{x}, or one sample as a vector, under either name.}
\item{type}{What to give; see \sQuote{Value}.}
\item{...}{Options of the command \command{cosift predict}: \code{rescale = "cohort"} and
  \code{missing_genes = "mean"} for another platform, \code{rescale = "none"} to predict samples
  whose scale would be refused, \code{threshold}, \code{unassigned} (a probability, or
  \code{"atypical"} for samples that are unlike their likeliest class) and
  \code{impute}. \code{coef} takes none.}
\item{times}{The times for survival probabilities. It implies \code{type = "survival"}. A
  \code{difftime} is converted to the model's unit. That is known only if the training times were a
  \code{difftime}, and otherwise it is refused.}
\item{covariates, strata, study_column, offset}{Those of the new samples, if the model has them and
  they are not columns of \code{newx}. Without a study they are one new study, with a warning.}
\item{batch}{For each sample a batch that is rescaled on its own, or a column's name.}
\item{assay}{The assay to use. By default it has the name of the one in training, or is the first.}
}
\details{
Genes are matched by name, so their order and any further ones do not matter. Where \code{x} or
\code{newx} has no names they are matched by position, with a warning if the other has some.
}
\value{
\describe{
\item{\code{"link"}}{A matrix with a row for each sample: the log-odds of the positive class, the
  log hazard ratio to a sample at the training means, or the predicted value. Over two classes have
  a column each, of log probabilities.}
\item{\code{"response"}}{The same as probabilities, hazard ratios or predicted values.}
\item{\code{"class"}}{A factor with the levels of \code{y}. It is \code{NA} where
  \code{unassigned} withholds a call.}
\item{\code{"survival"}}{A matrix of the probabilities of passing each of the \code{times} without
  the event.}
\item{\code{"coefficients"}, and \code{coef}}{A sparse column: the \code{(Intercept)}, each gene of
  \code{x}, and the covariates' terms, with 0 for a factor's reference level and 1 for an offset.
  The weights are on the scale of \code{x} after any
  \code{transform}. With \code{study_column} they are on values standardised within each study.
  For survival the intercept centres the risk. \code{ladder} first holds each
  value between its gene's \code{low} and \code{high}, which are in \code{fit$genes}.}
\item{\code{"nonzero"}}{The positions of the selected genes in \code{x}.}
}
Over two classes give the last two as a list by class. A model that was read from a file, or whose
genes \code{feature_column} or \code{feature_map} renamed, lists only the genes that it uses, and
\code{"nonzero"} then gives names.
}
\seealso{\code{\link{cosift_assess}} scores the predictions.}
\examples{
set.seed(1)
x <- matrix(rnorm(80 * 100), 80, dimnames = list(NULL, paste0("gene", 1:100)))
y <- cbind(time = rexp(80, exp(x[, 1] - x[, 2])), status = rbinom(80, 1, 0.8))
fit <- cosift(x, y, top = 5)
predict(fit, x[1:3, ])
predict(fit, x[1:3, ], times = c(0.5, 1))
predict(fit, type = "nonzero")
head(coef(fit))
}
