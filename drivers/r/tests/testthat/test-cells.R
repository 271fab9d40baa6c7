test_that("several files are one cohort", {
  paths <- file.path(tempdir(), c("first.csv", "second.csv"))
  table <- data.frame(sample = rownames(x), status = two, x)
  utils::write.csv(table[1:40, ], paths[1], row.names = FALSE)
  utils::write.csv(table[41:90, ], paths[2], row.names = FALSE)
  from_files <- cosift(paths, "status", top = 5, positive = "ill")
  expect_equal(from_files$genes, fit$genes, tolerance = 1e-5)
  expect_equal(suppressWarnings(predict(from_files, paths)), suppressWarnings(predict(fit, x)),
               tolerance = 1e-5)
  expect_equal(nrow(cv.cosift(paths, "status", nfolds = 3)$predictions), 90)
  expect_refusal(cosift(paths, two), "must name their annotations")
})

test_that("cells are summed, in training and in prediction", {
  set.seed(2)
  donor <- rep(1:16, each = 10)
  counts <- matrix(rpois(160 * 30, 3 + 6 * outer(donor %% 2, 1:30 <= 3)), 160,
                   dimnames = list(NULL, paste0("g", 1:30)))
  status <- factor(donor %% 2, labels = c("well", "ill"))
  cells <- data.frame(counts, donor)
  summed <- cosift(cells, status, pseudobulk = "donor")
  sums <- rowsum(counts, donor)
  expect_same_model(summed, cosift(sums, status[!duplicated(donor)]))
  expect_equal(suppressWarnings(predict(summed, cells)),
               suppressWarnings(predict(summed, sums, pseudobulk = "none")))
})
