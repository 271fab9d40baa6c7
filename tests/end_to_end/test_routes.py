"""How a problem is solved, and where its rows lie, must not change the answer."""

import numpy as np
import pandas as pd
import pytest

import reference_sbl
from support import assert_same_results, assert_same_weights, make_cohort, read_anndata

pytestmark = pytest.mark.with_sbl


def genes_of(fit):
    return fit.table("features").set_index("feature")[["std_weight", "std_error"]]


def reference(method, path, *arguments):
    data = read_anndata(path)
    genes, weights, errors = method(data.X, data.obs.label.cat.codes.values, *arguments)
    return pd.DataFrame({"std_weight": weights, "std_error": errors}, data.var_names[genes])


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

    # The estimate of e ignores that twins explain each other, and is up to 1.8 times too high for
    # them. So it moves borderline genes, and the exact route cannot check it closely. The same
    # formula in NumPy can: the weights agree to 1e-5, and differ by 0.3 if the curvature is exact
    # in all rounds, or estimated in all.
    large = cosift.fit(data, ranks=2)
    expected = reference(reference_sbl.fit, data)
    for column in expected:
        assert_same_weights(genes_of(large)[column], expected[column], 1e-3)

    assert len(large.weights.index.symmetric_difference(exact.weights.index)) <= 8
    fresh = cosift.simulate("cohort", "--rows", 1000, "--columns", columns, "--first-row", rows)
    ours, theirs = (cosift.results("predict", fit.folder, fresh, "--label", "label")
                    for fit in (large, exact))
    assert np.abs(ours.table("predictions").p_1 - theirs.table("predictions").p_1).mean() < 0.05
    assert ours.metrics["log_loss"] < theirs.metrics["log_loss"] + 0.005


# After two rounds the fit is still on the large route, and by the fifth it has left it.
@pytest.mark.parametrize("rounds", [2, 5])
def test_the_large_route_of_ard_matches_a_dense_reference(cosift, rounds):
    data = cosift.simulate("cohort", "--rows", 1030, "--columns", 1100)
    expected = reference(reference_sbl.fit_ard, data, rounds)
    assert (len(expected) > reference_sbl.LARGEST_FACTOR) == (rounds == 2)
    for ranks in (0, 3):
        fit = cosift.fit(data, "--method", "ard", "--param", f"iterations={rounds}", ranks=ranks)
        found = genes_of(fit)
        # Genes at the bound on γ may come or go, and then count as zero. The exact curvature would
        # move 17 genes, and the weights by over 0.05.
        assert len(found.index.symmetric_difference(expected.index)) <= 5
        assert (found.sub(expected, fill_value=0).abs().max() < 0.01 * expected.abs().max()).all()


def test_ard_settles_alike_at_any_rank_count_after_the_large_route(cosift):
    data = cosift.simulate("cohort", "--rows", 1030, "--columns", 1100)
    alone, spread = (cosift.fit(data, "--method", "ard", ranks=ranks) for ranks in (0, 2))
    assert alone.summary["results"][0]["converged"] and spread.summary["results"][0]["converged"]
    assert_same_weights(spread.weights, alone.weights, 1e-3)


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
