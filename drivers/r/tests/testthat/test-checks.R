test_that("columns of text, and those named like clinical facts, are no genes", {
  wider <- data.frame(sex = clinic$sex, x, PFI.time = followed[, "time"])
  expect_warning(model <- cosift(wider, two, top = 5), "'PFI.time'", class = "cosift_warning")
  expect_equal(predict(model, x), predict(fit, x))
  expect_true("Columns read as annotations: sex." %in% model$summary$notes)
  kept <- expect_silent(cosift(wider, two, method = "ridge", measured = "PFI.time"))
  expect_true("PFI.time" %in% kept$genes$feature)
  expect_named(fit$checks, c("kind", "subject", "action", "message"))
})

test_that("survival columns that mislead are refused", {
  time <- followed[, "time"]
  status <- followed[, "status"]
  turned <- data.frame(x, time, alive_at_end = c("Living", "Dead")[status + 1], flag = 1 - status)
  expect_refusal(cosift(turned, c("time", "flag")), "`event_value`")
  expect_same_model(cosift(turned, c("time", "flag"), top = 5, event_value = 0),
                    cosift(x, followed, top = 5))
  dates <- as.Date("2015-01-01") + round(10 * time)
  expect_refusal(cosift(x, data.frame(time = dates, status)), "holds dates")
  expect_refusal(cosift(x, cbind(time = dates, status)), "like dates")
  expect_refusal(cosift(x, cbind(time = time * status, status)), "censored samples")
})

test_that("names in another order are refused even if some samples differ", {
  expect_refusal(cosift(x[1:60, ], setNames(two, rownames(x))[90:31]), "another order")
})

test_that("unnamed donors are found, unless samples are independent", {
  frame <- data.frame(x, donor = paste0(two, stats::ave(1:90, two, FUN = seq_along) %/% 3))
  kinds <- function(...) {
    suppressWarnings(cv.cosift(frame, two, method = "ridge", nfolds = 3, ...))$checks$kind
  }
  expect_true("related_samples" %in% kinds())
  expect_false("related_samples" %in% kinds(independent = TRUE))
})
