\name{plot.cosift}
\alias{plot.cosift}
\alias{plot.cv.cosift}
\alias{plot.cosift_select}
\alias{print.cosift_result}
\alias{summary.cosift_result}
\alias{print.summary.cosift_result}
\title{Look at a result}
\description{
\code{print} gives the conclusion, and \code{summary} adds the metrics and the leading genes. The
report from \code{\link{write_cosift}} has more charts than \code{plot}.
}
\usage{
\method{plot}{cosift}(x, which = c("genes", "ladder"), top = 20, ...)
\method{plot}{cv.cosift}(x, which = c("predictions", "genes"), top = 20, ...)
\method{plot}{cosift_select}(x, top = 20, ...)
\method{print}{cosift_result}(x, ...)
\method{summary}{cosift_result}(object, ...)
\method{print}{summary.cosift_result}(x, top = 10, digits = 3, ...)
}
\arguments{
\item{x, object}{A result, or its summary.}
\item{which}{\code{"genes"}: the strongest weights, or how often the folds chose each gene.
  \code{"ladder"}: the held-out loss of each panel size. \code{"predictions"}: the held-out
  predictions of the first method and repeat, against the truth.}
\item{top}{How many genes to show.}
\item{digits}{Significant digits.}
\item{...}{For \code{plot}, graphical parameters.}
}
\value{
\code{summary} gives a list with the \code{conclusion}, \code{notes}, \code{warnings},
\code{metrics} and \code{genes}, and as \code{methods} a paragraph for a paper. The others return
\code{x} invisibly.
}
\examples{
set.seed(1)
x <- matrix(rnorm(80 * 200), 80)
y <- 2 * x[, 1] - x[, 2] + rnorm(80)
cv <- cv.cosift(x, y, top = 10, nfolds = 5)
summary(cv)
plot(cv)
plot(cv$fit)
plot(cv$fit, "ladder")
}
