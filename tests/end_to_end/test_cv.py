import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from support import EXAMPLE, ROOT, as_anndata, make_cohort

pytestmark = pytest.mark.with_sbl


def test_folds_and_genes_are_the_same_at_any_rank_count(cosift):
    alone = cosift.cv(EXAMPLE)
    assert alone.metrics["auc"] > 0.95
    for ranks in [1, 2, 3, 7]:
        cv = cosift.cv(EXAMPLE, ranks=ranks)
        for name in ["predictions", "features"]:
            pd.testing.assert_frame_equal(cv.table(name), alone.table(name), rtol=0, atol=1e-7)


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_metrics_match_scikit_learn(cosift, classes):
    cv = cosift.cv(make_cohort(61, classes=classes), "--folds", 4, "--repeats", 2, "--method",
                   "sbl,sbl-plain")
    table = cv.table("predictions")
    assert len(table) == 2 * 2 * 61
    for result in cv.summary["results"]:
        expected = []
        for _, part in table[table.method == result["method"]].groupby("repeat"):
            p = part.filter(like="p_").values
            expected.append({
                "accuracy":
                metrics.accuracy_score(part.label, part.predicted),
                "balanced_accuracy":
                metrics.balanced_accuracy_score(part.label, part.predicted),
                "auc":
                metrics.roc_auc_score(part.label, p[:, 1] if len(classes) == 2 else p,
                                      multi_class="ovr"),
                "log_loss":
                metrics.log_loss(part.label, p)
            })
        for name, value in pd.DataFrame(expected).mean().items():
            assert result["metrics"][name] == pytest.approx(value, rel=1e-9)
    folds = table.pivot(index="sample", columns=["method", "repeat"], values="fold")
    assert folds["sbl"].equals(folds["sbl-plain"])
    assert not folds["sbl"][1].equals(folds["sbl"][2])


def test_each_fold_is_a_fit_on_the_other_samples(cosift):
    data = make_cohort()
    data.X[1:, 5] = 0  # Constant in one training fold only.
    cv = cosift.cv(data, "--folds", 3, ranks=2)
    table = cv.table("predictions")
    weights = []
    for _, part in table.groupby("fold"):
        fit = cosift.fit(data[~data.obs_names.isin(part["sample"])].copy())
        weights.append(fit.weights)
        alone = cosift.results("predict", fit.folder, cosift.save(data[part["sample"]].copy()))
        np.testing.assert_allclose(part.p_tumour, alone.table("predictions").p_tumour, atol=1e-7)
    weights = pd.concat(weights, axis=1)
    genes = cv.table("features").set_index("feature")
    assert genes.frequency.is_monotonic_decreasing
    np.testing.assert_allclose(genes.frequency[weights.index], weights.notna().mean(axis=1))
    np.testing.assert_allclose(genes.mean_weight[weights.index], weights.mean(axis=1), atol=1e-6)
    size = genes.frequency.sum()
    spread = (3 / 2 * genes.frequency * (1 - genes.frequency)).sum() / 30
    assert cv.metrics["selected"] == pytest.approx(size)
    assert cv.metrics["stability"] == pytest.approx(1 - spread / (size / 30 * (1 - size / 30)))


def test_noise_is_not_predicted(cosift):
    areas = []
    for seed in range(8):
        x = np.random.default_rng(seed).normal(size=(60, 1000))
        areas.append(cosift.cv(as_anndata(x, np.arange(60) % 2), "--folds", 5).metrics["auc"])
    assert 0.4 < np.mean(areas) < 0.6


def test_the_seed_changes_the_folds(cosift, small):
    folds = [cosift.cv(small, "--seed", seed).table("predictions").fold for seed in (1, 2)]
    assert not folds[0].equals(folds[1])


def test_a_class_smaller_than_the_fold_count_gets_one_warning(cosift):
    cv = cosift.cv(as_anndata(make_cohort().X, ["common"] * 38 + ["rare"] * 2), ranks=3)
    assert cv.stderr.count("class 'rare' has only 2 samples") == 1
    assert np.isfinite(cv.table("predictions").p_rare).all()


def test_the_example_preset_runs_and_the_command_line_wins(cosift):
    cv = cosift.results("cv", EXAMPLE, "--config", ROOT / "configs" / "example.ini", "--folds", 2,
                        "--param", "iterations=2", ranks=2)
    assert (cv.summary["options"]["folds"], cv.summary["options"]["repeats"]) == (2, 3)
    assert cv.summary["results"][0]["params"]["iterations"] == 2
