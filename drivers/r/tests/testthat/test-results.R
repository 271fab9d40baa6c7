test_that("cross-validation keeps the given folds, and fits its first method on all samples", {
  folds <- rep(1:3, 30)
  cv <- cv.cosift(x, two, method = c("ladder", "sbl"), foldid = folds,
                  params = list(iterations = 3, ladder.rung = 4))
  whole <- cosift(x, two, params = c(rung = 4))
  expect_identical(cv$metrics$method, c("ladder", "sbl"))
  held_out <- cv$predictions[cv$predictions$method == "ladder", ]
  expect_identical(held_out$fold, folds)
  expect_identical(held_out$label, two)
  expect_same_model(cv, whole)
  expect_identical(predict(cv, x, type = "class"), predict(whole, x, type = "class"))
  auc <- subset(summary(cv)$metrics, method == "ladder" & metric == "auc")
  expect_true(0.7 < auc$lower && auc$lower < auc$value && auc$value < auc$upper)
})

test_that("no fold parts a group", {
  patients <- rep(1:30, each = 3)
  cv <- cv.cosift(x, amount, nfolds = 4, groups = patients)
  expect_setequal(cv$predictions$fold, 1:4)
  expect_true(all(tapply(cv$predictions$fold, patients, var) == 0))
})

test_that("a ranking without labels finds the genes that part the clusters", {
  shifted <- x
  shifted[, 11:13] <- shifted[, 11:13] + 10 * as.integer(many)
  ranking <- cosift_select(shifted, top = 5, clusters = 3, params = list(dimensions = 1))
  expect_true(ranking$genes$feature[1] %in% paste0("g", 11:13))
  expect_identical(nrow(unique(cbind(ranking$clusters$cluster, many))), 3L)
  scored <- cosift_select(shifted, many, top = 5, params = list(dimensions = 1))
  expect_identical(scored$genes$feature, ranking$genes$feature)
  expect_gt(scored$metrics$accuracy[1], 0.9)
})

test_that("enrichment takes a fit or names", {
  sets <- split(colnames(x), rep(c("first", "second", "third", "fourth"), each = 10))
  best <- function(result) result$enrichment[which.min(result$enrichment$p), ]
  given <- best(cosift_enrich(c("g1", "g2", "g3"), sets, background = colnames(x)))
  expect_identical(given$set, "first")
  expect_equal(given$p, dhyper(3, 10, 30, 3))
  expect_equal(best(cosift_enrich(cosift(x, amount, params = list(rung = 3)), sets))$p, given$p)
})

test_that("a fit survives saveRDS, and its model a file", {
  file <- tempfile()
  saveRDS(fit, file)
  expect_identical(predict(readRDS(file), x), predict(fit, x))
  stored <- read_cosift(write_cosift(fit, tempfile(fileext = ".h5")))
  for (type in c("link", "class")) {
    expect_identical(predict(stored, x, type), predict(fit, x, type))
  }
  expect_identical(coef(stored)[, 1], coef(fit)[rownames(coef(stored)), 1])
  expect_identical(predict(stored, type = "nonzero"), names(predict(fit, type = "nonzero")))
  expect_refusal(predict(stored, unname(x)), "by name")
  expect_refusal(read_cosift(file), basename(file))
  expect_refusal(write_cosift(fit, file.path(tempfile(), "model.h5")), "cannot write")
})

test_that("a stored model of numbered genes takes an unnamed matrix", {
  for (names in list(NULL, paste0("x", 0:39))) {
    file <- write_cosift(cosift(`colnames<-`(x, names), two, top = 5), tempfile(fileext = ".h5"))
    expect_equal(c(predict(read_cosift(file), unname(x))), c(predict(fit, x)))
    expect_refusal(predict(read_cosift(file), unname(x)[, -40]), "needs the 40 genes")
  }
  named <- cosift(`colnames<-`(x, paste0("x", 1:40)), two, top = 5)
  expect_refusal(predict(read_cosift(write_cosift(named, tempfile(fileext = ".h5"))), unname(x)),
                 "finds its genes by name")
})

test_that("the report and the folder are written, and a run is not replaced unasked", {
  page <- readLines(write_cosift(fit, tempfile(fileext = ".html")), warn = FALSE)
  expect_true(any(grepl(fit$summary$conclusion, page, fixed = TRUE, useBytes = TRUE)))
  folder <- write_cosift(fit, tempfile())
  expect_identical(read.delim(file.path(folder, "features.tsv"))$feature, fit$genes$feature)
  expect_refusal(write_cosift(fit, folder), "`force`")
  expect_refusal(write_cosift(fit, file.path(folder, "model.h5", "run")), "run")
  write_cosift(cosift(x, amount), folder, force = TRUE)
  expect_identical(read_cosift(folder)$outcome, "continuous")
})

test_that("every result prints, and plots without changing the device's settings", {
  pdf(NULL)
  on.exit(dev.off())
  margins <- par("mar")
  studies <- lapply(list(two, many, amount, followed), cv.cosift, x = x, top = 5, nfolds = 2)
  stored <- read_cosift(write_cosift(fit, tempfile(fileext = ".h5")))
  fits <- lapply(studies, `[[`, "fit")
  for (result in c(studies, fits, list(stored, cosift_select(x, top = 5)))) {
    expect_output(print(result), "$genes", fixed = TRUE)
    expect_output(print(summary(result)), result$genes$feature[1])
    expect_silent(plot(result, main = "Mine"))
  }
  expect_silent(plot(studies[[1]], "genes"))
  expect_silent(plot(fit, "ladder"))
  expect_refusal(plot(stored, "ladder"), "no ladder")
  expect_identical(par("mar"), margins)
})

test_that("the package has its engine's version", {
  expect_identical(fit$summary$version, format(packageVersion("cosift")))
})
