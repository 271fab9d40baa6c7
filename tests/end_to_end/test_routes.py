"""How a problem is solved, and where its rows lie, must not change the answer."""

import numpy as np
import pytest

from support import assert_same_results, assert_same_weights, make_cohort

pytestmark = pytest.mark.with_sbl


@pytest.mark.parametrize("rows, columns", [(1030, 1500), (3000, 1030)])
def test_the_large_route_agrees_with_the_exact_one(cosift, rows, columns):
    data = cosift.simulate("cohort", "--rows", rows, "--columns", columns)

    def forced(solver, curvature):
        return cosift.fit(data, "--param", f"solver={solver}", "--param", f"curvature={curvature}")

    exact = forced("newton", "exact")
    assert_same_weights(forced("lbfgs", "exact").weights, exact.weights, 1e-6)
    # Rounds solved to three digits, against the same rounds solved to eight.
    assert_same_weights(forced("lbfgs", "estimate").weights, forced("newton", "estimate").weights,
                        1e-3)

    # The estimated curvature moves a few borderline genes, and the predictions but little.
    large = cosift.fit(data, ranks=2)
    assert len(large.weights.index.symmetric_difference(exact.weights.index)) <= 8
    fresh = cosift.simulate("cohort", "--rows", 1000, "--columns", columns, "--first-row", rows)
    ours, theirs = (cosift.results("predict", fit.folder, fresh).table("predictions").p_1
                    for fit in (large, exact))
    assert np.abs(ours - theirs).mean() < 0.06


@pytest.mark.parametrize("ranks", [2, 3])
@pytest.mark.parametrize("first", [True, False], ids=["first rank", "last rank"])
def test_a_fold_on_one_rank_equals_the_lone_run(cosift, ranks, first):
    """Of two folds, the small one is held out from one rank, then is all that trains."""
    data = make_cohort(60, 30)
    order = np.arange(60) if first else np.arange(60)[::-1]
    data.obs["part"] = np.where(order < 18, "small", "large")
    data.obs["age"] = np.random.default_rng(1).normal(50, 9, 60)
    data.obs["w"] = 1 + np.arange(60) % 3
    data.X[[3, 30, 56], 4] = np.nan
    words = (cosift.save(data), "--method", "sbl,ard,ridge,lasso,t-test,ucmaufs", "--top", 5,
             "--fold-column", "part", "--covariates", "age", "--weight-column", "w", "--impute",
             "mean", "--top-variance", 25, "--calibrate", "--panel-sizes", "1:3")
    spread = cosift.cv(*words, "--teams", 1, ranks=ranks)
    assert spread.summary["teams"] == 1
    assert_same_results(spread, cosift.cv(*words))
