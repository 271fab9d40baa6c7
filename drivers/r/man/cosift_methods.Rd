\name{cosift_methods}
\alias{cosift_methods}
\title{The methods and their parameters}
\description{
What \code{method} and \code{params} take. The command \command{cosift methods} lists every
parameter with its range, and a result has those in force as \code{summary$results[[1]]$params}.
}
\section{With an outcome}{
\describe{
\item{\code{ladder}}{Ridge models on ever fewer genes, weighed by held-out loss. \code{top} gives
  a panel of at most so many genes, and the parameter \code{rung} stops at exactly so many.}
\item{\code{sbl}}{For classes with many samples: a short list that keeps correlated genes together.
  \code{sbl-plain} is its published form, and \code{ard} keeps one gene of each group.}
\item{\code{susie}}{Which genes are real: a probability for each, and credible sets of correlated
  genes. Its parameters include \code{effects} and \code{coverage}.}
\item{\code{lasso}, \code{elastic-net}}{As in glmnet. \code{lambda} is a number, \code{"auto"} or
  \code{"1se"}, and \code{alpha} is the elastic net's share of L1.}
\item{\code{ridge}}{All genes, or with \code{features} a fixed panel.}
\item{\code{t-test}}{Ranks the genes one at a time, and fits \code{ridge} on the \code{top} best.}
}
}
\section{Without labels}{
\code{ucmaufs} ranks uncorrelated genes that keep the samples' distances and neighbours. Its rivals
are \code{mds-aufs}, \code{urafs}, \code{udfs}, \code{ndfs} and \code{jelsr}, and its controls
\code{variance}, \code{laplacian} and \code{random}.
}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 50), 100)
y <- x[, 3] - x[, 7] + rnorm(100)
cosift(x, y, method = "susie", params = list(effects = 5))$sets
}
