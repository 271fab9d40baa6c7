import warnings

import anndata
import numpy as np
import pytest
from scipy.special import expit

from reference_r import run_r


def load(cosift, *words):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        data = anndata.read_h5ad(cosift.simulate(*words))
    return data.X.astype(float), data.obs.label.cat.codes.values, data.var.true_weight.values


@pytest.mark.parametrize("design", ["pairs", "cohort", "clusters"])
def test_a_file_is_the_same_at_any_rank_count(cosift, design):
    words = [design, "--rows", 5, "--columns", 101]
    alone = cosift.simulate(*words).read_bytes()
    assert cosift.simulate(*words, ranks=7).read_bytes() == alone
    assert cosift.simulate(*words, "--seed", 2).read_bytes() != alone


def test_later_rows_continue_the_same_cohort_across_blocks(cosift):
    whole = load(cosift, "cohort", "--rows", 2200)
    tail = load(cosift, "cohort", "--rows", 200, "--first-row", 2000)
    np.testing.assert_array_equal(tail[0], whole[0][2000:])
    np.testing.assert_array_equal(tail[1], whole[1][2000:])


def test_pairs(cosift):
    x, y, b = load(cosift, "pairs", "--rows", 4000)
    assert ((2 <= abs(b[:8])) & (abs(b[:8]) <= 4)).all() and not b[8:].any()
    assert (b[:4] * b[4:8] > 0).all()
    np.testing.assert_allclose((x[:, 4:8] - x[:, :4]).std(0), 0.1, rtol=0.05)
    np.testing.assert_array_equal(y, x @ b > 0)
    _, noisy, _ = load(cosift, "pairs", "--rows", 4000, "--param", "noise=1")
    assert 0.01 < (noisy != y).mean() < 0.05


def test_cohort(cosift):
    x, y, b = load(cosift, "cohort", "--rows", 20_000, "--columns", 70)
    assert ((0.2 <= abs(b[:40])) & (abs(b[:40]) <= 0.6)).all() and not b[40:].any()
    correlations = np.corrcoef(x.T)
    np.testing.assert_allclose(correlations[[0, 25, 25], [10, 65, 66]], [0.995, 0.36, 0],
                               atol=0.025)
    mu = expit(x @ b)
    assert abs((x @ b) @ (y - mu)) < 4 * np.sqrt((x @ b) ** 2 @ (mu * (1 - mu)))


def with_outcome(cosift, outcome, *words, **options):
    return anndata.read_h5ad(cosift.simulate("cohort", "--param", f"outcome={outcome}", *words,
                                             **options))


@pytest.mark.parametrize("outcome, columns", [("classes", ["label"]), ("continuous", ["y"]),
                                              ("survival", ["time", "event"])])
def test_an_outcome_depends_on_the_sample_alone_and_leaves_the_matrix(cosift, outcome, columns):
    whole = with_outcome(cosift, outcome, "--rows", 2200)
    assert list(whole.obs) == columns
    assert whole.obs.equals(with_outcome(cosift, outcome, "--rows", 2200, ranks=3).obs)
    tail = with_outcome(cosift, outcome, "--rows", 200, "--first-row", 2000)
    assert tail.obs.equals(whole.obs[2000:])
    x, _, b = load(cosift, "cohort", "--rows", 200, "--first-row", 2000)
    np.testing.assert_array_equal(tail.X, x)
    np.testing.assert_array_equal(tail.var.true_weight, b)


def test_the_true_weights_are_log_hazard_ratios(cosift):
    data = with_outcome(cosift, "survival", "--rows", 5000, "--columns", 50)
    assert (data.obs.time > 0).all() and 0.5 < data.obs.event.mean() < 0.7
    slope = run_r("library(survival); data.frame(b = coef(coxph(Surv(time, event) ~ risk, obs)))",
                  obs=data.obs.assign(risk=data.X @ data.var.true_weight)).b[0]
    assert slope == pytest.approx(1, abs=0.05)


def test_the_true_weights_give_the_mean_response(cosift):
    data = with_outcome(cosift, "continuous", "--rows", 5000, "--columns", 50)
    signal = data.X @ data.var.true_weight
    np.testing.assert_allclose(np.polyfit(signal, data.obs.y, 1), [1, 0], atol=0.08)
    assert (data.obs.y - signal).std() == pytest.approx(2, abs=0.08)


def test_clusters(cosift):
    x, y, b = load(cosift, "clusters", "--rows", 6000, "--columns", 300)
    assert list(np.flatnonzero(b)) == list(range(100))
    np.testing.assert_allclose(np.bincount(y), [1000] * 6, rtol=0.12)
    means = np.array([x[y == c, :100].mean(0) for c in range(6)])
    assert means.std() == pytest.approx(0.7, abs=0.06)
    assert (x[:, :100] - means[y]).std() == pytest.approx(0.7, abs=0.01)
    np.testing.assert_allclose(np.percentile(x[:, 100:].std(0), [0, 50, 100]), [0.5, 1, 1.5],
                               atol=0.1)
