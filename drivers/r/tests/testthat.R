library(testthat)
library(cosift)

test_check("cosift")
