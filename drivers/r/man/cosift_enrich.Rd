\name{cosift_enrich}
\alias{cosift_enrich}
\title{Test gene sets}
\description{
Tests which gene sets or GO terms some genes favour, by the one-sided hypergeometric test with
Benjamini and Hochberg's correction.
}
\usage{
cosift_enrich(genes, sets = NULL, ..., background = NULL)
}
\arguments{
\item{genes}{A result of \code{\link{cosift}}, \code{\link{cv.cosift}} or
  \code{\link{cosift_select}}; or gene names.}
\item{sets}{A named list of gene names, or the path of a GMT file.}
\item{...}{Options of the command \command{cosift enrich}: \code{min_size}, \code{max_size}, and in
  place of \code{sets} the paths of an OBO \code{ontology} and its GAF \code{annotations}.}
\item{background}{All genes that were measured. A result knows them.}
}
\value{A list with the data frame \code{enrichment}.}
\examples{
measured <- paste0("gene", 1:200)
sets <- split(measured, rep(LETTERS[1:10], each = 20))
summary(cosift_enrich(measured[c(1:8, 50, 90)], sets, background = measured))
}
