test_that("the later level is the positive class, and the order of levels is kept", {
  expect_identical(fit$positive, "ill")
  expect_gt(coef(fit)["g1", 1], 0)
  expect_identical(levels(predict(fit, x, type = "class")), c("well", "ill"))
  expect_gt(mean(predict(fit, x, type = "class") == two), 0.8)
  turned <- cosift(x, two, top = 5, positive = "well")
  expect_equal(coef(turned)[, 1], -coef(fit)[, 1], tolerance = 1e-6)
  expect_identical(turned$classes, c("well", "ill"))
})

test_that("that holds for the two classes that are left of more", {
  expect_same_model(cosift(x, factor(two, c("none", "well", "ill", "dead")), top = 5), fit)
  expect_identical(cosift(x, many, classes = c("high", "low"))$positive, "high")
  expect_identical(
    cosift(data.frame(x, many), "many", where = list(many = c("high", "low")))$positive, "high"
  )
  gaps <- replace(factor(two, c("well", "ill", "unknown")), 1:3, "unknown")
  expect_identical(suppressWarnings(cosift(x, gaps))$positive, "ill")
})

test_that("calls can be compared with y, whatever its levels", {
  expected <- predict(fit, x, type = "class") == two
  for (y in list(factor(two, c("none", "well", "ill")), as.ordered(two),
                 factor(two, labels = c(" well", "ill ")))) {
    expect_identical(unname(predict(cosift(x, y, top = 5), x, type = "class") == y), expected)
  }
})

test_that("two numbers, logical values and text are classes", {
  expect_message(numbers <- cosift(x, as.integer(two) - 1, top = 5), "taken as classes")
  expect_identical(numbers$classes, c("0", "1"))
  expect_same_model(expect_silent(cosift(x, as.integer(two) - 1, binomial, top = 5)), numbers)
  expect_equal(coef(cosift(x, two == "ill", top = 5))[, "TRUE"], coef(numbers)[, "1"])
  expect_identical(cosift(x, as.character(many))$classes, c("high", "low", "mid"))
  expect_identical(cosift(x, as.integer(two), "gaussian")$outcome, "continuous")
  expect_message(cosift(x, as.integer(many)), "taken as a continuous outcome")
  expect_identical(cosift(x, as.integer(many), "multinomial")$classes, c("1", "2", "3"))
})

test_that("samples without an outcome are left out, with a warning", {
  expect_warning(gaps <- cosift(x, replace(amount, 1:4, NA)), "4", class = "cosift_warning")
  expect_same_model(gaps, cosift(x[-(1:4), ], amount[-(1:4)]))
})

test_that("survival has several forms", {
  skip_if_not_installed("survival")
  cox <- cosift(x, followed, top = 5)
  expect_same_model(cosift(x, survival::Surv(followed[, 1], followed[, 2] + 1), top = 5), cox)
  expect_same_model(cosift(x, followed[, 2:1], top = 5), cox)
  expect_same_model(cosift(cbind(x, followed), c("time", "status"), top = 5), cox)
  expect_message(bare <- cosift(x, unname(followed), "cox", top = 5), "taken as the time")
  expect_same_model(bare, cox)
  expect_refusal(cosift(x, unname(followed)), "family = \"cox\"")
  expect_refusal(cosift(x, survival::Surv(rep(0, 90), followed[, 1], followed[, 2])), "counting")
  expect_refusal(cosift(x, survival::Surv(followed[, 1], followed[, 2], type = "left")), "left")
})

test_that("a family that does not suit y is refused", {
  expect_refusal(cosift(x, many, "binomial"), "3 classes")
  expect_refusal(cosift(x, two, "gaussian"), "is a factor")
  expect_refusal(cosift(x, amount, "cox"), "Surv")
  expect_refusal(cosift(x, followed, "binomial"), "2 columns")
  expect_refusal(cosift(x, amount, "poisson"), "`family`")
  expect_refusal(cosift(x, two, binomial("probit")), "usual link")
})

test_that("text has the levels of factor(y), which depend on the locale", {
  expect_identical(cosift(x, c("9", "10")[two], top = 5)$positive, "9")
  skip_if_not(capabilities("ICU"))
  y <- c("resistant", "Sensitive")[two]
  on.exit(Sys.setlocale("LC_COLLATE", Sys.getlocale("LC_COLLATE")))
  icuSetCollate(locale = "en_US")
  model <- cosift(x, y, top = 5)
  expect_identical(model$positive, "Sensitive")
  expect_identical(levels(predict(model, x, type = "class")), c("resistant", "Sensitive"))
})
