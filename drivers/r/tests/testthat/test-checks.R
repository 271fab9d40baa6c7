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

test_that("scores on the samples that chose the genes come with a warning", {
  noise <- factor(rep(c("a", "b"), 45))
  chosen <- cosift(x, noise, method = "t-test", top = 5)$genes$feature
  expect_warning(cv.cosift(x, noise, features = chosen, nfolds = 3), "optimistic",
                 class = "cosift_warning")
  model <- cosift(x[1:60, ], two[1:60], top = 5)
  expect_warning(cosift_assess(model, x[1:60, ], two[1:60]), "optimistic", class = "cosift_warning")
  expect_false("seen_in_training" %in% cosift_assess(model, x[61:90, ], two[61:90])$checks$kind)
})

test_that("no text names a flag of the command line", {
  counts <- round(20 * 2^x)
  results <- suppressWarnings(list(
    cosift(counts, many), cosift(x, followed, covariates = clinic), cosift_select(x, top = 5),
    cv.cosift(counts, two, nfolds = 3), cv.cosift(x, amount, covariates = clinic, nfolds = 3),
    cosift_assess(fit, x, two)
  ))
  for (result in results) {
    texts <- c(capture.output(print(result), summary(result)), result$checks$message)
    expect_identical(grep("(^|[ (`'])--[a-z]", texts, value = TRUE), character())
  }
})
