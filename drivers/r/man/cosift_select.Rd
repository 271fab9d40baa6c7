\name{cosift_select}
\alias{cosift_select}
\title{Rank genes without labels}
\description{
Ranks all genes by how well they keep the samples' structure. The ranking follows the leading
principal components, batch effects too.
}
\usage{
cosift_select(x, y = NULL, method = "ucmaufs", top = NULL, ..., clusters = NULL,
              params = NULL, assay = NULL, threads = NULL)
}
\arguments{
\item{x, params, assay, threads}{As in \code{\link{cosift}}.}
\item{y}{Known classes, or their column's name. They score the ranking beside random genes, and
  never change it.}
\item{method}{One or more of the \link{cosift_methods} without labels.}
\item{top}{How many genes count as chosen, 50 by default.}
\item{...}{Options of the command \command{cosift select}, such as \code{transform}.}
\item{clusters}{The number of clusters to find on the chosen genes.}
}
\value{
A list of the class \code{cosift_select}, with the data frames \code{genes} (all of them, best
first), \code{metrics} and, if asked for, \code{clusters}.
}
\examples{
set.seed(1)
kind <- rep(1:3, 20)
x <- matrix(rnorm(60 * 100), 60)
x[, 1:5] <- x[, 1:5] + 3 * kind
ranking <- cosift_select(x, top = 5, clusters = 3)
head(ranking$genes$feature)
table(ranking$clusters$cluster, kind)
}
