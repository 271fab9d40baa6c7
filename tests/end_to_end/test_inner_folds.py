"""With five groups, the five inner folds are the groups, so a reference can use the same ones."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from reference_r import run_r
from support import make_cohort

GROUPS = "--group-column", "batch"


def in_five_batches(rows, columns, seed=0):
    data = make_cohort(rows, columns, ("normal", "tumour", "normal"), seed)
    data.obs["batch"] = np.arange(rows) % 5
    return data


@pytest.mark.parametrize("method, ranks", [("sbl", 0), ("ridge", 3)])
def test_calibration_matches_scikit_learn(cosift, method, ranks):
    path = cosift.save(in_five_batches(90, 30))
    folds = cosift.cv(path, "--method", method, "--fold-column", "batch").table("predictions")
    margins = logit(folds[["p_tumour"]].values)
    ill = folds.label == "tumour"
    # Platt's soft targets, as each sample once in each class.
    targets = np.where(ill, (ill.sum() + 1) / (ill.sum() + 2), 1 / ((~ill).sum() + 2))
    peer = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cg").fit(
        np.r_[margins, margins], np.repeat([1, 0], 90), sample_weight=np.r_[targets, 1 - targets])

    fit = cosift.fit(path, "--method", method, "--calibrate", *GROUPS, ranks=ranks)
    found = fit.summary["results"][0]["calibration"]["tumour"]
    assert 0.1 < found["slope"] < 0.95
    assert found["slope"] == pytest.approx(peer.coef_[0, 0], abs=1e-6)
    assert found["offset"] == pytest.approx(peer.intercept_[0], abs=1e-6)


@pytest.mark.parametrize("rows, columns, alpha, ranks", [(90, 200, 1, 0), (150, 20, 0.5, 3)])
def test_the_automatic_lambda_is_that_of_cv_glmnet(cosift, rows, columns, alpha, ranks):
    data = in_five_batches(rows, columns)
    # cosift standardises once, where cv.glmnet would do so again in each fold.
    x = (data.X - data.X.mean(0, dtype=float)) / data.X.std(0, dtype=float)
    peer = run_r(f"""
        glmnet::glmnet.control(fdev = 0)
        path <- function(f, ...) f(as.matrix(x), obs$label, family = "binomial", alpha = {alpha},
                                   standardize = FALSE, thresh = 1e-16, ...)
        lambda <- path(glmnet::glmnet, nlambda = 25)$lambda
        cv <- path(glmnet::cv.glmnet, lambda = lambda, foldid = obs$batch + 1)
        data.frame(weight = coef(cv, "lambda.min")[-1], step = cv$index["min", ])
        """, x=x, obs=data.obs)
    assert 3 < peer.step[0] < 22
    fit = cosift.fit(data, "--method", "elastic-net", "--param", f"alpha={alpha}", "--param",
                     "path_length=25", *GROUPS, ranks=ranks)
    weights = fit.table("features").set_index("feature").std_weight
    np.testing.assert_allclose(weights.reindex(data.var_names, fill_value=0), peer.weight,
                               atol=1e-5)
