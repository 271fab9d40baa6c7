"""A model on a cohort that was measured otherwise: the shift, rescaling, and absent genes."""

import re
import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from support import PROGRAM, ROOT, as_anndata, assert_same_weights, make_cohort, make_outcomes
from writers import counts

RESCALE = "--rescale", "cohort"
FILL = "--missing-genes", "mean"


def with_values(data, x):
    return anndata.AnnData(x, obs=data.obs, var=data.var, dtype=np.float64)


def on_another_platform(data, seed=0):
    random = np.random.default_rng(seed)
    return with_values(data, data.X * random.uniform(0.5, 3, data.n_vars)
                       + random.uniform(8, 20, data.n_vars))


def mapped_onto(training, x):
    old = training.X.astype(float)
    return (x - x.mean(0)) / x.std(0) * old.std(0) + old.mean(0)


def predict(cosift, fit, data, *words, **options):
    return cosift.results("predict", fit.folder, cosift.save(data), *words, **options)


def scores(run):
    table = pd.read_csv(run.folder / "predictions.tsv", sep="\t")
    return table.select_dtypes(float).values


def assert_same_scores(actual, expected):
    assert scores(actual).size > 0
    np.testing.assert_allclose(scores(actual), scores(expected), rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize("words", [
    ["--label", "site", "--method", "sbl"],
    ["--label", "site", "--method", "ladder", "--calibrate"],
    ["--label", "site", "--classes", "x,y", "--method", "t-test", "--top", 7, "--balance"],
    ["--time", "time", "--event", "event", "--method", "elastic-net", "--covariates", "age"],
    ["--response", "y", "--method", "ladder", "--weight-column", "age"],
    ["--response", "y", "--method", "ridge"]])
def test_shift_and_rescaling_follow_their_definitions(cosift, words):
    data, new = (on_another_platform(make_outcomes(seed=seed), seed) for seed in (0, 1))
    fit = cosift.results("fit", cosift.save(data), *words)
    training = data[data.obs.site != "z"].copy() if "--classes" in words else data
    used = data.var_names.isin(fit.weights.index)
    shift = np.median((abs(new.X.mean(0) - training.X.mean(0)) / training.X.std(0))[used])
    rescaled = predict(cosift, fit, new, *RESCALE, ranks=3)
    assert rescaled.summary["shift"] == pytest.approx(shift)
    assert rescaled.stderr == "" and "depends on the others in its batch" in rescaled.stdout
    mapped = with_values(new, mapped_onto(training, new.X))
    assert_same_scores(rescaled, predict(cosift, fit, mapped))


def test_only_a_shifted_or_stretched_cohort_is_refused(cosift):
    fit, new = cosift.fit(make_cohort(), "--method", "ridge"), make_cohort(seed=1)
    alike = predict(cosift, fit, new)
    assert alike.stderr == "" and alike.summary["shift"] < 0.5
    assert predict(cosift, fit, new[:1].copy()).stderr == ""
    for x in (new.X + 3, new.X * 6):
        data = cosift.save(with_values(new, x))
        assert "--rescale cohort" in cosift.error("predict", fit.folder, data, "-o", "out", ranks=2)
        [warning] = predict(cosift, fit, data, "--rescale", "none").summary["warnings"]
        assert "not on the model's scale" in warning


@pytest.mark.untransformed
def test_batches_are_rescaled_apart_dense_or_sparse_on_any_ranks(cosift):
    training = counts(60)
    fit = cosift.fit(training, "--method", "ridge")
    new = counts(48, seed=1)
    new.obs["plate"] = np.tile([7, 7, 8, 8], 12)
    first = (new.obs.plate == 7).values
    x = new.X.astype(float) * np.where(first, 1, 30)[:, None]
    mapped = x.copy()
    for batch in (first, ~first):
        mapped[batch] = mapped_onto(training, x[batch])
    expected = predict(cosift, fit, with_values(new, mapped))
    table = cosift.folder / "new.csv"
    with_values(new, x).to_df().assign(plate=new.obs.plate).to_csv(table)
    assert (x == 0).mean() > 0.1
    for data, ranks in [(with_values(new, x), 0), (with_values(new, sparse.csr_matrix(x)), 4),
                        (table, 2)]:
        assert_same_scores(predict(cosift, fit, data, *RESCALE, "--batch-column", "plate",
                                   ranks=ranks), expected)


def test_rescaling_the_training_samples_changes_nothing_even_with_gaps(cosift):
    data = make_cohort()
    data.X[::3, ::2] = np.nan
    data = with_values(data, data.X.astype(float))
    fit = cosift.fit(data, "--impute", "mean", "--method", "ridge")
    assert_same_scores(predict(cosift, fit, data, *RESCALE, ranks=2), predict(cosift, fit, data))


def test_a_model_of_version_1_is_checked_and_rescaled(cosift):
    folder = ROOT / "tests" / "fixtures" / "version1"
    words = "predict", folder / "fit", folder / "cohort.tsv", "--label", "label"
    plain = cosift.results(*words)
    assert plain.summary["shift"] == pytest.approx(0, abs=1e-6)
    np.testing.assert_allclose(scores(cosift.results(*words, *RESCALE)), scores(plain), atol=1e-6)


@pytest.mark.parametrize("rescale", [(), RESCALE])
def test_absent_and_constant_genes_get_their_training_means(cosift, rescale):
    training, new = make_cohort(), make_cohort(seed=1)
    fit = cosift.fit(training, "--method", "ridge")
    x = mapped_onto(training, new.X.astype(float)) if rescale else new.X.astype(float)
    x[:, [0, 5, 29]] = training.X.astype(float).mean(0)[[0, 5, 29]]
    new.X[:, 5] = 0.1
    run = predict(cosift, fit, new[:, 1:29].copy(), *FILL, *rescale, ranks=2)
    assert_same_scores(run, predict(cosift, fit, with_values(new, x)))
    sizes = fit.table("features").set_index("feature").std_weight.abs()
    share = sizes[["g0", "g5", "g29"]].sum() / sizes.sum()
    assert run.summary["lost_share"] == pytest.approx(share)
    assert run.summary["filled_genes"] == ["g0", "g5", "g29"]
    assert f"loses {100 * share:.3g}%" in run.stderr and "2 absent, 1 constant" in run.stderr


def test_a_lone_sample_keeps_its_genes_and_its_score(cosift):
    fit, new = cosift.fit(make_cohort(), "--method", "ridge"), make_cohort(seed=1)[:, 2:]
    np.testing.assert_allclose(scores(predict(cosift, fit, new[:1].copy(), *FILL, ranks=2)),
                               scores(predict(cosift, fit, new.copy(), *FILL))[:1])


def test_what_cannot_be_rescaled_or_filled_is_refused(cosift):
    fit, new = cosift.fit(make_cohort()), make_cohort(seed=1)
    new.obs["plate"] = ["a"] * 33 + ["b"] * 7
    new.obs["run"] = ["a"] * 39 + [None]
    renamed = new.copy()
    renamed.var_names = "other" + renamed.var_names
    for data, words, message in [
            (new[:9], RESCALE, "at least 10 samples"),
            (new, [*RESCALE, "--batch-column", "plate"], "batch 'b' has 7"),
            (new, [*RESCALE, "--batch-column", "run"], "missing for 1: s39"),
            (new, ["--batch-column", "plate"], "Add --rescale cohort"),
            (new, ["--rescale", "quantile"], "cohort"),
            (new, ["--missing-genes", "zero"], "mean"),
            (new[:, 2:], [], "--missing-genes mean"),
            (renamed, FILL, "such as otherg0")]:
        assert message in cosift.error("predict", fit.folder, cosift.save(data.copy()), *words,
                                       "-o", "out", ranks=2)
    assert "holds only the class 'tumour'" in predict(
        cosift, fit, new, *RESCALE, "--label", "label", "--classes", "tumour").stderr


@pytest.mark.parametrize("transform", ["log2", "log-cpm"])
def test_shared_genes_give_the_fit_of_a_file_that_has_no_others(cosift, transform):
    data, other = counts(), counts(seed=1)[:, :10:-1].copy()
    other.var_names = ["extra", *other.var_names[1:]]
    words = "--method", "ridge", "--transform", transform
    table = cosift.folder / "other.csv"
    other.to_df().T.to_csv(table)
    fit = cosift.fit(data, *words, "--shared-with", table, ranks=2)
    assert "Kept 28 of 40 genes" in fit.stdout
    assert_same_weights(fit.weights, cosift.fit(data[:, 11:39].copy(), *words).weights, 1e-6)
    assert predict(cosift, fit, other).stderr == ""


def test_shared_genes_are_found_under_another_column_or_refused(cosift, small):
    other = as_anndata(np.ones((3, 20)), ["a"] * 3)
    other.var_names = [f"probe{j}" for j in range(20)]
    words = "fit", small, "--label", "label", "--shared-with"
    assert "none of the genes" in cosift.error(*words, cosift.save(other), "-o", "o", ranks=2)
    assert "--shared-with" in cosift.error(*words, "nowhere.h5ad", "-o", "o", ranks=2)
    other.var["symbol"] = [f"g{j}" for j in range(20)]
    run = cosift.results(*words, cosift.save(other))
    assert run.summary["features"] == 20 and "--feature-column symbol" in run.stdout


@pytest.mark.parametrize("names", [("affymetrix", "agilent"), ("agilent", "affymetrix")])
def test_breast_cancer_models_cross_platforms_once_rescaled(cosift, public, names):
    first, second = (public / "cohorts" / f"breast_{name}.h5ad" for name in names)
    fit = cosift.fit(first, "--method", "ladder", "--shared-with", second)
    assert fit.summary["features"] == 254
    assert "--rescale cohort" in cosift.error("predict", fit.folder, second, "-o", "out")
    plain = predict(cosift, fit, second, "--label", "label", "--rescale", "none")
    assert plain.summary["shift"] > 2 and "--rescale" in plain.stderr
    rescaled = predict(cosift, fit, second, "--label", "label", *RESCALE)
    assert rescaled.stderr == "" and rescaled.metrics["accuracy"] >= 0.85


def test_a_lymphoma_model_needs_no_rescaling_on_its_own_platform(cosift, public):
    outcome = "--time", "time", "--event", "event"
    fit = cosift.results("fit", public / "cohorts" / "dlbcl_chop.h5ad", *outcome)
    run = predict(cosift, fit, public / "cohorts" / "dlbcl_rchop.h5ad", *outcome)
    assert run.stderr == "" and run.summary["shift"] < 1 and run.metrics["concordance"] > 0.62


def test_blood_cells_of_another_study_draw_no_advice_to_rescale(cosift, public):
    first, second = (public / "cells" / f"{name}.h5ad" for name in ("zheng_facs", "pbmc3k"))
    fit = cosift.fit(first, "--method", "t-test", "--top", 30, "--shared-with", second)
    assert predict(cosift, fit, second).stderr == ""


def test_the_page_works_word_for_word(cosift, public):
    for name in ("affymetrix", "agilent"):
        (cosift.folder / f"{name}.h5ad").symlink_to(public / "cohorts" / f"breast_{name}.h5ad")
    blocks = re.findall("```sh\n(.*?)```", (ROOT / "docs" / "cohorts.md").read_text(), re.DOTALL)
    done = subprocess.run(["bash", "-ec", f'PATH="{PROGRAM.parent}:$PATH"\n' + "".join(blocks)],
                          cwd=cosift.folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("not on the model's scale") == 1
