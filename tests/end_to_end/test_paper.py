"""What a paper reports of a fit: covariates, single genes, the penalty and the methods."""

import re

import h5py
import numpy as np
import pytest
from scipy import stats

from reference_r import run_r
from support import (assert_confirmed, assert_same_results, benjamini_hochberg, make_cohort,
                     make_outcomes, saddlepoint_p)

OUTCOMES = {"classes": ["--label", "label"], "survival": ["--time", "time", "--event", "event"],
            "continuous": ["--response", "y"]}
MODELS = {
    "classes": "function(terms, ...) glm(reformulate(terms, 'I(label == target)'), binomial, "
               "samples, w, control = list(epsilon = 1e-14))",
    "survival": "function(terms, ...) survival::coxph(reformulate(terms, "
                "'survival::Surv(time, event)'), samples, w, ties = 'breslow', "
                "robust = FALSE, ...)",
    "continuous": "function(terms, ...) lm(reformulate(terms, 'y'), samples, weights = w)"}
COVARIATES = "--covariates", "age,site"


def cohort(columns=6, classes=2):
    data = make_outcomes(150, columns)
    data.X[:, 2] += (data.obs.age - 60) / 8
    data.obs["time"] = np.ceil(10 * data.obs.time)
    score = data.obs.y + np.random.default_rng(1).normal(size=150)
    data.obs["label"] = np.array(list("abc"))[(stats.rankdata(score) * classes // 151).astype(int)]
    data.obs["w"] = 1
    return data


def fit(cosift, data, outcome, *words, **options):
    return cosift.results("fit", cosift.save(data), *OUTCOMES[outcome], *words, **options)


def q_by_class(features, column):
    within = features.groupby("class")[column].transform(lambda p: benjamini_hochberg(p.values))
    return np.maximum(within, benjamini_hochberg(features[column].values))


def in_r(data, outcome, code, target="b"):
    return run_r(f"target <- '{target}'; model <- {MODELS[outcome]}; {code}",
                 samples=data.to_df().join(data.obs))


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("weighted", [False, True])
def test_covariates_errors_are_those_of_r(cosift, outcome, weighted):
    data = cohort()
    if weighted:
        data.obs["w"] = np.tile([0.5, 1.5], 75)
    run = fit(cosift, data, outcome, *COVARIATES, "--method", "ridge", "--param", "variance=1e5",
              "--weight-column", "w", ranks=3 * weighted)
    table = run.table("covariates")
    # With classes the covariates keep their wide prior beside the genes.
    for kind, genes, tolerance in [("without genes", "NULL", 1e-6), (
            "with genes", "paste0('g', 0:5)", 5e-3 if outcome == "classes" else 1e-4)]:
        peer = in_r(data, outcome, f"""
            m <- model(c({genes}, 'age', 'site')); terms <- c('age', 'sitey', 'sitez')
            ends <- if (class(m)[1] == 'lm') confint(m, terms) else confint.default(m, terms)
            s <- coef(summary(m))[terms, ]
            data.frame(weight = coef(m)[terms], std_error = sqrt(diag(vcov(m)))[terms],
                       low = ends[, 1], high = ends[, 2], p = s[, ncol(s)])""")
        ours = table[table.model == kind]
        assert list(ours.covariate) == ["age", "site=y", "site=z"]
        assert list(ours.reference) == ["", "x", "x"]
        scale = (lambda values: values) if outcome == "continuous" else np.log
        for found, name in [(ours.weight, "weight"), (ours.std_error, "std_error"),
                            (scale(ours.iloc[:, 6]), "weight"), (scale(ours.low), "low"),
                            (scale(ours.high), "high")]:
            assert (abs(found.values - peer[name]) < tolerance * peer.std_error).all(), (kind, name)
        np.testing.assert_allclose(ours.p, peer.p, rtol=10 * tolerance)


@pytest.mark.parametrize("outcome, classes, test", [
    ("classes", 2, "anova(null, model(c(terms, g)), test = 'Rao')[2, 'Pr(>Chi)']"),
    ("classes", 3, "anova(null, model(c(terms, g)), test = 'Rao')[2, 'Pr(>Chi)']"),
    ("continuous", 2, "coef(summary(model(c(terms, g))))[g, 4]"),
    ("survival", 2, "pchisq(model(c(terms, g), init = c(coef(null), 0), iter.max = 0)$score, 1, "
                    "lower.tail = FALSE)")], ids=["logistic", "several", "linear", "cox"])
def test_adjusted_p_values_are_those_of_r(cosift, outcome, classes, test):
    data = cohort(12, classes)
    peer = in_r(data, outcome, f"""
        terms <- c('age', 'site'); null <- model(terms)
        data.frame(p = sapply(paste0('g', 0:11), function(g) {test}))""").p.values
    features = fit(cosift, data, outcome, *COVARIATES, "--method", "ridge",
                   ranks=classes).table("features")
    ours = features[features["class"].isin(["", "b"])].set_index("feature").loc[data.var_names]
    residuals = in_r(data, outcome, f"""data.frame(r = residuals(model(c('age', 'site')),
        '{"martingale" if outcome == "survival" else "response"}'))""").r.values
    terms = np.c_[np.ones(150), data.obs.age, data.obs.site == "y", data.obs.site == "z"]
    left = data.X - terms @ np.linalg.lstsq(terms, data.X, rcond=None)[0]
    genes = np.where(left.var(axis=0) < 0.95 * data.X.var(axis=0), left, data.X)
    assert_confirmed(ours.adjusted_p, peer, lambda j: saddlepoint_p(genes[:, j], residuals, 4))
    np.testing.assert_allclose(features.adjusted_q, q_by_class(features, "adjusted_p"))
    assert ours.adjusted_statistic.g0 > 0 > ours.adjusted_statistic.g1 or classes == 3


def test_a_covariate_that_the_samples_do_not_determine_is_named(cosift):
    data = cohort()
    data.obs["months"] = 12 * data.obs.age
    data.obs["ward"] = np.where((data.obs.label == "b") & (np.arange(150) < 20), "west", "east")
    run = fit(cosift, data, "classes", "--covariates", "age,months,ward,site", "--method", "ridge")
    assert "do not determine the effect of age, months, ward=west" in run.stderr
    table = run.table("covariates")
    assert list(table.covariate[table.std_error != ""]) == ["site=y"] * 2 + ["site=z"] * 2
    assert run.table("features").set_index("feature").adjusted_p.g0 < 1e-3


def test_each_class_has_its_own_test_and_its_markers(cosift):
    data = make_cohort(90, 30, ("a", "b", "c", "a"))
    run = cosift.fit(data, "--method", "ridge")
    markers = run.table("markers")
    features = run.table("features")
    np.testing.assert_allclose(features.class_q, q_by_class(features, "class_p"))
    for name, rows in features.groupby("class"):
        ours = rows.set_index("feature").loc[data.var_names]
        own = (data.obs.label == name).values
        peer = stats.ttest_ind(data.X[own].astype(float), data.X[~own].astype(float),
                               equal_var=False)
        np.testing.assert_allclose(ours.class_statistic, peer.statistic, rtol=1e-6)
        assert_confirmed(ours.class_p, peer.pvalue, lambda j: saddlepoint_p(data.X[:, j], own))
        q = ours.class_q.values
        student = stats.ttest_ind(data.X[own].astype(float), data.X[~own].astype(float))
        weaker = np.minimum(student.statistic, peer.statistic)
        order = np.argsort(-weaker)
        raised = order[(weaker[order] > 0) & (q[order] <= 0.05)]
        found = markers[markers["class"] == name]
        assert list(found.feature) == list(data.var_names[raised])
        np.testing.assert_allclose(found.q, q[raised], rtol=1e-6)
    assert_same_results(cosift.fit(data, "--method", "ridge", ranks=4), run)


def test_a_tiny_class_gets_no_markers_by_chance(cosift):
    data = make_cohort(100, 4000, ("a", "b"))
    data.obs["label"] = np.r_[["tiny"] * 2, data.obs.label[2:]]
    run = cosift.fit(data, "--method", "t-test", "--top", 5)
    assert "tiny" not in set(run.table("markers")["class"])
    assert {"g0", "g1"} <= set(run.table("markers").feature)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_samples_of_no_weight_do_not_shrink_the_errors(cosift, outcome):
    data = cohort()
    data.obs["w"] = np.arange(150) % 2
    words = *COVARIATES, "--method", "ridge", "--param", "variance=1e5"
    weighted = fit(cosift, data, outcome, *words, "--weight-column", "w").table("covariates")
    subset = fit(cosift, data, outcome, *words, "--where", "w=1").table("covariates")
    np.testing.assert_allclose(weighted.std_error, subset.std_error, rtol=5e-3)


@pytest.mark.parametrize("words", [[], ["--balance"], ["--calibrate", "--balance"]])
def test_covariates_errors_beside_shrunken_genes_are_the_posteriors(cosift, words):
    data = cohort(60)
    data.obs["label"] = np.where(data.obs.y > 1, "b", "a")
    plain = fit(cosift, data, "classes", "--covariates", "age", "--method", "ridge")
    p = cosift.results("predict", plain.folder, cosift.save(data)).table("predictions").p_b.values
    x = np.c_[stats.zscore(data.X.astype(float)), np.ones(150), stats.zscore(data.obs.age)]
    hessian = x.T * p * (1 - p) @ x + np.diag([1] * 60 + [0.01] * 2)
    run = fit(cosift, data, "classes", "--covariates", "age", "--method", "ridge", *words, ranks=2)
    assert run.table("covariates").std_error[0] == pytest.approx(
        np.sqrt(np.linalg.inv(hessian)[-1, -1]) / data.obs.age.std(ddof=0), rel=1e-5)


@pytest.mark.parametrize("outcome, family", [("classes", "binomial"), ("continuous", "gaussian")])
def test_the_path_and_lambda_1se_are_those_of_cv_glmnet(cosift, outcome, family):
    data = cohort(40)
    data.obs["batch"] = np.arange(150) % 5
    run = fit(cosift, data, outcome, "--method", "lasso", "--param", "lambda=1se", "--param",
              "path_length=40", "--group-column", "batch")
    path = run.table("path")
    # cosift standardises once, where cv.glmnet would do so again in each fold.
    peer = run_r(f"""
        cv <- glmnet::cv.glmnet(as.matrix(x), obs${"label" if outcome == "classes" else "y"},
            family = '{family}', lambda = path$lambda, foldid = obs$batch + 1, standardize = FALSE,
            thresh = 1e-14)
        data.frame(deviance = cv$cvm, std_error = cv$cvsd, genes = cv$nzero, chosen = cv$lambda.1se,
                   best = cv$lambda.min)""",
                 x=(data.X - data.X.mean(0)) / data.X.std(0), obs=data.obs, path=path)
    np.testing.assert_allclose(path.deviance, peer.deviance, rtol=0.01)
    np.testing.assert_allclose(path.std_error, peer.std_error, rtol=0.05)
    assert abs(path.genes - peer.genes).max() <= 1
    chosen = run.summary["results"][0]["lambda"]
    assert chosen == pytest.approx(peer.chosen[0]) and chosen > peer.best[0]
    assert list(path["lambda"][path.chosen]) == [chosen]
    with h5py.File(run.folder / "model.h5") as model:
        assert model["parts/0/lambda"][0] == chosen
    again = fit(cosift, data, outcome, "--method", "lasso", "--param", f"lambda={chosen!r}")
    np.testing.assert_allclose(again.weights, run.weights, rtol=1e-6)


@pytest.mark.parametrize("words, warning", [
    (["fit", "--top", 5], "ignores --top"),
    (["fit", "--method", "susie", "--top", 5], "ignores --top"),
    (["fit", "--method", "lasso", "--param", "lambda=0.1", "--param", "inner_folds=3"],
     "ignored: inner_folds"),
    (["fit", "--method", "t-test", "--weight-column", "w"], "ignores --weight-column"),
    (["cv", "--method", "variance", "--covariates", "age"], "ignores --covariates"),
    (["cv", "--folds", 4, "--fold-column", "site"], "--folds is ignored"),
    (["sweep", "--folds", 2, "--grid", "iterations=2,3", "--param", "iterations=4"],
     "its value in --param is ignored"),
    (["sweep", "--method", "variance", "--grid", "top=5", "--inner-folds", 3],
     "ignores --inner-folds"),
    (["fit", "--method", "lasso", "--group-column", "site"], None),
    (["fit", "--group-column", "site"], None)])
@pytest.mark.with_sbl
def test_an_option_that_is_ignored_draws_a_warning(cosift, words, warning):
    run = cosift.results(*words, cosift.save(cohort()), "--label", "label")
    assert [warning in text for text in run.summary["warnings"]] == [True] * bool(warning)


def test_the_methods_paragraph_has_the_real_settings(cosift):
    data = cosift.save(cohort())
    run = cosift.cv(data, "--method", "elastic-net,ladder", "--param", "alpha=0.25", "--top", 3,
                    "--folds", 4, "--repeats", 2, "--threshold", "youden", *COVARIATES, "--seed", 7)
    text = (run.folder / "methods.txt").read_text()
    for words in ["6 genes in 150 samples", "alpha=0.25", "at most 3 genes", "4-fold", "2 times",
                  "Youden", "age,site", "seed was 7", "Zou H", "DeLong ER"]:
        assert words in text
    assert "Cox" not in text and "permutations" not in text and "Tibshirani 1996" not in text
    assert text.startswith(run.summary["methods"])
    page = (run.folder / "report.html").read_text()
    cosift.run("report", run.folder)
    assert "alpha=0.25" in page and (run.folder / "report.html").read_text() == page
    assert "Cox DR" in (fit(cosift, data, "survival").folder / "methods.txt").read_text()


def test_the_methods_paragraph_of_predict_has_the_models_steps(cosift):
    data = cohort()
    data.X = np.exp(data.X)
    model = fit(cosift, data, "classes", *COVARIATES, "--transform", "log2", "--method", "lasso",
                "--param", "lambda=0.01")
    data.obs.loc["s3", "age"] = np.nan
    run = cosift.results("predict", model.folder, cosift.save(data), "--complete-cases",
                         "--missing-genes", "refuse")
    for words in "149 samples", "log2(x + 1)", "covariates age, site", "lambda=0.01":
        assert words in run.summary["methods"]
    for words in "training mean", "inner_folds", "AUC":
        assert words not in run.summary["methods"]


def test_every_method_has_its_words_and_references(cosift):
    listing = cosift.run("methods").stdout
    names = re.findall(r"^([a-z][a-z-]+)\b", listing, re.MULTILINE)
    assert {"sbl", "susie", "random"} <= set(names)
    run = cosift.cv(make_cohort(), "--method", ",".join(names), "--folds", 2)
    paragraph = run.summary["methods"]
    for name in names:
        assert re.search(rf"\bby [a-z][^;]+ \({name}[:)]", paragraph), name
    assert set(re.findall(r"\[.*?\]", paragraph)) == {
        re.match(r"\[.*?\]", reference)[0] for reference in run.summary["references"]}
