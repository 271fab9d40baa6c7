import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from support import EXAMPLE, as_anndata, make_cohort, read_anndata

pytestmark = pytest.mark.with_sbl


def noise(seed, rows=60, columns=2000):
    x = np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32)
    return as_anndata(x, ["a", "b"] * (rows // 2))


def clinical(rows=80):
    data = make_cohort(rows)
    data.obs["age"] = np.random.default_rng(1).normal(50, 9, rows) + 8 * (np.arange(rows) % 2)
    data.obs["site"] = np.array(["x", "y", "z"])[np.arange(rows) % 3]
    data.obs["patient"] = [f"p{i // 4}" for i in range(rows)]
    return data


@pytest.mark.parametrize("method", ["sbl", "elastic-net", "t-test"])
def test_shuffled_labels_give_chance(cosift, method):
    run = cosift.cv(EXAMPLE, "--method", method, "--folds", 5, "--permutations", 20, ranks=2)
    null = run.summary["results"][0]["permutations"]["null"]["auc"]
    assert len(set(null)) > 10
    assert 0.4 <= np.mean(null) <= 0.6
    assert run.metrics["p_value"] == pytest.approx(1 / 21)


def test_calibration_tames_pure_noise(cosift):
    losses = [cosift.cv(noise(seed), "--calibrate", ranks=seed % 3).metrics["log_loss"]
              for seed in range(20)]
    assert np.mean(losses) <= 0.75


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_elastic_net_matches_scikit_learn(cosift, alpha):
    data = make_cohort(80, 20)
    x = (data.X - data.X.mean(0, dtype=float)) / data.X.std(0, dtype=float)
    peer = LogisticRegression(penalty="elasticnet", l1_ratio=alpha, C=1 / (80 * 0.03), tol=1e-10,
                              solver="saga", max_iter=100_000).fit(x, data.obs.label)
    table = cosift.fit(data, "--method", "elastic-net", "--param", f"alpha={alpha}", "--param",
                       "lambda=0.03", ranks=3).table("features").set_index("feature")
    np.testing.assert_allclose(table.std_weight.reindex(data.var_names, fill_value=0),
                               peer.coef_[0], atol=1e-6)


def test_methods_share_folds_and_their_figures_follow_from_the_predictions(cosift):
    run = cosift.cv(clinical(), "--method", "sbl,lasso,ard,t-test", "--top", 5, "--covariates",
                    "age,site", "--group-column", "patient", "--folds", 4, ranks=2)
    results = run.summary["results"]
    assert [r["method"] for r in results] == ["sbl", "lasso", "ard", "t-test", "covariates"]
    table = run.table("predictions")
    assert (table.groupby(table["sample"].str[1:].astype(int) // 4).fold.nunique() == 1).all()
    for result in results:
        rows = table[table.method == result["method"]]
        truth, found = rows.label == "tumour", result["metrics"]
        assert found["pr_auc"] == pytest.approx(
            metrics.average_precision_score(truth, rows.p_tumour))
        assert found["brier"] == pytest.approx(metrics.brier_score_loss(truth, rows.p_tumour))
        assert result["confusion"] == metrics.confusion_matrix(rows.label, rows.predicted).tolist()
        assert all(low <= found[name] <= high for name, (low, high) in result["intervals"].items())
    paired = results[-1]["paired_differences"]["auc"]
    assert paired["difference"] == pytest.approx(results[-1]["metrics"]["auc"] - run.metrics["auc"])
    assert paired["low"] < paired["difference"] < paired["high"]
    assert [r["metrics"]["selected"] for r in results[-2:]] == [5, 0]


def test_own_folds_and_leaving_one_out(cosift):
    data = clinical(24)
    path = cosift.save(data)
    own = cosift.cv(path, "--fold-column", "site", "--independent")
    assert list(own.table("predictions").fold) == list(data.obs.site)
    alone = cosift.cv(path, "--folds", "loo", "--independent")
    assert alone.table("predictions").fold.nunique() == 24
    assert cosift.cv(path, "--leave-one-out", "--group-column", "patient").table(
        "predictions").fold.nunique() == 6


@pytest.mark.parametrize("words, message", [
    (["--fold-column", "site", "--group-column", "patient"], "different folds"),
    (["--fold-column", "label"], "cannot learn it"),
    (["--group-column", "site"], "Set --folds to 3"),
    (["--covariates", "label"], "the label itself"),
    (["--covariates", "gap"], "missing for 1: s2"),
    (["--weight-column", "site"], "needs numbers"),
    (["--panel-sizes", "9:2"], "rising"),
])
def test_unsound_designs_are_refused(cosift, words, message):
    data = clinical()
    data.obs["gap"] = data.obs.age.where(np.arange(80) != 2)
    assert message in cosift.error("cv", cosift.save(data), "--label", "label", *words, "-o", "o",
                                   ranks=2)


def test_a_panel_becomes_a_model(cosift):
    data = cosift.simulate("pairs")
    run = cosift.cv(data, "--panel-sizes", "1:12", ranks=2)
    assert sorted(run.table("panel").feature) == [f"g{j}" for j in range(8)]
    assert "optimistic" in run.stdout
    fit = cosift.fit(data, "--method", "ridge", "--features", run.folder / "panel.tsv")
    assert sorted(fit.weights.index) == [f"g{j}" for j in range(8)]


def test_a_clinical_model_predicts_as_its_fold_did(cosift):
    data = clinical()
    data.obs["half"] = np.arange(80) // 40
    data.obs["w"] = 1 + np.arange(80) % 5
    words = "--covariates", "age,site", "--calibrate", "--balance", "--weight-column", "w"
    folds = cosift.cv(data, "--fold-column", "half", *words).table("predictions")
    model = cosift.fit(data[:40].copy(), *words, ranks=2).folder
    new = data[40:].copy()
    np.testing.assert_allclose(
        cosift.results("predict", model, cosift.save(new), ranks=3).table("predictions").p_tumour,
        folds.query("method == 'sbl'").p_tumour[40:], rtol=1e-6)
    new.obs["site"] = pd.Categorical(["elsewhere"] * 40)
    assert "knows only x, y, z" in cosift.error("predict", model, cosift.save(new), "-o", "o")


def test_fit_groups_correlated_genes_and_tests_each(cosift):
    path = cosift.simulate("pairs")
    table = cosift.fit(path).table("features").set_index("feature")
    assert [table.group[f"g{j}"] == table.group[f"g{j + 4}"] for j in range(4)] == [True] * 4
    assert table.group[["g0", "g1", "g2", "g3"]].nunique() == 4
    data = read_anndata(path)
    means = data.to_df().astype(float).groupby(data.obs.label).mean()
    np.testing.assert_allclose(table.difference, (means.loc["1"] - means.loc["0"])[table.index])
