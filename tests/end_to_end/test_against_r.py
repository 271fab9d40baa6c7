"""Survival and continuous outcomes, against R's survival and glmnet packages."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy import stats

from reference_r import run_r
from support import assert_confirmed, as_anndata, benjamini_hochberg, saddlepoint_p

SURVIVAL = "--time", "time", "--event", "event"
RESPONSE = "--response", "y"
# As good as no prior, beside a few hundred samples.
UNPENALISED = "--method", "ridge", "--param", "variance=1e4"


def cohort(rows=200, columns=6, seed=0):
    """The first three genes and age matter. Times have ties, and one is 0."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    age = random.normal(60, 10, rows)
    signal = x[:, :3] @ [0.8, -0.6, 0.4] + 0.03 * (age - 60)
    ends, follow_up = random.exponential(5 * np.exp(-signal)), random.uniform(0, 15, rows)
    data = as_anndata(7 + x * random.uniform(0.5, 3, columns), "")
    data.obs = pd.DataFrame({
        "time": np.r_[0, np.ceil(4 * np.minimum(ends, follow_up))[1:] / 4],
        "event": (ends < follow_up).astype(int),
        "y": 50 + 20 * (signal + random.normal(size=rows)),
        "age": age,
        "w": random.uniform(0.3, 3, rows),
        "batch": np.arange(rows) % 5}, index=data.obs_names)
    return data


def standardised(data):
    return (data.X - data.X.mean(0)) / data.X.std(0)


def fit(cosift, data, *words, **options):
    return cosift.results("fit", cosift.save(data), *words, **options)


def by_gene(run, data, column):
    return run.table("features").set_index("feature")[column].reindex(data.var_names, fill_value=0)


def coxph(data, code, weights="NULL", **tables):
    """Runs `code` with `model`, the Cox model of all genes and age."""
    return run_r(f"""
        library(survival)
        model <- coxph(Surv(time, event) ~ {" + ".join(data.var_names)} + age, samples,
                       weights = {weights}, ties = "breslow", robust = FALSE)
        {code}""", samples=data.to_df().join(data.obs), **tables)


@pytest.mark.parametrize("weighted, ranks", [(False, 0), (True, 3)])
def test_cox_ridge_with_a_huge_variance_is_coxph(cosift, weighted, ranks):
    data = cohort()
    peer = coxph(data, "data.frame(b = coef(model))", "w" if weighted else "NULL").b
    run = fit(cosift, data, *SURVIVAL, *UNPENALISED, "--covariates", "age",
              *(["--weight-column", "w"] if weighted else []), ranks=ranks)
    # The covariate's prior variance stays at 100, which allows for no less.
    np.testing.assert_allclose(by_gene(run, data, "weight"), peer[:-1], atol=5e-5)
    assert run.summary["results"][0]["covariates"][""]["age"] == pytest.approx(peer.iloc[-1],
                                                                               rel=3e-4)


@pytest.mark.parametrize("weighted", [False, True])
def test_survival_at_a_horizon_is_that_of_survfit(cosift, weighted):
    data, new = cohort(), cohort()[:20].copy()
    new.X = new.X[::-1] + 0.5
    horizons = [1, 3, 8]
    peer = coxph(data, """
        curves <- survfit(model, new, stype = 2, ctype = 1, se.fit = FALSE)
        data.frame(t(summary(curves, times = c(1, 3, 8))$surv))
        """, "w" if weighted else "NULL", new=new.to_df().join(new.obs))
    model = fit(cosift, data, *SURVIVAL, *UNPENALISED, "--covariates", "age",
                *(["--weight-column", "w"] if weighted else []), ranks=2)
    table = cosift.results("predict", model.folder, cosift.save(new), "--horizon", "1,3,8",
                           ranks=3).table("predictions")
    np.testing.assert_allclose(table[[f"survival_{t}" for t in horizons]], peer, atol=2e-4)


def glmnet(data, outcome, code):
    """Runs `code` with `path`, which calls glmnet or cv.glmnet as cosift would solve.

    cosift standardises once for all inner folds. Only the order of the times matters, and
    glmnet refuses a time of 0.
    """
    family, y = (("cox", "survival::Surv(obs$time + 1, obs$event)") if outcome == SURVIVAL
                 else ("gaussian", "obs$y"))
    return run_r(f"""
        library(glmnet)
        glmnet.control(fdev = 0)
        path <- function(f, standardize = FALSE, ...) f(
            as.matrix(x), {y}, family = "{family}", standardize = standardize, thresh = 1e-20,
            maxit = 1e8, ...)
        weights_at <- function(fit, s) tail(as.vector(coef(fit, s = s)), ncol(x))
        {code}""", x=standardised(data), obs=data.obs)


@pytest.mark.parametrize("outcome, penalty", [(SURVIVAL, 0.06), (RESPONSE, 2)], ids=["cox", "y"])
@pytest.mark.parametrize("alpha, weighted, ranks", [(1, False, 0), (0.5, False, 2), (0.3, True, 3)])
def test_penalised_fits_match_glmnet(cosift, outcome, penalty, alpha, weighted, ranks):
    data = cohort(100, 150)
    peer = glmnet(data, outcome, f"""
        fit <- path(glmnet, alpha = {alpha}, lambda = {penalty} * 1.2^(20:0),
                    weights = {"obs$w" if weighted else "NULL"}, standardize = TRUE)
        data.frame(b = weights_at(fit, {penalty}))""").b
    method = ["lasso"] if alpha == 1 else ["elastic-net", "--param", f"alpha={alpha}"]
    run = fit(cosift, data, *outcome, "--method", *method, "--param", f"lambda={penalty}",
              *(["--weight-column", "w"] if weighted else []), ranks=ranks)
    ours = by_gene(run, data, "std_weight")
    assert 5 < np.count_nonzero(peer) < 120
    np.testing.assert_array_equal(ours != 0, peer != 0)
    np.testing.assert_allclose(ours, peer, atol=1e-5 * peer.abs().max())


@pytest.mark.parametrize("outcome", [SURVIVAL, RESPONSE], ids=["cox", "y"])
def test_the_automatic_lambda_is_that_of_cv_glmnet(cosift, outcome):
    """With five groups, the five inner folds are the groups."""
    data = cohort(100, 150)
    peer = glmnet(data, outcome, """
        lambda <- path(glmnet, nlambda = 15, lambda.min.ratio = 0.1)$lambda
        cv <- path(cv.glmnet, lambda = lambda, foldid = obs$batch + 1)
        data.frame(b = weights_at(cv, "lambda.min"), step = cv$index["min", ])""")
    assert 1 < peer.step[0] < 15
    run = fit(cosift, data, *outcome, "--method", "lasso", "--param", "path_length=15", "--param",
              "path_ratio=0.1", "--group-column", "batch", ranks=2)
    np.testing.assert_allclose(by_gene(run, data, "std_weight"), peer.b,
                               atol=1e-5 * peer.b.abs().max())


@pytest.mark.parametrize("sparse, ranks", [(False, 0), (True, 3)])
def test_t_test_ranks_survival_by_the_score_test(cosift, sparse, ranks):
    data = cohort(120, 12)
    data.X[data.X < 7] = 0
    z = run_r("""
        library(survival)
        data.frame(z = sapply(x, function(gene) {
          model <- coxph(Surv(obs$time, obs$event) ~ gene, ties = "breslow")
          sign(coef(model)) * sqrt(model$score)
        }))""", x=data.X, obs=data.obs).z.values
    if sparse:
        data.X = scipy.sparse.csr_matrix(data.X)
    run = fit(cosift, data, *SURVIVAL, "--method", "t-test", "--top", 5, ranks=ranks)
    residuals = run_r("""data.frame(r = residuals(survival::coxph(
        survival::Surv(time, event) ~ 1, obs, ties = "breslow")))""", obs=data.obs).r.values
    assert_ranked_by(run, data, z, 2 * stats.norm.sf(np.abs(z)), residuals)


def test_t_test_ranks_a_response_by_the_correlation_test(cosift):
    data = cohort(120, 12)
    peer = run_r("""
        tests <- lapply(x, cor.test, obs$y)
        data.frame(t = sapply(tests, `[[`, "statistic"), p = sapply(tests, `[[`, "p.value"))
        """, x=data.X, obs=data.obs)
    run = fit(cosift, data, *RESPONSE, "--method", "t-test", "--top", 5, ranks=2)
    assert_ranked_by(run, data, peer.t.values, peer.p.values, data.obs.y.values)


def assert_ranked_by(run, data, statistics, p, residuals):
    table = run.table("features")
    genes = table.feature.str[1:].astype(int)
    assert set(genes) == set(np.argsort(-np.abs(statistics))[:5])
    np.testing.assert_allclose(table.statistic, statistics[genes], rtol=1e-8)
    x = data.to_df().values.astype(float)
    assert_confirmed(table.p, p[genes], lambda k: saddlepoint_p(x[:, genes[k]], residuals))
    p[genes] = table.p
    np.testing.assert_allclose(table.q, benjamini_hochberg(p)[genes], rtol=1e-6)


def test_the_concordance_of_cv_follows_from_its_predictions(cosift):
    run = cosift.results("cv", cosift.save(cohort(150, 30)), *SURVIVAL, "--method", "ridge,lasso",
                         "--folds", 4, ranks=2)
    table = run.table("predictions")
    for result in run.summary["results"]:
        peer = run_r("""
            library(survival)
            found <- concordance(Surv(time, event) ~ risk + strata(fold), rows, reverse = TRUE)
            data.frame(c = found$concordance, error = sqrt(found$var))
            """, rows=table[table.method == result["method"]])
        assert result["metrics"]["concordance"] == pytest.approx(peer.c[0], abs=1e-12)
        assert peer.c[0] > 0.6
        low, high = result["intervals"]["concordance"]
        assert high - low == pytest.approx(2 * 1.96 * peer.error[0], rel=0.03)
