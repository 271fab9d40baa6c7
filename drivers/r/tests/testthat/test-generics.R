test_that("fitted values and residuals are those of glm with the same linear predictor", {
  peer <- glm(two ~ 0 + offset(predict(fit, x)[, 1]), binomial)
  expect_equal(fitted(fit), setNames(fitted(peer), rownames(x)))
  expect_equal(residuals(fit), setNames(residuals(peer), rownames(x)))
  for (type in c("response", "pearson")) {
    expect_equal(unname(residuals(fit, type)), unname(residuals(peer, type)))
  }
  model <- cosift(x, amount, top = 5)
  expect_equal(residuals(model), amount - predict(model, x)[, 1])
  model <- cosift(x, many, top = 5)
  expect_equal(fitted(model), predict(model, x, type = "response"))
  expect_equal(fitted(model) + residuals(model), diag(3)[many, ], ignore_attr = TRUE)
  expect_refusal(residuals(model, "deviance"), "response")
})

test_that("they are for the samples that were used", {
  frame <- data.frame(clinic, many, x)
  frame$age[3] <- NA
  frame$many[5] <- NA
  model <- suppressWarnings(cosift(frame, "many", top = 5, covariates = "age",
                                   complete_cases = TRUE, where = list(sex = "m"),
                                   classes = c("low", "high")))
  used <- subset(frame, sex == "m" & many != "mid" & !is.na(age))
  expect_equal(fitted(model), predict(model, used, type = "response")[, 1])
  expect_identical(nobs(model), nrow(used))
  expect_refusal(fitted(read_cosift(write_cosift(fit, tempfile(fileext = ".h5")))), "not kept")
})

test_that("survival's residuals and curves are those of coxph with the same risks", {
  skip_if_not_installed("survival")
  time <- ceiling(5 * followed[, "time"])
  status <- c("Living", "Dead")[followed[, "status"] + 1]
  weights <- rep(1:3, 30)
  model <- cosift(x, data.frame(time, status), top = 5, weights = weights)
  risk <- fitted(model)
  expect_equal(risk, predict(model, x)[, 1])
  peer <- survival::coxph(survival::Surv(time, status == "Dead") ~ risk, weights = weights,
                          init = 1, iter.max = 0, ties = "breslow")
  for (type in c("martingale", "deviance")) {
    expect_equal(unname(residuals(model, type)), unname(residuals(peer, type)))
  }
  curves <- survival::survfit(model, x[1:3, ])
  expected <- survival::survfit(peer, data.frame(risk = risk[1:3]))
  expect_equal(curves$time, expected$time)
  expect_equal(curves$surv, expected$surv, ignore_attr = TRUE, tolerance = 1e-6)
  expect_equal(summary(curves[2], times = 3)$surv, predict(model, x, times = 3)[[2]])
  expect_output(print(survival::survfit(model, newdata = x[1, ])), "median")
  expect_refusal(survival::survfit(fit, x), "survival")
})

test_that("tidy and glance give data frames", {
  skip_if_not_installed("generics")
  terms <- generics::tidy(fit)
  expect_identical(setNames(terms$estimate, terms$term), coef(fit)[coef(fit)[, 1] != 0, 1])
  expect_identical(unique(generics::tidy(cosift(x, many, top = 5))$class), levels(many))
  expect_identical(generics::glance(fit), data.frame(method = "ladder", outcome = "classes",
                                                     genes = nrow(fit$genes), nobs = 90L))
  for (result in list(cv.cosift(x, two, top = 5, nfolds = 3), cosift_assess(fit, x, two))) {
    auc <- subset(generics::tidy(result), metric == "auc")
    expect_true(auc$conf.low < auc$estimate && auc$estimate < auc$conf.high)
    expect_identical(generics::glance(result)[c("auc", "nobs")],
                     data.frame(auc = auc$estimate, nobs = 90L))
  }
})
