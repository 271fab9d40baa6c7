import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier

from support import (as_anndata, assert_confirmed, benjamini_hochberg,
                     make_cohort, read_anndata, read_tsv)

METHODS = "ucmaufs,mds-aufs,urafs,udfs,ndfs,jelsr,variance,laplacian,random"


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
@pytest.mark.parametrize("route", ["dual", "cg"])
@pytest.mark.parametrize("name", ["glioma", "lung"])
def test_public_cohorts_match_the_prototype(cosift, public, name, route, ranks):
    expected = read_tsv(public / "expected" / f"{name}_ucmaufs.tsv")
    top = cosift.results("select", public / "cohorts" / f"{name}.h5ad", "--param",
                         f"route={route}", "--param", "dimensions=5",
                         ranks=ranks).table("features")[:50]
    assert list(top.feature) == list(expected.feature)
    assert (top.score - expected.score).abs().max() <= 1e-5 * expected.score.max()


@pytest.mark.parametrize("name", ["colon", "leukemia", "lung"])
def test_every_method_ranks_a_public_cohort_alike_at_any_rank_count(cosift, public, name):
    words = "select", public / "cohorts" / f"{name}.h5ad", "--method", METHODS, "--label", "label"
    alone, together = cosift.results(*words), cosift.results(*words, "--teams", 1, ranks=2)
    assert list(together.table("features").query("rank <= 50").feature) == list(
        alone.table("features").query("rank <= 50").feature)
    for ours, theirs in zip(together.summary["results"], alone.summary["results"]):
        assert ours["metrics"] == pytest.approx(theirs["metrics"])


def test_planted_genes_and_clusters_are_found(cosift):
    data = cosift.simulate("clusters")
    run = cosift.results("select", data, "--clusters", 6, "--param", "dimensions=5", ranks=2)
    assert sum(int(gene[1:]) < 100 for gene in run.table("features").feature[:50]) >= 48
    assert adjusted_rand_score(read_anndata(data).obs.label, run.table("clusters").cluster) > 0.95
    result = run.summary["results"][0]
    assert result["converged"]
    assert len(result["objective"]) == len(result["score_change"]) == 15
    assert result["spectrum"] == sorted(result["spectrum"], reverse=True)


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_labels_score_the_ranking_and_never_change_it(cosift, classes):
    data = make_cohort(45, 60, tuple(classes))
    data.obs.iloc[:3, 0] = None
    path = cosift.save(data)
    run = cosift.results("select", path, "--top", 12, "--label", "label")
    table = run.table("features")
    assert table.score.equals(cosift.results("select", path).table("features").score)
    assert [point["genes"] for point in run.summary["results"][0]["curve"]] == [5, 10, 12]
    assert [c["method"] for c in run.summary["controls"]] == [
        "variance", "laplacian", "random", "all"]

    x = data[:, table.feature].X.astype(float)
    parts = [np.array(x[data.obs.label == name]) for name in classes]
    test = stats.f_oneway(*parts) if len(parts) > 2 else stats.ttest_ind(
        parts[1], parts[0], equal_var=False)
    np.testing.assert_allclose(table.statistic, test.statistic, rtol=1e-9)
    assert_confirmed(table.p, test.pvalue)
    np.testing.assert_allclose(table.q, benjamini_hochberg(table.p.values), rtol=1e-9)
    sizes = np.abs(np.corrcoef(x[:, :12].T))[np.triu_indices(12, 1)]
    assert run.metrics["mean_correlation"] == pytest.approx(sizes.mean())


@pytest.mark.parametrize("ranks", [0, 3])
def test_the_headline_scores_the_chosen_genes_and_says_what_it_averages(cosift, ranks):
    data = make_cohort(75, 30, ("a", "b", "b"))
    run = cosift.results("select", cosift.save(data), "--top", 12, "--label", "label",
                         "--teams", 1, ranks=ranks)
    labels = data.obs.label.values.astype(str)
    for entry, genes in [(run.summary["results"][0], run.table("features").feature[:12]),
                         (run.summary["controls"][-1], data.var_names)]:
        model = KNeighborsClassifier(5).fit(np.array(data[:, genes].X, float), labels)
        votes = (labels[model.kneighbors(return_distance=False)] == "a").sum(axis=1)
        assert entry["metrics"]["neighbour_accuracy"] == pytest.approx(
            balanced_accuracy_score(labels, np.where(votes > 2, "a", "b")))
    curve = run.summary["results"][0]["curve"]
    for words in [f"top 12 genes, k-means matched the classes with an accuracy of "
                  f"{curve[-1]['accuracy']:.2f} (SD {curve[-1]['deviation']:.2f}",
                  f"5 to 12 genes, k-means gave {np.mean([at['accuracy'] for at in curve]):.2f}"]:
        assert words in run.summary["conclusion"]


def test_exact_copies_are_reported_and_grouped(cosift):
    data = make_cohort()
    data.X[:, 0] *= 5
    data.X[:, 9] = data.X[:, 0]
    run = cosift.results("select", cosift.save(data), "--top", 10, ranks=2)
    assert run.summary["results"][0]["copies"] == [["g0", "g9"]]
    groups = run.table("features").set_index("feature").group
    assert groups["g0"] == groups["g9"]


@pytest.mark.parametrize("shape", ["rank 1", "one gene", "two distinct samples", "constant genes"])
def test_degenerate_data_give_finite_scores(cosift, shape):
    random = np.random.default_rng(0)
    x = {"rank 1": np.outer(random.normal(size=20), random.normal(size=70)),
         "one gene": random.normal(size=(20, 1)),
         "two distinct samples": np.tile(random.normal(size=(2, 70)), (10, 1)),
         "constant genes": np.hstack([np.ones((20, 4)), random.normal(size=(20, 3))])}[shape]
    run = cosift.results("select", cosift.save(as_anndata(x, ["a", "b"] * 10)), "--method", METHODS,
                         "--label", "label", "--top", 100, "--teams", 1, ranks=2)
    table = run.table("features")
    assert len(table) == 9 * x.shape[1]
    assert np.isfinite(table.score).all()
    assert "all are taken" in run.stderr


@pytest.mark.parametrize("x, words, message", [
    (np.eye(6), [], "--param neighbours=4"),
    (np.ones((20, 5)), [], "no gene varies"),
    (np.eye(1026)[:, :3], ["--method", "udfs"], "at most 1024 samples"),
    (np.eye(8), ["--method", "sbl"], "cosift fit"),
])
def test_what_cannot_be_ranked_is_refused(cosift, x, words, message):
    path = cosift.save(as_anndata(x, ["a"] * len(x)))
    assert message in cosift.error("select", path, *words, "-o", "out", ranks=2)
    assert not (cosift.folder / "out").exists()
