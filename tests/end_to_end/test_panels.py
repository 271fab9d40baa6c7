"""--include, --exclude, --totals panel, and new files of counts that lack genes."""

import anndata
import h5py
import numpy as np
import pytest
import scipy.sparse
import scipy.special

from support import as_anndata, assert_same_weights

OWN_TOTALS = "--top", 8, "--totals", "panel"


def cells(seed=0, rows=150, types=3):
    """Genes 0 to 8 mark the types, and gene 59 holds about 60% of the counts."""
    random = np.random.default_rng(seed)
    kinds = np.arange(rows) % types
    means = np.full((rows, 60), 6.0)
    means[:, :9] *= np.where(np.arange(9) % 3 == kinds[:, None], 2.5, 1)
    means[:, 59] = 600
    x = random.poisson(means * random.lognormal(0, 0.4, (rows, 1))).astype(np.float32)
    return as_anndata(x, np.array(list("abc"))[kinds])


def genes_of(run):
    return list(run.table("features").feature.unique())


def predict(cosift, fit, data, *words, **options):
    return cosift.results("predict", fit.folder, cosift.save(data.copy()), *words, **options)


def probabilities(run):
    return run.table("predictions").filter(regex="^p_").to_numpy()


@pytest.mark.parametrize("method", ["ladder", "t-test", "variance"])
def test_a_panel_has_the_included_genes_whatever_the_filters_say(cosift, method):
    words = "--method", method, "--top", 6, "--top-variance", 12
    assert not {"g30", "g59"} & set(genes_of(cosift.fit(cells(), *words)))
    genes = genes_of(cosift.fit(cells(), *words, "--include", "g30,g59", ranks=2))
    assert {"g30", "g59"} < set(genes) and len(genes) <= 6


def test_cv_and_select_include_and_exclude(cosift):
    (cosift.folder / "wanted.txt").write_text("g30\ng31\n")
    words = "--top", 5, "--include", "wanted.txt", "--exclude", "^g[0-2]$"
    used = cosift.cv(cells(), *words, "--folds", 3).table("features").set_index("feature")
    assert (used.frequency[["g30", "g31"]] == 1).all() and not {"g0", "g1", "g2"} & set(used.index)
    path = cosift.save(cells())
    ranked = genes_of(cosift.results("select", path, "--method", "variance", *words))
    assert set(ranked[:2]) == {"g30", "g31"} and len(ranked) == 57


def test_cv_warns_of_included_genes_that_its_samples_chose(cosift):
    path = cosift.save(cells())
    listed = cosift.fit(path, "--top", 3).folder / "features.tsv"
    assert "optimistic" in cosift.cv(path, "--top", 5, "--folds", 2, "--include", listed).stderr


def test_an_included_gene_that_is_constant_is_named(cosift):
    data = cells()
    data.X[:, 30] = 0
    assert "can get no weight: g30" in cosift.fit(data, "--top", 5, "--include", "g30,g31").stderr


def test_excluded_genes_count_towards_totals(cosift):
    data = cells()
    fit = cosift.fit(data, "--method", "ridge", "--exclude", "g5.", "--include", "g1")
    data.X = np.log2(1 + fit.summary["target_total"] * data.X / data.X.sum(axis=1, keepdims=True))
    assert_same_weights(fit.weights.groupby(level=0).max(), cosift.fit(
        data[:, :50].copy(), "--method", "ridge").weights.groupby(level=0).max(), 1e-4)
    assert "matches no gene" in cosift.fit(cells(), "--top", 3, "--exclude", "^MT-").stderr


@pytest.mark.parametrize("words, message", [
    (("--include", "g1", "--method", "sbl"), "cannot honour --include"),
    (("--include", "g1"), "Give its size as --top"),
    (("--include", "g1,g2,g3", "--top", 2), "names 3 genes"),
    (("--include", "g1,gone", "--top", 2), ": gone."),
    (("--include", "g1", "--exclude", "g1", "--top", 2), "leaves out or renames: g1."),
    (("--include", "g1", "--top", 2, "--param", "rung=5"), "Leave rung out"),
    (("--exclude", "(g"), "regular expression"),
    (("--exclude", "g"), "leaves none"),
    (("--totals", "panel"), "Give its size as --top"),
    ((*OWN_TOTALS, "--method", "sbl"), "cannot honour --totals panel"),
    ((*OWN_TOTALS, "--transform", "log2"), "--transform log-norm"),
])
def test_what_cannot_be_honoured_is_refused(cosift, words, message):
    assert message in cosift.error("fit", cosift.save(cells()), "--label", "label", *words,
                                   "-o", "out", ranks=2)


@pytest.mark.parametrize("transform", ["log-norm", "log-cpm"])
def test_a_panel_with_its_own_totals_needs_no_other_gene(cosift, transform):
    fit = cosift.fit(cells(), *OWN_TOTALS, "--transform", transform)
    genes = genes_of(fit)
    assert genes == genes_of(cosift.fit(cells(), "--top", 8, "--transform", transform))
    new = cells(seed=1)
    cut = predict(cosift, fit, new[:, genes], "--label", "label")
    assert "warning" not in cut.stderr + fit.stderr and cut.metrics["accuracy"] > 0.9
    np.testing.assert_allclose(probabilities(cut), probabilities(predict(cosift, fit, new)))

    result = fit.summary["results"][0]
    counts = new[:, genes].to_df().astype(float)
    values = np.log2(1 + result["panel_total"] * counts.div(counts.sum(axis=1), axis=0))
    margins = [result["intercepts"][name] + np.clip(
        values[terms.feature].to_numpy(), terms.low.to_numpy(), terms.high.to_numpy()
    ) @ terms.weight.to_numpy() for name, terms in fit.table("features").groupby("class")]
    np.testing.assert_allclose(probabilities(cut), scipy.special.softmax(margins, axis=0).T,
                               atol=1e-5)


@pytest.mark.parametrize("words", [
    (), ("--method", "t-test", "--calibrate"), ("--impute", "mean", "--covariates", "age"),
    ("--duplicates", "mean"), ("--duplicates", "max-mean", "--include", "g0")])
def test_a_fold_is_a_fit_on_its_training_cells_alone(cosift, words):
    data = cells()
    data.obs["half"] = np.arange(150) // 75
    data.obs["age"] = np.random.default_rng(2).normal(size=150)
    if "--impute" in words:
        data.X[::7, 1] = np.nan
    if "--duplicates" in words:
        data.var_names = ["g0" if name == "g3" else name for name in data.var_names]
    cv = cosift.cv(data, *OWN_TOTALS, *words, "--fold-column", "half").table("predictions")
    cv = cv[cv.method != "covariates"].set_index("sample").filter(regex="^p_")
    fit = cosift.fit(data[:75].copy(), *OWN_TOTALS, *words)
    np.testing.assert_allclose(probabilities(predict(cosift, fit, data[75:])),
                               cv.loc[data.obs_names[75:]], atol=1e-4)


def test_panel_totals_are_the_same_on_any_ranks_and_storage(cosift):
    data = cells(types=2)
    words = *OWN_TOTALS, "--include", "g30"
    expected = cosift.fit(data, *words).weights
    assert_same_weights(cosift.fit(data, *words, ranks=2).weights, expected, 1e-4)
    data.X = scipy.sparse.csr_matrix(data.X)
    assert_same_weights(cosift.fit(data, *words, "--threads", 3).weights, expected, 1e-4)


def test_genes_that_rise_together_draw_a_warning(cosift):
    data = cells(types=2)
    data.X[::2, 10:20] *= 3
    words = "--top", 4, "--totals", "panel", "--exclude"
    assert "cancel most" in cosift.fit(data, *words, "^g(.|[2-5].)$").stderr
    assert "warning" not in cosift.fit(data, *words, "^g(.|[2-4].)$", "--include", "g59").stderr


def test_absent_genes_are_judged_by_their_counts_and_their_weight(cosift):
    fit = cosift.fit(cells(), "--top", 8)
    genes, new = genes_of(fit), cells(seed=1)

    def refusal(kept):
        return cosift.error("predict", fit.folder, cosift.save(new[:, kept].copy()), "-o", "out")

    assert "--totals panel" in refusal(genes)
    assert "--totals panel" in refusal(new.var_names[:59])
    assert "--missing-genes mean" in refusal(new.var_names.difference(genes[:6]))
    few = predict(cosift, fit, new[:, [*genes, "g59"]])
    assert np.abs(probabilities(few) - probabilities(predict(cosift, fit, new))).mean() < 0.005
    reduced = predict(cosift, fit, new[:, new.var_names != genes[0]], ranks=2)
    weights = fit.table("features").set_index("feature").std_weight.abs()
    share = weights[genes[0]].sum() / weights.sum()
    assert reduced.summary["lost_share"] == pytest.approx(share)
    assert f"loses {100 * share:.3g}% of its weight" in reduced.stderr


def test_a_model_without_shares_goes_by_the_number_of_genes(cosift):
    fit = cosift.fit(cells(), "--top", 8)
    with h5py.File(fit.folder / "model.h5", "r+") as model:
        del model["total_shares"]
    assert "too high" in predict(cosift, fit, cells(seed=1)[:, np.r_[:50, 59]]).stderr
    assert "--totals panel" in cosift.error(
        "predict", fit.folder, cosift.save(cells()[:, genes_of(fit)].copy()), "-o", "out")


def test_a_panel_of_blood_cells_keeps_its_accuracy_on_its_own_genes(cosift, public):
    data = anndata.read_h5ad(public / "cells" / "zheng_facs.h5ad")
    is_held_out = np.arange(data.n_obs) % 4 == 0
    training, new = cosift.save(data[~is_held_out].copy()), data[is_held_out]

    def accuracy(fit, given):
        # A cell that gets no call counts as wrong.
        calls = predict(cosift, fit, given).table("predictions").predicted
        return np.mean(calls.to_numpy() == new.obs.label.to_numpy())

    ordinary = accuracy(cosift.fit(training, "--top", 50), new)
    panel = cosift.fit(training, "--top", 50, "--totals", "panel")
    on_its_genes = accuracy(panel, new[:, genes_of(panel)])
    assert ordinary > 0.8 and on_its_genes >= ordinary - 0.02


def test_a_reference_annotates_a_query_with_other_genes(cosift, public):
    fit = cosift.fit(public / "cells" / "baron.h5ad")
    run = cosift.results("predict", fit.folder, public / "cells" / "segerstolpe.h5ad",
                         "--label", "label")
    assert run.metrics["accuracy"] > 0.9 and 0 < run.summary["lost_share"] < 0.5
