days <- data.frame(time = as.difftime(30 * followed[, "time"], units = "days"),
                   status = followed[, "status"])
weeks <- function(times) `units<-`(times, "weeks")
month <- as.difftime(4, units = "weeks")

test_that("a difftime is converted to the model's unit", {
  skip_if_not_installed("survival")
  plain <- cosift(x, transform(days, time = as.double(time)), top = 5)
  expected <- predict(plain, x, times = 28)
  model <- cosift(x, days, top = 5)
  for (each in list(model, read_cosift(write_cosift(model, tempfile(fileext = ".h5"))),
                    cosift(cbind(days, x), c("time", "status"), top = 5),
                    cosift(survival::Surv(time, status) ~ ., cbind(days, x), top = 5))) {
    expect_equal(predict(each, x, times = month), expected)
  }
  expect_identical(cv.cosift(x, days, top = 5, nfolds = 2, times = month)$predictions,
                   cv.cosift(x, days, top = 5, nfolds = 2, times = 28)$predictions)
  in_weeks <- transform(days, time = weeks(time))
  expect_equal(cosift_assess(model, x, in_weeks, times = month)$predictions,
               cosift_assess(model, x, days, times = 28)$predictions)
})

test_that("so are a response and a covariate", {
  delay <- as.difftime(amount, units = "days")
  model <- cosift(x, delay, top = 5)
  expect_equal(cosift_assess(model, x, weeks(delay))$metrics,
               cosift_assess(model, x, amount)$metrics)
  wait <- as.difftime(clinic$age, units = "days")
  for (covariates in list(data.frame(wait), ~ wait, ~ log(as.numeric(wait)))) {
    model <- cosift(x, two, top = 5, covariates = covariates)
    expect_equal(predict(model, x, covariates = data.frame(wait = weeks(wait))),
                 predict(model, x, covariates = data.frame(wait)))
  }
})

test_that("a difftime is refused where the model's unit is not known", {
  model <- cosift(x, followed, top = 5)
  expect_refusal(predict(model, x, times = month), "`times` is in weeks")
  expect_refusal(cosift_assess(model, x, days), "is in days")
  expect_refusal(cv.cosift(x, followed, times = month), "not known")
})
