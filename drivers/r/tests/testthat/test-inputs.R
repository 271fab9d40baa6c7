test_that("every kind of table gives the same model", {
  expect_same_model(cosift(as.data.frame(x), two, top = 5), fit)
  expect_same_model(cosift(data.frame(two, x), "two", top = 5), fit)
  expect_same_model(cosift(Matrix(x), two, top = 5), fit)
  whole <- pmax(round(x), 0)
  dense <- cosift(whole, amount, top = 5)
  expect_same_model(cosift(`storage.mode<-`(whole, "integer"), amount, top = 5), dense)
  for (layout in c("CsparseMatrix", "RsparseMatrix", "TsparseMatrix")) {
    expect_same_model(cosift(methods::as(whole, layout), amount, top = 5), dense)
  }
})

test_that("an ExpressionSet goes in as it is, and is left so", {
  skip_if_not_installed("Biobase")
  set <- Biobase::ExpressionSet(t(x), Biobase::AnnotatedDataFrame(cbind(clinic, two)))
  expect_same_model(cosift(set, "two", top = 5), fit)
  expect_identical(Biobase::exprs(set), t(x))
  expect_equal(predict(fit, set), predict(fit, x))
  expect_same_model(cosift(set, "two", covariates = c("age", "sex")),
                    cosift(x, two, covariates = clinic))
  expect_refusal(cosift(set, "tow"), "age, sex, two")
  Biobase::fData(set)$symbol <- paste0("S", 1:40)
  renamed <- cosift(set, "two", top = 5, feature_column = "symbol")
  expect_true("S1" %in% predict(renamed, type = "nonzero"))
  expect_equal(suppressMessages(predict(renamed, set)), predict(fit, x))
})

test_that("the assay of a SummarizedExperiment is said, and remembered", {
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(reversed = -t(x), logs = methods::as(t(x), "CsparseMatrix")),
    colData = cbind(clinic, two)
  )
  expect_message(cosift(experiment, "two"), "'reversed'")
  chosen <- cosift(experiment, "two", top = 5, assay = "logs")
  expect_same_model(chosen, fit)
  stored <- read_cosift(write_cosift(chosen, tempfile(fileext = ".h5")))
  expect_equal(expect_only_seen(predict(stored, experiment)), predict(fit, x))
  expect_message(predict(stored, x), "logs")
  expect_refusal(cosift(experiment, "two", assay = "counts"), "reversed, logs")
})

test_that("names in any encoding work", {
  odd <- x
  colnames(odd)[1:3] <- c(iconv("caf\u00e9", "UTF-8", "latin1"), "\u03b1-actin", "bad\xff")
  y <- factor(two, labels = iconv(c("sain", "l\u00e9s\u00e9"), "UTF-8", "latin1"))
  named <- cosift(odd, y, method = "ridge")
  expect_true(all(c("caf\u00e9", "\u03b1-actin", "bad<ff>") %in% named$genes$feature))
  expect_identical(rownames(coef(named))[-1], colnames(odd))
  expect_identical(named$positive, "l\u00e9s\u00e9")
  expect_equal(predict(named, odd[, 40:1]), predict(cosift(x, two, method = "ridge"), x),
               ignore_attr = TRUE)
})

test_that("weights, groups and options reach the engine", {
  expect_same_model(cosift(x, two, top = 5, weights = rep(3, 90)), fit)
  heavy <- cosift(x, two, method = "ridge", weights = ifelse(two == "ill", 10, 1))
  expect_gt(coef(heavy)[1, 1], coef(cosift(x, two, method = "ridge"))[1, 1] + 0.5)
  expect_length(predict(cosift(x, two, params = list(rung = 7)), type = "nonzero"), 7)
  panel <- cosift(x, two, method = "ridge", features = c("g2", "g9"))
  expect_identical(predict(panel, type = "nonzero"), c(g2 = 2L, g9 = 9L))
  expect_same_model(cosift(x, two, method = "ridge", shared_with = x[1:5, c(2, 9)]), panel)
  expect_same_model(suppressWarnings(cosift(x, two, top = 5, threads = 2)), fit)
  given <- cosift(x, two, method = "ridge", top.variance = 30, seed = 1e5)
  expect_identical(c(nrow(given$genes), given$summary$options$seed), c(30L, 100000L))
})

test_that("a panel takes genes to include and exclude, and its own totals", {
  counts <- round(20 * 2^x)
  panel <- suppressWarnings(cosift(counts, two, method = "t-test", top = 5, transform = "log-norm",
                                   include = c("g20", "g21"), exclude = "^g1$", totals = "panel"))
  genes <- panel$genes$feature
  expect_refusal(cosift(x, two, exclude = 3), "regular expression")
  expect_true(all(c("g20", "g21") %in% genes) && !"g1" %in% genes)
  expect_equal(suppressWarnings(predict(panel, counts[, genes])),
               suppressWarnings(predict(panel, counts)))
})

test_that("bad input is refused in R's terms", {
  expect_refusal(cosift(replace(x, 5, NA), two), "`impute='mean'`")
  expect_refusal(cosift(t(x), two), "transpose")
  expect_refusal(cosift(x, rev(setNames(two, rownames(x)))), "another order")
  expect_refusal(cosift(x, two, covariates = clinic[90:1, ]), "another order")
  expect_refusal(cosift(data.frame(x, g0 = c("n.d.", 2:90)), two), "not numeric: g0")
  expect_refusal(cosift(x[, 1], two), "must be a matrix")
  expect_refusal(cosift(x, two, top = 0), "`top`")
  expect_refusal(cosift(x, two, transfrom = "log2"), "transform")
  expect_refusal(cosift(x, two, label = "two"), "is `y`")
  expect_refusal(cosift(x, two, lambda = 0.1), "glmnet's argument")
  expect_refusal(coef(fit, s = "lambda.min"), "glmnet's argument")
  expect_refusal(predict(fit, x, s = 0.1), "glmnet's argument")
  expect_refusal(predict(fit, x, newdata = x), "once")
  expect_refusal(predict(fit, x, newoffset = 1), "is `offset`")
})

test_that("counts get a logarithm unless that is turned off", {
  counts <- round(exp(2 * x))
  model <- cosift(counts, two, top = 5)
  expect_identical(model$summary$transform, "log-norm")
  expect_identical(model$summary$options$method, "ladder")
  expect_output(print(model), "Chose `transform='log-norm'`", fixed = TRUE)
  expect_identical(cosift(counts, two, top = 5, transform = "none")$summary$transform, "none")
  expect_refusal(cosift(x, two, params = list(prune = 0.1)), "add `method='sbl'`")
})
