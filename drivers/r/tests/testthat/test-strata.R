site <- factor(rep(c("west", "east", "north"), 30))
sited <- data.frame(time = followed[, "time"] * c(1, 5, 25), status = followed[, "status"], site,
                    x[, 1:3])
flat <- list(variance = 1e8)

test_that("strata come in several forms, and give coxph's stratified model", {
  skip_if_not_installed("glmnet")
  strata <- survival::strata
  y <- survival::Surv(sited$time, sited$status)
  peer <- survival::coxph(y ~ g1 + g2 + g3 + strata(site), sited, ties = "breslow")
  ridge <- function(...) cosift(..., method = "ridge", params = flat)
  model <- ridge(y ~ g1 + g2 + g3 + strata(site), sited)
  expect_equal(coef(model)[-1, 1][names(coef(peer))], coef(peer), tolerance = 1e-5)
  expect_equal(unname(residuals(model)), unname(residuals(peer)), tolerance = 1e-4)
  expected <- predict(model, sited, times = 1)
  expect_equal(expected[[2]], summary(survival::survfit(peer, sited[2, ]), times = 1)$surv,
               tolerance = 1e-4)
  for (other in list(ridge(x[, 1:3], y, strata = site),
                     ridge(x[, 1:3], glmnet::stratifySurv(y, site)),
                     ridge(sited, c("time", "status"), strata = "site"))) {
    expect_equal(predict(other, x, times = 1, strata = site), expected)
  }
  said <- capture_warnings(curve <- survival::survfit(model, sited[2, ]))
  expect_equal(summary(curve, times = 1)$surv, expected[[2]])
  expect_length(grep("horizon", said), 1)
  stored <- read_cosift(write_cosift(model, tempfile(fileext = ".h5")))
  expect_equal(predict(stored, sited, times = 1), expected)
  expect_equal(cosift_assess(stored, x, glmnet::stratifySurv(y, site))$metrics,
               cosift_assess(stored, sited, y)$metrics)
  expect_refusal(predict(model, x, times = 1), "needs site")
  expect_refusal(predict(model, x, times = 1, strata = rep("south", 90)), "south")
  expect_refusal(ridge(x, glmnet::stratifySurv(y, site), strata = site), "once")
  expect_refusal(predict(fit, x, strata = site), "no `strata`")
  expect_refusal(cosift(x, two, strata = site), "`strata`")
})

test_that("an offset gives glm's model, and new samples need theirs", {
  frame <- data.frame(two, dose = exp(x[, 3]), x[, 1:2])
  peer <- glm(two ~ g1 + g2 + offset(log(dose)), binomial, frame)
  model <- cosift(two ~ . + offset(log(dose)), frame, method = "ridge", params = flat)
  # The intercept keeps its own weak prior.
  expect_equal(coef(model)[names(coef(peer)), 1], coef(peer), tolerance = 1e-3)
  expect_equal(predict(model, frame[9:1, ])[, 1], predict(peer, frame[9:1, ]), tolerance = 1e-3)
  expect_equal(residuals(model), residuals(peer), tolerance = 1e-3)
  given <- cosift(x[, 1:2], two, method = "ridge", params = flat, offset = x[, 3])
  expect_equal(predict(given, x, offset = x[, 3]), predict(model, x, offset = x[, 3]))
  expect_refusal(predict(given, x), "`offset`")
})

test_that("studies are standardised apart, and can be left out in turn", {
  shifted <- x * as.integer(site) + 3 * as.integer(site)
  plain <- cosift(x, two, top = 5, study_column = site)
  expect_equal(predict(cosift(shifted, two, top = 5, study_column = site, transform = "none"),
                       shifted, study_column = site),
               predict(plain, x, study_column = site), tolerance = 1e-4)
  cv <- cv.cosift(data.frame(x, site), two, top = 5, study_column = "site", nfolds = "study")
  expect_setequal(cv$studies$study, levels(site))
  expect_warning(predict(plain, x), "study", class = "cosift_warning")
  model <- cosift(sited, c("time", "status"), method = "ridge", study_column = ~ site)
  hazard <- -log(predict(model, sited[4, ], times = sited$time[4]))
  expect_equal(residuals(model)[[4]], sited$status[4] - c(hazard), tolerance = 1e-6)
})

test_that("penalty.factor gives glmnet's lasso", {
  skip_if_not_installed("glmnet")
  factors <- c(2, 0, 0.5, rep(1, 37))
  lasso <- function(...) cosift(x, amount, method = "lasso", params = list(lambda = 0.2), ...)
  peer <- glmnet::glmnet(x, amount, penalty.factor = factors, lambda = 0.2, thresh = 1e-16)
  model <- lasso(penalty.factor = factors)
  expect_equal(coef(model)[, 1], coef(peer)[, 1], tolerance = 1e-4)
  expect_same_model(lasso(penalty_factor = c(g3 = 0.5, g1 = 2, g2 = 0)), model)
  expect_false("g1" %in% cosift(x, two, top = 5, penalty.factor = c(g1 = Inf))$genes$feature)
  expect_refusal(lasso(penalty.factor = 1:3), "40 genes")
  expect_refusal(lasso(penalty.factor = c(g1 = -1)), "penalty.factor")
})

test_that("a factor's first level is its reference", {
  stage <- factor(c("low", "mid", "high")[site], c("unused", "low", "mid", "high"))
  effects <- function(stage) cosift(x, amount, top = 5, covariates = ~ stage)$covariates$covariate
  expect_setequal(effects(stage), c("stage=mid", "stage=high"))
  expect_setequal(effects(as.character(stage)), c("stage=low", "stage=mid"))
})
