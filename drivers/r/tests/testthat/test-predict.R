# The columns that the weights multiply: the intercept's, and each gene within its limits.
terms_of <- function(model, values = x) {
  genes <- model$genes[model$genes$feature %in% colnames(x), ]
  values[, genes$feature] <- t(pmin(pmax(t(x[, genes$feature]), genes$low), genes$high))
  cbind(1, values)
}

linear <- function(model, values = x) as.matrix(terms_of(model, values) %*% coef(model))

test_that("the link is the linear predictor of coef", {
  expect_s4_class(coef(fit), "dgCMatrix")
  expect_identical(rownames(coef(fit)), c("(Intercept)", colnames(x)))
  expect_equal(predict(fit, x), linear(fit))
  expect_equal(predict(fit, x, type = "response"), plogis(linear(fit)))
  expect_identical(predict(fit, type = "coefficients"), coef(fit))
  expect_identical(predict(fit, type = "nonzero"), which(coef(fit)[-1, 1] != 0))
  for (model in list(cosift(x, amount), cosift(x, followed), cosift(x, two, calibrate = TRUE))) {
    expect_equal(predict(model, x), linear(model), ignore_attr = TRUE)
  }
})

test_that("many classes have a column and a part each, in the order of the levels", {
  model <- cosift(x, many, top = 5)
  odds <- exp(sapply(coef(model), function(weights) (terms_of(model) %*% weights)[, 1]))
  expect_identical(colnames(odds), levels(many))
  expect_equal(predict(model, x, type = "response"), odds / rowSums(odds))
  expect_identical(as.integer(predict(model, x, type = "class")), max.col(odds, "first"))
})

test_that("survival probabilities follow the hazard ratio", {
  model <- cosift(x, followed, top = 5)
  survival <- predict(model, x, times = c(1, 0.2))
  expect_identical(colnames(survival), c("1", "0.2"))
  expect_true(all(survival[, 1] < survival[, 2]))
  baseline <- -log(survival[, 2]) / predict(model, x, type = "response")
  expect_equal(min(baseline), max(baseline))
  expect_refusal(predict(model, x, type = "survival"), "`times`")
  expect_refusal(predict(model, x, type = "class"), "is for classes")
  expect_refusal(predict(fit, x, times = 1), "is for survival")
})

test_that("genes are found by name, for any number of samples", {
  all <- predict(fit, x)
  expect_equal(expect_only_seen(predict(fit, cbind(other = 0, x[, 40:1]))), all)
  expect_equal(predict(fit, x[7, , drop = FALSE]), all[7, , drop = FALSE])
  expect_equal(predict(fit, data.frame(x, two, amount)), all)
  expect_equal(c(predict(fit, x[7, 40:1])), all[[7]])
  expect_refusal(predict(fit, x[, -1]), "g1")
  expect_message(predict(fit, `colnames<-`(x, paste0(colnames(x), " (", 101:140, ")"))), "g1")
})

test_that("unnamed genes go by position", {
  bare <- cosift(unname(x), two, top = 5)
  expect_identical(rownames(coef(bare))[2:3], c("V1", "V2"))
  expected <- unname(predict(fit, x))
  expect_equal(unname(expect_only_seen(predict(bare, unname(x)))), expected)
  expect_equal(unname(predict(bare, as.data.frame(unname(x))[40:1])), expected)
  expect_warning(predict(bare, x), "same order")
  expect_warning(predict(fit, unname(x)), "same order")
  expect_refusal(predict(bare, unname(x)[, -40]), "40 genes")
})

test_that("covariates are a table, or columns of x", {
  model <- cosift(x, amount, top = 5, covariates = clinic)
  terms <- cbind(x, clinic$age, clinic$sex == "f", clinic$sex == "m")
  expect_equal(predict(model, x, covariates = clinic[2:1]), linear(model, terms),
               ignore_attr = TRUE)
  expect_equal(predict(model, cbind(clinic, x)), predict(model, x, covariates = clinic))
  expect_refusal(predict(model, x), "age, sex")
  within <- cosift(cbind(age = clinic$age, x), amount, top = 5, covariates = "age")
  expect_same_model(within, cosift(x, amount, top = 5, covariates = clinic["age"]))
  expect_identical(predict(within, type = "nonzero")[["g1"]], 2L)
})

test_that("calls follow the threshold, and may be withheld", {
  p <- predict(fit, x, type = "response")[, 1]
  expect_identical(predict(fit, x, type = "class", threshold = 0.9) == "ill", unname(p >= 0.9))
  expect_identical(is.na(predict(fit, x, type = "class", unassigned = 0.8)), pmax(p, 1 - p) < 0.8)
})

test_that("an assessment scores what predict gives", {
  expect_equal(cosift_assess(fit, x, two)$metrics$accuracy,
               mean(predict(fit, x, type = "class") == two))
})

test_that("atypical samples may be left without a call", {
  model <- cosift(x[1:60, ], many[1:60])
  table <- cosift_assess(model, x[61:90, ], many[61:90])$predictions
  calls <- predict(model, x[61:90, ], type = "class", unassigned = "atypical")
  expect_identical(unname(is.na(calls)), table$typicality < 0.6)
  expect_setequal(table$atypical, 0:1)
})

test_that("a class of one sample is left out", {
  y <- factor(c("odd", as.character(two[-1])), c("well", "odd", "ill"))
  expect_warning(model <- cosift(x, y, top = 5), "left out 1 sample")
  expect_same_model(model, cosift(x[-1, ], two[-1], top = 5))
})
