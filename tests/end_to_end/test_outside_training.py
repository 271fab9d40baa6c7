"""What predict finds in new samples, each with near misses that must draw nothing."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from support import as_anndata, make_outcomes

RIDGE = "--method", "ridge"
PANEL = "--method", "t-test", "--top", 3
AS_THEY_ARE = "--rescale", "none"
SURVIVAL = "--time", "time", "--event", "event"


def logs(seed, rows=60, prefix="s"):
    """Every twelfth sample is of a rare class, far above the others in the first three genes."""
    x = np.random.default_rng(seed).normal(np.linspace(6, 11, 100), 0.5, (rows, 100))
    is_rare = np.arange(rows) % 12 == 0
    x[is_rare, :3] += 6
    data = as_anndata(x, np.where(is_rare, "rare", "common"))
    data.obs_names = [f"{prefix}{i}" for i in range(rows)]
    return data


def cells(seed, rows=300):
    """Sparse counts. Most cells of one type have none of the three markers."""
    means = np.tile(np.geomspace(0.1, 20, 100), (rows, 1))
    means[::2, :3] = 5
    x = np.random.default_rng(seed).poisson(means).astype(np.float32)
    return as_anndata(x, np.tile(["marked", "plain"], rows // 2))


def changed(data, x):
    return anndata.AnnData(x, obs=data.obs, var=data.var, dtype=x.dtype)


def predict(cosift, fit, data, *words, **options):
    return cosift.results("predict", fit.folder, cosift.save(data.copy()), *words, **options)


def refusal(cosift, fit, data, *words, **options):
    return cosift.error("predict", fit.folder, cosift.save(data.copy()), *words, "-o", "out",
                        **options)


def found(run):
    return {check["kind"]: check["subject"] for check in run.summary.get("checks", [])}


def forget_profile(fit):
    with h5py.File(fit.folder / "model.h5", "r+") as file:
        del file["profile"]


@pytest.mark.parametrize("method", [RIDGE, PANEL])
def test_another_platform_is_refused_and_a_rare_class_is_not(cosift, method):
    fit, new = cosift.fit(logs(0), *method), logs(1, 120)
    rare = new[new.obs.label == "rare"]
    for alike in (new, new[1:2], rare, rare[:1], rare[:, fit.weights.index]):
        assert predict(cosift, fit, alike).stderr == ""
    moved = changed(new, new.X - 5)
    assert "--rescale none" in refusal(cosift, fit, moved, ranks=3)
    assert found(predict(cosift, fit, moved, *AS_THEY_ARE)) == {"other_platform": "the cohort"}
    assert predict(cosift, fit, moved, "--rescale", "cohort").stderr == ""
    assert found(predict(cosift, fit, moved[:1])) == {"outside_training": "s0"}


def test_a_class_that_training_lacked_is_not_another_platform(cosift):
    fit, new = cosift.fit(logs(0), *PANEL), logs(1, 12)
    new.X[:, :3] = 1.5
    assert "other_platform" not in found(predict(cosift, fit, new))


def test_genes_that_a_panel_does_not_use_may_be_unmeasured(cosift):
    fit, new = cosift.fit(logs(0), *PANEL), logs(1)
    expected = predict(cosift, fit, new).table("predictions")
    for genes, filler in (slice(3, 20), -50), (slice(3, None), np.nan), (slice(3, None), 0):
        new.X[:, genes] = filler
        run = predict(cosift, fit, new, ranks=2)
        assert run.stderr == "" and run.table("predictions").equals(expected)


def test_samples_on_another_scale_are_named(cosift):
    fit, new = cosift.fit(logs(0), *RIDGE), logs(1)
    new.X[7] *= 30
    new.X[50] -= 5
    assert found(predict(cosift, fit, new, ranks=3)) == {"outside_training": "s7, s50"}


def test_an_older_panel_warns_where_it_cannot_be_sure(cosift):
    fit, new = cosift.fit(logs(0), *PANEL), logs(1)
    forget_profile(fit)
    assert predict(cosift, fit, new).stderr == ""
    assert "other_platform" in found(predict(cosift, fit, changed(new, new.X + 15)))
    assert "raw counts" in refusal(cosift, fit, changed(new, 2 ** new.X))


@pytest.mark.parametrize("transform", ["auto", "none"])
def test_logarithms_of_sparse_counts_are_not_counts(cosift, transform):
    old, new = cells(0), cells(1)
    old_logs, new_logs = (changed(data, np.log1p(data.X)) for data in (old, new))
    of_counts = cosift.fit(old, *PANEL, "--transform", transform)
    of_logs = cosift.fit(old_logs, *PANEL)
    for fit, right, wrong in (of_counts, new, new_logs), (of_logs, new_logs, new):
        assert predict(cosift, fit, right).stderr == ""
        assert "same kind of values" in refusal(cosift, fit, wrong, ranks=2)
        assert "other_platform" in found(predict(cosift, fit, wrong, *AS_THEY_ARE))


def test_genes_filled_with_zero(cosift):
    fit, new = cosift.fit(logs(0), *RIDGE), logs(1)
    new.X[:, 40] = 0
    assert found(predict(cosift, fit, new[:1])) == {"zero_filled_genes": "g40"}
    filled = predict(cosift, fit, new[:1], "--missing-genes", "mean")
    assert not found(filled) and filled.summary["filled_genes"] == ["g40"]
    new.X[:, 0] = new.X[30:, 70] = 0
    assert found(predict(cosift, fit, new, ranks=2)) == {"zero_filled_genes": "g0, g40, g70"}


def test_a_covariate_in_another_unit(cosift):
    old, new = make_outcomes(), make_outcomes(40, seed=1)
    fit = cosift.results("fit", cosift.save(old), *SURVIVAL, *RIDGE, "--covariates", "age")
    years = new.obs.age.values
    for ages in (365 * years, years / 10):
        new.obs["age"] = ages
        assert "'age'" in refusal(cosift, fit, new, ranks=2)
    assert found(predict(cosift, fit, new, *AS_THEY_ARE)) == {"outside_training": "age"}
    new.obs["age"] = np.r_[18, 200, years[2:]]
    assert predict(cosift, fit, new[:1]).stderr == ""
    assert "1 sample: s1." in predict(cosift, fit, new[:2]).stderr


def test_horizons_before_the_events(cosift):
    old, new = make_outcomes(), make_outcomes(5, seed=1)
    old.obs["time"] = 4 + 1000 * old.obs.time
    old.obs.loc["s0", ["time", "event"]] = 2, 1
    fit = cosift.results("fit", cosift.save(old), *SURVIVAL, *RIDGE)
    for horizons, early in ("1,365", "1"), ("3,5", "3, 5"), ("0,3,365", None):
        assert found(predict(cosift, fit, new, "--horizon", horizons)).get("early_horizon") == early


@pytest.mark.parametrize("filler", [0, np.nan])
def test_an_empty_sample_gets_no_call_and_changes_nothing(cosift, filler):
    fit, new = cosift.fit(logs(0), *RIDGE), logs(1, 24)
    new.X[3] = filler
    words = "--label", "label", "--rescale", "cohort"
    run = predict(cosift, fit, new, *words, ranks=3)
    others = predict(cosift, fit, new[new.obs_names != "s3"], *words)
    assert found(run) == {"empty_sample": "s3"}
    assert run.metrics == pytest.approx(others.metrics)
    table = pd.read_csv(run.folder / "predictions.tsv", sep="\t", index_col=0)
    assert table.drop(columns="label").loc["s3"].isna().all()
    np.testing.assert_allclose(table.p_rare.drop("s3"), others.table("predictions").p_rare)
    assert found(predict(cosift, fit, new[3:4], "--label", "label")) == {"empty_sample": "s3"}


def test_an_empty_sample_has_no_risk(cosift):
    fit = cosift.results("fit", cosift.save(make_outcomes()), *SURVIVAL, *RIDGE)
    new = make_outcomes(20, seed=1)
    new.X[0] = 0
    run = predict(cosift, fit, new, *SURVIVAL, "--horizon", "0,1")
    table = pd.read_csv(run.folder / "predictions.tsv", sep="\t").filter(regex="risk|survival")
    assert table.isna().sum(axis=1).tolist() == [4] + [0] * 19


def test_a_cell_without_a_panels_genes_is_not_empty(cosift):
    fit, new = cosift.fit(cells(0), *PANEL), cells(1)
    new.X[0] = 0
    new.X[2, :99] = 0
    new = changed(new, sparse.csr_matrix(new.X))
    assert found(predict(cosift, fit, new, ranks=2))["empty_sample"] == "s0"
    assert predict(cosift, fit, new[new.obs.label == "plain"]).stderr == ""


@pytest.mark.parametrize("method", [RIDGE, PANEL])
def test_renamed_training_samples_are_known(cosift, method):
    fit = cosift.fit(logs(0), *method, ranks=3)
    copies = logs(0, prefix="copy")[[5, 41]]
    mixed = anndata.concat([logs(1, 200), copies])[:, ::-1]
    mixed = changed(mixed, mixed.X.round(2).astype(np.float32))
    assert found(predict(cosift, fit, mixed, ranks=2)) == {"seen_in_training": "copy5, copy41"}
    with h5py.File(fit.folder / "model.h5") as ours, \
            h5py.File(cosift.fit(logs(0), *method).folder / "model.h5") as alone:
        assert np.array_equal(ours["profile/sketches"], alone["profile/sketches"])


def test_copies_are_known_by_a_panel_alone(cosift):
    fit = cosift.fit(logs(0), "--method", "t-test", "--top", 8)
    mixed = anndata.concat([logs(1, 200), logs(0, prefix="copy")[:1]])[:, fit.weights.index]
    assert found(predict(cosift, fit, mixed)) == {"seen_in_training": "copy0"}


def test_the_memory_is_bounded_and_like_cells_are_no_copies(cosift):
    old = cells(0, 2400)
    fit = cosift.fit(old, *PANEL)
    with h5py.File(fit.folder / "model.h5") as file:
        assert file["profile/sketches"].size <= 2000 * 17
    assert predict(cosift, fit, cells(1, 2400)).stderr == ""
    old.obs_names = "copy" + old.obs_names
    assert "seen_in_training" in found(predict(cosift, fit, old[:10]))
