import signal

import numpy as np
import pytest

from support import (EXAMPLE, as_anndata, assert_same_results, assert_same_weights, make_cohort,
                     make_outcomes, read_anndata, read_tsv, write_gene_sets)
from test_resume import resumed, running, wait_until


@pytest.mark.parametrize("name, outcome", [
    ("colon", ["--label", "label"]), ("pomeroy", ["--label", "label"]),
    ("dlbcl_chop", ["--time", "time", "--event", "event"]), ("riboflavin", ["--response", "y"])])
@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_twenty_genes_match_the_prototype(cosift, public, name, outcome, ranks):
    expected = read_tsv(public / "expected" / f"{name}_rung20.tsv")
    table = cosift.results("fit", public / "cohorts" / f"{name}.h5ad", *outcome, "--param",
                           "rung=20", "--param", "tolerance=0", ranks=ranks).table("features")
    assert list(table.feature.unique()) == list(expected.feature.unique())
    keys = [key for key in ("feature", "class") if key in expected]
    assert_same_weights(table.set_index(keys).weight, expected.set_index(keys).weight, 1e-4)


def test_one_run_gives_the_curve_the_ranking_and_a_size(cosift):
    fit = cosift.fit(EXAMPLE, "--top", 30, ranks=2)
    curve, genes, result = fit.table("ladder"), fit.table("features"), fit.summary["results"][0]
    assert list(curve["size"]) == [fit.summary["features"], 2000, 1000, 500, 200, 100, 50, 30, 20,
                                   10, 5, 2, 1]
    assert curve.weight.sum() == pytest.approx(1) and not curve.weight[curve["size"] > 30].any()
    assert result["gain"] > 2 and result["suggested_size"] in set(curve["size"])
    assert curve.auc.between(0.5, 1).all()
    assert len(genes) == curve["size"][curve.weight * curve.slope > 0].max()
    assert list(genes.rung) == [curve["size"][curve["size"] >= k].min() for k in genes["rank"]]


def test_many_classes_get_one_joint_model(cosift):
    data = cosift.save(make_cohort(90, 40, ("a", "b", "c")))
    fit = cosift.fit(data, "--top", 5)
    table = fit.table("features").pivot(index="feature", columns="class", values="weight")
    assert list(table.loc[["g0", "g1", "g2"]].idxmax(axis=1)) == ["a", "b", "c"]
    x = make_cohort(90, 40, ("a", "b", "c")).to_df().astype(float)[table.index]
    genes = fit.table("features").groupby("feature").first().loc[table.index]
    assert (x > genes.high).any(axis=None)
    x = x.clip(genes.low, genes.high, axis=1)
    odds = np.exp(x @ table + [fit.summary["results"][0]["intercepts"][c] for c in "abc"])
    predicted = cosift.results("predict", fit.folder, data, ranks=2).table("predictions")
    np.testing.assert_allclose(predicted.filter(like="p_"), odds.div(odds.sum(axis=1), axis=0),
                               atol=1e-9)


def test_noise_is_not_predicted_and_mostly_said_to_be_noise(cosift):
    areas, losses, warned = [], [], 0
    for seed in range(12):
        x = np.random.default_rng(seed).normal(size=(60, 1000)).astype(np.float32)
        data = cosift.save(as_anndata(x, np.arange(60) % 2))
        found = cosift.cv(data, "--folds", 5).metrics
        areas.append(found["auc"])
        losses.append(found["log_loss"])
        warned += "no signal was found" in cosift.fit(data).stderr
    assert np.mean(areas) == pytest.approx(0.5, abs=0.07)
    assert np.mean(losses) < np.log(2) + 0.05
    assert warned > 6


def test_sbl_says_that_it_ignores_top(cosift, small):
    assert "ignores --top" in cosift.fit(small, "--method", "sbl", "--top", 50).stderr


def test_one_wild_value_counts_as_the_genes_limit(cosift):
    data = make_outcomes()
    fit = cosift.results("fit", cosift.save(data), "--time", "time", "--event", "event")
    gene = fit.table("features").set_index("feature").loc["g1"]
    x = data.X[:, 1].astype(float)
    assert [gene.low, gene.high] == pytest.approx(x.mean() + np.array([-2.5, 2.5]) * x.std())
    new = as_anndata(np.repeat(data.X[:1], 3, axis=0).astype(float), ["a"] * 3)
    new.X[:, 1] = [gene.high - 1, gene.high, 162]
    risk = cosift.results("predict", fit.folder, cosift.save(new)).table("predictions").risk
    assert risk[2] == pytest.approx(risk[1]) == risk[0] + gene.weight


def test_rescaling_moves_the_limits_with_the_values(cosift):
    data = make_outcomes()
    data.X[0, 0] = 9
    fit = cosift.results("fit", cosift.save(data), "--response", "y")
    moved = as_anndata(data.X.astype(float) / 3 - 4, data.obs.site.values)
    plain, rescaled = (
        cosift.results("predict", fit.folder, cosift.save(cohort), *words).table("predictions")
        for cohort, words in [(data, []), (moved, ["--rescale", "cohort"])])
    np.testing.assert_allclose(rescaled.predicted.astype(float), plain.predicted.astype(float),
                               atol=1e-6)


def test_genotypes_give_one_model_on_any_ranks(cosift, public):
    words = "fit", public / "cohorts" / "mice_hdl.h5ad", "--response", "y"
    alone = cosift.results(*words)
    for ranks in (2, 3, 4):
        assert_same_weights(cosift.results(*words, ranks=ranks).weights, alone.weights, 1e-9)


def test_a_panel_of_cells_has_a_marker_of_every_type(cosift, public):
    fit = cosift.fit(public / "cells" / "pbmc3k.h5ad", "--top", 50)
    genes, markers = fit.table("features"), fit.table("markers")
    assert genes.feature.nunique() == 50
    chosen = markers[markers.feature.isin(genes.feature) & (markers.std_weight != "")]
    assert set(chosen["class"][chosen.std_weight.astype(float) > 0]) == set(genes["class"])


def test_enrich_tests_each_classs_strongest_genes_of_a_large_model(cosift):
    data = make_cohort(90, 2000, ("a", "b", "c"))
    for k in range(3):
        data.X[k::3, 100 * k:100 * k + 40] += 1
    fit = cosift.fit(data, "--param", "rung=2000")
    sets = write_gene_sets(cosift.folder, {c: range(100 * k, 100 * k + 40)
                                           for k, c in enumerate("abc")})
    run = cosift.results("enrich", fit.folder, "--sets", sets)
    assert "only the 200 with the largest weights in each class" in run.stdout
    raised = run.table("enrichment").query("list == 'up' and q < 0.05")
    assert list(raised["class"]) == list(raised["set"]) == ["a", "b", "c"]


def test_cv_does_not_call_a_whole_models_genes_a_choice(cosift):
    conclusion = cosift.cv(EXAMPLE, "--folds", 3, "--top", 5).summary["conclusion"]
    assert "chose in at least half" in conclusion
    data = make_cohort(60, 2000)
    data.X[::2] += 0.1
    assert "--top gives a short list" in cosift.cv(data, "--folds", 3).summary["conclusion"]


def test_a_panel_of_counts_is_refused_on_its_own_genes_alone(cosift):
    cells = cosift.simulate("cells", "--rows", 300, "--columns", 400, "--param", "types=2",
                            "--param", "depth=3")
    fit = cosift.fit(cells, "--top", 10)
    panel = read_anndata(cells)[:, fit.table("features").feature].copy()
    assert "--shared-with" in cosift.error("predict", fit.folder, cosift.save(panel), "-o", "out")


def test_copy_numbers_are_not_taken_for_counts(cosift):
    shares = [.01, .1, .7, .1, .04, .02, .015, .01, .005]
    x = np.random.default_rng(0).choice(9, (60, 300), p=shares)
    data = cosift.save(as_anndata(x.astype(np.float32), np.arange(60) % 2))
    assert cosift.fit(data).summary["transform"] == "none"


def test_a_matrix_beyond_the_allowance_gives_the_same_model(cosift):
    """One rank remakes some of its whole numbers in each pass, and two keep all of theirs."""
    data = cosift.simulate("cohort", "--rows", 30_000, "--columns", 4_200, ranks=2)
    alone, together = (cosift.fit(data, "--top", 20, ranks=ranks) for ranks in (1, 2))
    assert alone.summary["peak_bytes"] < 1.3 * 4 * 30_000 * 4_200 + 150e6
    assert_same_weights(alone.weights, together.weights, 1e-9)


def test_simulated_cells_are_overdispersed_counts_of_related_types(cosift):
    words = "cells", "--rows", 3000, "--columns", 600, "--param", "types=3", "--param", "depth=2"
    cells, again = (read_anndata(cosift.simulate(*words, ranks=ranks)) for ranks in (0, 3))
    assert cells.X.format == "csr" and (cells.X != again.X).nnz == 0
    assert cells.obs.donor.nunique() == 8 and cells.obs.label.value_counts().std() > 100
    counts = cells.to_df()
    assert (counts % 1 == 0).all(axis=None) and counts.values.mean() == pytest.approx(2.2, rel=0.1)
    common = counts.loc[cells.obs.label == "type0", counts.mean() > 10]
    # The dispersion of 0.3, widened by the cells' depths and the donors.
    assert (common.var() / common.mean() ** 2).median() == pytest.approx(0.6, abs=0.1)
    means = np.log(counts.loc[:, counts.mean() > 2].groupby(cells.obs.label).mean())
    assert (means.loc["type2"] - means.loc["type1"]).std() < (
        means.loc["type0"] - means.loc["type1"]).std() / 2


def test_a_stopped_fit_goes_on_under_its_own_cap_alone(cosift):
    data = cosift.simulate("cells", "--rows", 6000, "--columns", 4000)
    words = "fit", data, "--label", "label"
    folder = cosift.new_path()
    with running(cosift, *words, "-o", folder) as process:
        wait_until((folder / "checkpoints" / "fit.place").exists, process)
        process.send_signal(signal.SIGUSR1)
        assert process.wait(30) == 75
    assert "--top" in cosift.error(*words, "--top", 50, "--resume", "-o", folder)
    ours, whole = resumed(cosift, folder, words, ranks=2), cosift.results(*words, ranks=2)
    assert ours.summary["collectives"]["calls"] < whole.summary["collectives"]["calls"]
    assert_same_results(ours, whole)
