\name{cosift}
\alias{cosift}
\title{Select genes and fit a model}
\description{
Fits one linear model on all samples: logistic or multinomial for classes, Cox's for survival,
and least squares for a continuous outcome. There is no penalty to choose.
\code{\link{cv.cosift}} tells how well it predicts.
}
\usage{
cosift(x, y, family = NULL, method = NULL, top = NULL, ..., data = NULL,
       covariates = NULL, strata = NULL, study_column = NULL, offset = NULL,
       weights = NULL, groups = NULL, independent = FALSE, params = NULL, assay = NULL,
       threads = NULL)
}
\arguments{
\item{x}{A matrix, sparse matrix or data frame of samples by genes; or an \code{ExpressionSet} or
  \code{SummarizedExperiment}, which is genes by samples. Unnamed genes are called \code{V1},
  \code{V2}, and so on. It may also be a formula; see \sQuote{Formulas}.}
\item{y}{The outcome, or the name of its column in \code{x}; for survival, the names of the time
  and the status. See \sQuote{Outcomes}.}
\item{family}{\code{"binomial"}, \code{"multinomial"}, \code{"gaussian"} or \code{"cox"}. By
  default \code{y} decides.}
\item{method}{One of \link{cosift_methods}. The default is \code{"ladder"}.}
\item{top}{The most genes in the model. Without it \code{ladder} often keeps thousands.}
\item{...}{Further options, as under \sQuote{Options}.}
\item{data}{With a formula, the samples, in any form that \code{x} takes. It may also come second,
  without its name.}
\item{covariates}{What enters the model unpenalised and is never dropped: a formula such as
  \code{~ age + stage}, a data frame, matrix or vector, or the names of columns of \code{x}.
  Factors and text get a term for each level. The effects are given against a factor's first level,
  and for text against the first in sorted order.}
\item{strata}{For survival, a stratum for each sample, or a column's name. Each stratum has its own
  baseline hazard. A \code{y} from glmnet's \code{stratifySurv} brings its strata with it.}
\item{study_column}{A study for each sample, or a column's name. Genes are standardised within each
  study, which also gets its own baseline or intercept.}
\item{offset}{For each sample a number that is added to the linear predictor, or a column's name.
  It is not for over two classes.}
\item{weights}{A weight for each sample, or a column's name.}
\item{groups}{For each sample a group, such as its patient, that no fold may part; or a column's
  name.}
\item{independent}{Whether to take all samples as unrelated, whatever the data suggest.}
\item{params}{A named list of the method's parameters.}
\item{assay}{The name or number of the assay to use. By default it is the first, which a message
  says if there are several.}
\item{threads}{The number of cores to use. By default it is one.}
}
\section{Formulas}{
In \code{cosift(Surv(months, dead) ~ . - batch + strata(site), data = frame)} the left side is the
outcome, and the right side has the genes to choose from. A dot stands for all genes, a minus sign
removes one, and names without a dot act as \code{features}. The right side also takes
\code{strata()} and \code{offset()}, and no other function or interaction.

Those go in \code{covariates}, as in \code{~ poly(age, 2) + stage * sex}. The arguments
\code{strata}, \code{study_column}, \code{offset}, \code{weights} and \code{groups} take one-sided
formulas too. Variables are sought among the columns of the samples, and then in the formula's
environment. Beside a model formula that holds without the tilde, as in \code{weights = 1 / variance}.
\code{predict} works the terms out again from the new samples' columns. A term such as
\code{I(age > median(age))} would then mean something else, and is refused. A model file
holds no formula, and so needs a column for each term, under the term's name.
}
\section{Files}{
\code{x} may be the paths of files or folders, which are read as one cohort with the genes that all
have. \code{y} then names an annotation of classes, unless \code{family} says otherwise, or the
time and the status. The annotation \code{file} names each sample's file.
}
\section{Outcomes}{
\describe{
\item{A factor}{Classes. Unused levels are no classes, and the order of the others is kept. Of
  two, the second is the positive class, unless \code{positive} names the first.}
\item{Text or logical values}{Classes, with the levels of \code{factor(y)}.}
\item{Numbers}{A continuous outcome; but exactly two distinct values are classes, with a message.}
\item{\code{Surv(time, event)}}{Survival. So are two columns named \code{time} and \code{status},
  and with \code{family = "cox"} any two. Only right-censored times are taken.}
}
Samples whose outcome is \code{NA}, or a mark such as \code{"unknown"}, are left out with a
warning. Values go with the samples by position, and names in another order are refused.
}
\section{Options}{
Any option of the command \command{cosift fit} is an argument, with \code{_} or \code{.} for a
dash. These are the commonest.
\describe{
\item{\code{transform}}{The default, \code{"auto"}, takes \code{"log-norm"} for counts,
  \code{"log2"} for other expression on a linear scale, and otherwise \code{"none"}. Printing the fit
  says which, and why. Each can be named, as can \code{"log-cpm"}. The model applies it to new samples
  too.}
\item{\code{impute = "mean"}}{Fills missing values of \code{x}, which are otherwise refused.}
\item{\code{features}}{The names of the genes to use.}
\item{\code{shared_with}}{Another cohort, in memory or as a path. Only the genes that it has too
  are used.}
\item{\code{penalty.factor}}{A multiplier of each gene's penalty, as in glmnet: a number for each
  gene, numbers named by some genes, or a file of both. \code{Inf} drops a gene. It is for
  \code{ladder} and \code{ridge}, and for \code{lasso} and \code{elastic-net}, which also take 0.}
\item{\code{include}, \code{exclude}}{Genes that the panel of \code{top} must have, and a regular
  expression for names that may not be chosen.}
\item{\code{totals = "panel"}}{Normalises counts by the total of the chosen genes, for an assay that
  measures no others.}
\item{\code{top_variance}, \code{min_samples}, \code{min_value}}{Filters that are learned from the
  training samples.}
\item{\code{feature_column}, \code{duplicates}}{The gene annotation that names the genes, and how
  those that share a name are collapsed: \code{"max-mean"}, \code{"mean"} or \code{"sum"}.}
\item{\code{classes}, \code{where}}{Only some samples, as in
  \code{where = list(tissue = c("blood", "marrow"))}.}
\item{\code{pseudobulk}}{The annotations by which cells' counts are summed into samples, as in
  \code{pseudobulk = "donor"}. The model sums new cells too, unless it is given \code{"none"}.}
\item{\code{complete_cases = TRUE}}{Leaves out the samples that lack a covariate.}
\item{\code{event_value}}{Which status is the event, where that is not plain or another column
  contradicts it.}
\item{\code{measured}}{Columns to keep as genes, though they look like annotations or the outcome.}
\item{\code{missing}, \code{not_missing}}{Values that mark a gap, and real values that look as if
  they did.}
\item{\code{threshold}, \code{calibrate}, \code{balance}}{Where two classes are cut, Platt's
  calibration, and predicting as if the classes were equally common.}
\item{\code{seed}}{The seed of everything random, 1 by default. \code{set.seed} has no effect.}
}
}
\value{
A list of the class \code{cosift}, which \code{saveRDS} keeps whole. Each table that the command
line writes is a data frame in it.
\item{genes}{The selected genes, with their weights and their tests alone.}
\item{ladder}{From that method, the held-out loss of each panel size.}
\item{covariates, markers, sets, path}{Where they apply: the covariates' effects, each class's
  markers, the credible sets of \code{susie}, and a lasso's path.}
\item{signature, baseline}{The model as a formula, and for survival its baseline hazard.}
\item{outcome, classes, positive}{What it predicts.}
\item{checks}{A row for each finding about the data, with what was done.}
\item{summary}{The command line's \file{summary.json}.}
}
\note{
Errors have the class \code{cosift_error}, and warnings \code{cosift_warning}. Long work shows its
progress as messages, and can be interrupted.
}
\seealso{\code{\link{predict.cosift}}, \code{\link{residuals.cosift}}, \code{\link{tidy.cosift}},
  \code{\link{plot.cosift}}, \code{\link{write_cosift}}}
\examples{
set.seed(1)
x <- matrix(rnorm(80 * 200), 80, dimnames = list(NULL, paste0("gene", 1:200)))
signal <- 2 * x[, 1] - 2 * x[, 2]

y <- factor(signal + rnorm(80) > 0, labels = c("healthy", "ill"))
fit <- cosift(x, y, top = 10)
summary(fit)
predict(fit, x[1:3, ], type = "response")

# Survival, beside a covariate
age <- rnorm(80, 60, 10)
followed <- cbind(time = rexp(80, exp(signal / 2)), status = rbinom(80, 1, 0.8))
cosift(x, followed, top = 5, covariates = data.frame(age))

# The same with formulas
cosift(cbind(time, status) ~ ., data.frame(followed, age, x), top = 5, covariates = ~ age)
}
