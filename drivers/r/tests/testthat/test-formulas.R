frame <- data.frame(two, clinic["sex"], x)

test_that("a formula gives the model of x and y", {
  expect_same_model(cosift(two ~ ., frame, top = 5), fit)
  expect_same_model(cosift(two ~ ., data = x, top = 5), fit)
  expect_same_model(cosift(two ~ . - amount, data = cbind(amount, frame), top = 5), fit)
  logs <- cosift(log(size) ~ ., data.frame(size = exp(amount), x), top = 5)
  expect_same_model(logs, cosift(x, amount, top = 5))
  expect_equal(predict(logs, newdata = as.data.frame(x)), predict(logs, x))
  cv <- cv.cosift(two ~ ., frame, top = 5, foldid = ~ rep(1:3, 30))
  expect_identical(cv$metrics, cv.cosift(x, two, top = 5, foldid = rep(1:3, 30))$metrics)
})

test_that("a formula names the genes to choose from", {
  odd <- data.frame(two, `HLA-A` = x[, 1], x[, -1], gaps = c(NA, 2:90), check.names = FALSE)
  model <- cosift(two ~ `HLA-A` + g9, odd, method = "ridge")
  expect_setequal(model$genes$feature, c("HLA-A", "g9"))
  expect_equal(c(predict(model, odd[c("g9", "HLA-A")])),
               c(predict(cosift(x[, c(1, 9)], two, method = "ridge"), x)))
  skip_if_not_installed("Biobase")
  set <- Biobase::ExpressionSet(t(x), Biobase::AnnotatedDataFrame(cbind(clinic, two)))
  model <- cosift(two ~ . - g1, set, method = "ridge", covariates = ~ age)
  expect_setequal(model$genes$feature, colnames(x)[-1])
})

test_that("a dot stands for any number of genes", {
  wide <- data.frame(amount, x, matrix(rnorm(90 * 20000), 90))
  expect_true("g1" %in% cosift(amount ~ ., wide, method = "t-test", top = 3)$genes$feature)
})

test_that("a formula finds the annotations of files", {
  file <- tempfile(fileext = ".csv")
  write.csv(data.frame(sample = rownames(x), two, age = clinic$age, x), file, row.names = FALSE)
  expect_same_model(cosift(two ~ ., file, top = 5, covariates = ~ age),
                    cosift(file, "two", top = 5, covariates = "age"))
  expect_refusal(cosift(two ~ ., file, covariates = ~ log(age)), "plain names")
})

test_that("an assessment takes its outcome by the formula, and never that of training", {
  model <- cosift(cbind(time, status) ~ ., data.frame(followed, x)[1:45, ], top = 5)
  expect_identical(cosift_assess(model, data.frame(followed, x)[46:90, ])$metrics,
                   cosift_assess(model, x[46:90, ], followed[46:90, ])$metrics)
  expect_refusal(cosift_assess(cosift(two ~ ., x, top = 5), x[90:1, ]), "lacks two")
  expect_refusal(cosift_assess(fit, x), "`newy`")
})

test_that("what a formula cannot mean is refused", {
  for (formula in c(two ~ log(g1), two ~ g1:g2, two ~ . - 1, two ~ . + g1 * g2)) {
    expect_refusal(cosift(formula, frame), "`covariates`")
  }
  expect_refusal(cosift(two ~ g1 + sex, frame), "sex")
  expect_refusal(cosift(two ~ g1 + g99, frame), "g99")
  expect_refusal(cosift(two ~ 1, frame), "no gene")
  expect_refusal(cosift(two ~ . - g99, frame), "g99")
  expect_refusal(cosift(two ~ .), "`data`")
  expect_refusal(cosift(x, two, data = frame), "goes with a formula")
  expect_refusal(cosift(tow ~ ., frame), "'tow'")
  expect_refusal(cosift(frame, "two", covariates = ~ aeg), "'aeg'")
  expect_refusal(cosift(x, two, covariates = ~ clinic$age), "`$`")
  expect_refusal(cosift(frame, "two", covariates = ~ .), "no dot")
  expect_refusal(cosift(frame, "two", covariates = ~ sex + offset(g1)), "argument `offset`")
})

test_that("covariates may be a formula, whose terms are worked out again for new samples", {
  both <- cbind(clinic, x)
  expect_same_model(cosift(both, amount, top = 5, covariates = ~ age + sex),
                    cosift(x, amount, top = 5, covariates = clinic))
  terms <- ~ splines::ns(age, 2) + sex + sex:log(age)
  model <- cosift(both, amount, method = "ridge", covariates = terms)
  design <- data.frame(model.matrix(terms, clinic)[, -c(1, 4)], clinic["sex"])
  given <- cosift(x, amount, method = "ridge", covariates = design)
  men <- clinic$sex == "m"
  expected <- predict(given, x[men, ], covariates = design[men, ])
  expect_equal(predict(model, droplevels(both[men, ])), expected, tolerance = 1e-5)
  expect_equal(predict(model, x[men, ], covariates = clinic[men, ]), expected, tolerance = 1e-5)
})

test_that("new samples never get the covariates of training", {
  age <- clinic$age
  model <- cosift(x, amount, top = 5, covariates = ~ log(age))
  expect_refusal(predict(model, x[90:1, ]), "needs age")
  expect_equal(predict(model, cbind(age, x))[, 1], fitted(model))
})

test_that("a formula may follow its data", {
  expect_same_model(frame |> cosift(two ~ g1 + g2), cosift(two ~ g1 + g2, frame))
  expect_refusal(cosift_select(frame, two ~ g1), "one side")
  expect_refusal(cosift_assess(fit, frame, two ~ g1), "one side")
})

test_that("weights and offsets do arithmetic", {
  both <- data.frame(a = exp(x[, 39]), b = exp(x[, 40]), x[, 1:5])
  model <- function(...) cosift(both, amount, method = "ridge", ...)
  plain <- function(...) cosift(x[, 1:5], amount, method = "ridge", ...)
  expect_same_model(model(weights = ~ b / a^2), plain(weights = both$b / both$a^2))
  shifted <- model(offset = ~ -a * b)
  expect_equal(predict(shifted, both[90:1, ])[90:1, 1], fitted(plain(offset = -both$a * both$b)))
})

test_that("terms of coxph that would be ignored or misread are refused", {
  both <- cbind(frame, age = clinic$age)
  for (formula in c(two ~ . + sex, two ~ g1 + sex)) {
    expect_refusal(cosift(formula, both), "`covariates = ~ sex`")
  }
  expect_refusal(cosift(two ~ . + age, both), "`covariates = ~ age`")
  for (formula in c(~ cluster(age), ~ survival::frailty(sex), ~ (1 | sex))) {
    expect_refusal(cosift(two ~ ., both, covariates = formula), "`groups`")
  }
  expect_refusal(cosift(two ~ ., both, subset = age > 50), "`where`")
  expect_refusal(cosift(formula = two ~ ., data = both), "first")
})

test_that("a container in a formula is not taken for that of new samples", {
  skip_if_not_installed("Biobase")
  set <- Biobase::ExpressionSet(t(x), Biobase::AnnotatedDataFrame(cbind(clinic, amount)))
  first <- set[, 1:45]
  expect_refusal(cosift_assess(cosift(first$amount ~ ., first), set[, 46:90]), "lacks first")
  model <- cosift(amount ~ ., first, covariates = ~ first[["age"]])
  expect_refusal(predict(model, set[, 46:90]), "needs first")
})

test_that("every variable's names must be in the samples' order", {
  turned <- rev(setNames(followed[, "time"], rownames(x)))
  expect_refusal(cosift(two ~ ., frame, covariates = ~ sex + turned), "another order")
  expect_refusal(cosift(x, two, covariates = list(a = x[, 9], b = turned)), "another order")
  expect_refusal(cosift(survival::Surv(turned, followed[, 2]) ~ ., x), "another order")
})

test_that("factors are coded as lm codes them by default, whatever their type", {
  both <- data.frame(amount, clinic, x[, 1:3])
  peer <- lm(amount ~ g1 + g2 + g3 + sex * age, both)
  both$sex <- ordered(both$sex, c("unused", "f", "m"))
  model <- cosift(amount ~ ., both, covariates = ~ sex * age, method = "ridge",
                  params = list(variance = 1e8))
  expect_equal(unname(coef(model)[c("(Intercept)", "sex=m", "age", "sexm:age"), 1]),
               unname(coef(peer)[c("(Intercept)", "sexm", "age", "sexm:age")]), tolerance = 1e-3)
  expect_equal(predict(model, transform(both, sex = as.character(sex)))[, 1], fitted(peer),
               tolerance = 1e-3)
})

test_that("strata() means what it does in coxph", {
  both <- data.frame(followed, a = rep(0:1, 45), b = rep(0:1, each = 45), x[, 1:3])
  model <- function(formula, ...) cosift(formula, both, method = "ridge", ...)
  plain <- function(...) cosift(x[, 1:3], followed, method = "ridge", ...)
  expect_same_model(model(cbind(time, status) ~ . + strata(a + b)), plain(strata = both$a + both$b))
  expect_same_model(model(cbind(time, status) ~ . + strata(a | b)), plain(strata = both$a | both$b))
  expect_same_model(model(cbind(time, status) ~ . - a - b - strata(a)), plain())
  expect_refusal(model(cbind(time, status) ~ . + strata(a, na.group = TRUE)), "named arguments")
})

test_that("a formula may use constants from outside", {
  limits <- list(old = 60)
  reference <- 1:500
  both <- cbind(clinic, x)
  model <- cosift(both, amount, covariates = ~ I(age > limits[["old"]]) + I(age - mean(reference)))
  expect_equal(predict(model, both[1:9, ])[, 1], fitted(model)[1:9])
})

test_that("beside a formula, arguments seek their variables in the data first, as lm's do", {
  both <- data.frame(amount, spread = rep(1:3, 30), shift = rep(0:1, 45), x[, 1:3])
  spread <- rev(both$spread)
  shift <- rev(both$shift)
  genes <- amount ~ g1 + g2 + g3
  exact <- list(variance = 1e8)
  model <- cosift(amount ~ ., both, weights = 1 / spread, offset = 2 * shift, method = "ridge",
                  params = exact)
  peer <- lm(genes, both, weights = 1 / spread, offset = 2 * shift)
  expect_equal(coef(model)[, 1], c(coef(peer), `2 * shift` = 1), tolerance = 1e-3)
  later <- transform(both, shift = shift + 1)
  expect_equal(predict(model, later)[, 1], predict(peer, later), tolerance = 1e-3)

  outside <- list(spread = spread)
  given <- cosift(both[-1], amount, weights = spread, features = paste0("g", 1:3),
                  method = "ridge")
  expect_same_model(cosift(genes, both, weights = outside$spread, method = "ridge"), given)
  expect_same_model(cosift(genes, both, weights = with(outside, spread), method = "ridge"), given)
  expect_same_model(cosift(genes, both, weights = cbind(outside$spread)[, 1], method = "ridge"),
                    given)

  mixed <- cosift(genes, both, weights = outside$spread + 0 * shift, method = "ridge")
  expect_equal(fitted(mixed), fitted(given))
  expect_refusal(cosift(genes, both, covariates = spread), "`covariates = ~ spread`")

  folds <- cv.cosift(amount ~ ., both, foldid = spread + shift, method = "ridge")$predictions$fold
  expect_equal(folds, both$spread + both$shift)

  skip_if_not_installed("Biobase")
  set <- Biobase::ExpressionSet(t(x[, 1:3]), Biobase::AnnotatedDataFrame(both[1:3]))
  expect_same_model(cosift(amount ~ ., set, weights = spread, method = "ridge"),
                    cosift(x[, 1:3], amount, weights = both$spread, method = "ridge"))
})

test_that("a term that would mean something else for new samples is refused", {
  both <- data.frame(amount, clinic, site = rep(1:2, 45), gaps = c(NA, clinic$age[-1]), x[, 1:3])
  both$gleason <- rep(6:9, c(18, 45, 18, 9))
  both$seen <- as.POSIXct("2020-01-01", "UTC") + 3600 * (1:90)^2
  start <- as.POSIXct("2020-01-01", "UTC")
  outside <- clinic$age
  model <- function(...) cosift(amount ~ g1 + g2, both, method = "ridge", ...)
  for (terms in c(~ I(age > median(age)), ~ sex + I(age - mean(age)), ~ cut(age, 3), ~ rank(age),
                  ~ ave(amount, site), ~ as.numeric(sex == sex[1]), ~ I(outside / max(outside)),
                  ~ ifelse(is.na(gaps), mean(gaps, na.rm = TRUE), gaps), ~ I(scale(age)^2),
                  ~ I(gleason >= median(gleason)), ~ pmin(age, quantile(age, 0.99)),
                  ~ cut(age, quantile(age), include.lowest = TRUE))) {
    expect_refusal(model(covariates = terms), "depends on the other samples")
  }
  expect_refusal(model(offset = age / mean(age)), "in `offset` depends")
  expect_refusal(model(study_column = ~ age > median(age)), "in `study_column` depends")
  for (terms in c(~ cut(age, c(0, 60, 200)), ~ relevel(factor(site), "2"), ~ log(outside) * sex,
                  ~ scale(age), ~ interaction(sex, site), ~ splines::ns(age, 3), ~ I(seen - start),
                  ~ ifelse(gleason > 7, "8+", gleason))) {
    fixed <- model(covariates = terms)
    expect_equal(predict(fixed, cbind(both, outside)[2:4, ])[, 1], fitted(fixed)[2:4])
  }
})

test_that("no term learns from held-out samples", {
  both <- data.frame(amount, clinic, x[, 1:3])
  held_out <- function(terms, data = both) {
    cv.cosift(amount ~ g1 + g2, data, method = "ridge", covariates = terms,
              foldid = rep(1:3, 30))$predictions$predicted
  }
  for (terms in c(~ splines::ns(age, 3), ~ splines::ns(age, knots = 60), ~ splines::bs(age, 5),
                  ~ splines::bs(age, knots = 60), ~ poly(age, 2):sex, ~ age + scale(age):sex)) {
    expect_refusal(held_out(terms), "held-out samples")
  }
  moved <- transform(both, age = replace(age, 1, 110))
  same_fold <- seq(4, 90, 3)
  for (terms in c(~ scale(age), ~ scale(age, center = 60, scale = 10):sex,
                  ~ splines::ns(age, knots = c(50, 65), Boundary.knots = c(0, 99)))) {
    expect_equal(held_out(terms, moved)[same_fold], held_out(terms)[same_fold], tolerance = 1e-5)
  }
  # Its basis turns, which only the wide prior can tell.
  for (terms in c(~ poly(age, 2), ~ scale(age) * sex)) {
    expect_equal(held_out(terms, moved)[same_fold], held_out(terms)[same_fold], tolerance = 1e-3)
  }
})

test_that("an outcome that depends on the other samples is not worked out for new ones", {
  both <- data.frame(amount, time = followed[, 1], status = followed[, 2] + 1, x[, 1:3])
  later <- both[46:90, ]
  model <- cosift(amount > median(amount) ~ g1 + g2, both[1:45, ])
  expect_refusal(cosift_assess(model, later), "as `newy`")
  expect_gt(cosift_assess(model, later, later$amount > median(amount[1:45]))$metrics$auc, 0.8)
  cox <- cosift(survival::Surv(time / 12, status) ~ g1 + g2, both[1:45, ])
  expect_identical(cosift_assess(cox, later)$metrics,
                   cosift_assess(cox, later, survival::Surv(later$time / 12, later$status))$metrics)
})

test_that("a constant keeps the value that it had in training", {
  both <- data.frame(amount, clinic, x[, 1:3])
  models <- list()
  for (limit in c(55, 65)) {
    models <- c(models, list(cosift(amount ~ g1 + g2, both, covariates = ~ I(age > limit))))
  }
  for (model in models) expect_equal(predict(model, both)[, 1], fitted(model))
})
