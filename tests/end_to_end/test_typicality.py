"""Whether a sample is like the class that it is called, and classes of one sample."""

import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from support import ROOT, Results, as_anndata, assert_same_results, make_cohort, read_anndata

FIXTURES = ROOT / "tests" / "fixtures"
ADDED = ["confidence", "typicality", "atypical"]


def cells(rows, types="abcd", seed=0):
    """Each type raises 30 genes of its own."""
    x = np.random.default_rng(seed).normal(size=(rows, 200))
    labels = np.resize(list(types), rows)
    for k, name in enumerate("abcde"):
        x[labels == name, 30 * k:30 * k + 30] += 2
    x[np.abs(x) < 0.3] = 0
    return as_anndata(x, labels)


def predict(cosift, fit, data, *words, **options):
    return cosift.results("predict", fit.folder, cosift.save(data), *words, **options)


def by_definition(fit, training, query, calls):
    """`query` is in training deviations, and may lack genes."""
    weights = fit.table("features").sort_values("std_weight", ascending=False)
    genes = weights.groupby("class").head(25).feature.unique()
    x, limit = training.to_df()[genes], max(2.5, np.sqrt(len(training)) / 6)
    z = ((x - x.mean()) / x.std(ddof=0)).clip(-limit, limit)
    labels = training.obs.label.astype(str)
    centres = z.groupby(labels).mean()

    def cosines(values, classes):
        a, b = values.to_numpy(), centres.loc[classes, values.columns].to_numpy()
        return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)

    usual = pd.Series(cosines(z, labels)).groupby(labels.to_numpy()).median()
    present = query[query.columns.intersection(genes)]
    return cosines(present.clip(-limit, limit), calls) / usual[calls]


@pytest.mark.parametrize("method, sparse, ranks", [
    ("ladder", False, 0), ("ladder", True, 3), ("ridge", True, 0), ("sbl", False, 2)])
def test_typicality_follows_its_definition(cosift, method, sparse, ranks):
    training, query = cells(120), cells(50, "abcde", seed=1)
    x = training.to_df()
    z = (query.to_df() - x.mean()) / x.std(ddof=0)
    if sparse:
        training.X, query.X = map(scipy.sparse.csr_matrix, (training.X, query.X))
    fit = cosift.fit(training, "--method", method, ranks=ranks)
    table = predict(cosift, fit, query, ranks=ranks).table("predictions")
    np.testing.assert_allclose(table.typicality, by_definition(fit, training, z, table.predicted),
                               rtol=1e-5)
    assert list(table.atypical) == list(table.typicality < 0.6)
    assert list(table.confidence) == list(table.filter(like="p_").max(axis=1))


def test_absent_genes_are_left_out_and_each_batch_is_rescaled(cosift):
    training, query = cells(120), cells(80, seed=1)[:, ::2].copy()
    query.obs["run"] = np.repeat(["one", "two"], 40)
    query.X[40:] = 7 * query.X[40:] - 30
    z = query.to_df().groupby(query.obs.run).transform(lambda x: (x - x.mean()) / x.std(ddof=0))
    fit = cosift.fit(training)
    table = predict(cosift, fit, query, "--missing-genes", "mean", "--rescale", "cohort",
                    "--batch-column", "run", ranks=2).table("predictions")
    np.testing.assert_allclose(table.typicality, by_definition(fit, training, z, table.predicted),
                               rtol=1e-5)
    assert not table.atypical.any()


def test_a_new_type_is_counted_and_may_be_left_unassigned(cosift):
    fit, query = cosift.fit(cells(120)), cells(50, "abcde", seed=1)
    query.X[0] = np.nan
    query.X[1, ::2] = np.nan
    plain, strict = (predict(cosift, fit, query, "--impute", "mean", *words)
                     for words in ([], ["--unassigned", "atypical"]))
    table = plain.table("predictions")
    is_new = (query.obs.label == "e").to_numpy()
    assert list(table.loc[0, ["predicted", *ADDED]]) == [""] * 4
    assert list(table.atypical[1:] == "1") == list(is_new[1:])
    calls = table.predicted[is_new].value_counts()
    assert plain.summary["results"][0]["atypical"] == {"samples": 10, "calls": calls.to_dict()}
    assert "10 of 49 samples are atypical" in plain.stdout
    assert f"{calls.index[0]} ({calls[0]} of {(table.predicted == calls.index[0]).sum()})" in (
        " ".join(plain.stdout.split()))
    assert list(strict.table("predictions").predicted) == list(table.predicted.mask(is_new, ""))
    assert "10 unassigned" in strict.summary["conclusion"]
    assert "cosine" in (strict.folder / "methods.txt").read_text()


def test_a_fold_learns_it_from_its_training_rows_alone(cosift):
    data = cells(100, "abcd" * 4 + "abce")
    data.obs["label"] = data.obs.label.replace("e", "d")
    words = "--folds", 3, "--method", "ridge", "--unassigned", "atypical"
    run = cosift.cv(data, *words, "--permutations", 2)
    table = run.table("predictions")
    assert list(np.flatnonzero(table.predicted == "")) == [19, 39, 59, 79, 99]
    assert run.metrics["assigned"] == 0.95 and "5 of 100 samples held out" in run.stdout
    held_out = (table.fold == 1).to_numpy()
    fit = cosift.fit(data[~held_out].copy(), "--method", "ridge")
    expected = predict(cosift, fit, data[held_out].copy()).table("predictions")
    np.testing.assert_allclose(table[held_out][ADDED], expected[ADDED], atol=1e-5)
    for teams in (1, 3):
        assert_same_results(cosift.cv(data, *words, "--permutations", 2, "--teams", teams, ranks=3),
                            run)


def test_it_needs_three_classes_and_a_model_that_has_it(cosift, small):
    strict = "--unassigned", "atypical", "-o", "out"
    assert "three or more" in cosift.error("cv", small, "--label", "label", *strict)
    two = cosift.fit(small)
    assert "three or more" in cosift.error("predict", two.folder, small, *strict, ranks=2)
    assert "or 'atypical'" in cosift.error("predict", two.folder, small, "--unassigned", "odd",
                                           "-o", "out")
    assert list(predict(cosift, two, small).table("predictions"))[-1] == "confidence"
    older = "predict", FIXTURES / "version3/softmax.h5", FIXTURES / "version2/cohort.tsv"
    assert "earlier release" in cosift.error(*older, *strict, ranks=2)
    assert "no typicality" in cosift.results(*older).stdout


def test_a_damaged_description_is_refused(cosift):
    data = cosift.save(cells(60))
    path = cosift.fit(data, "--top", 10).folder / "model.h5"
    with h5py.File(path, "r+") as file:
        file["typicality/feature"][-1] = 10
    assert "damaged" in cosift.error("predict", path, data, "-o", "out")


def test_folds_that_were_saved_without_it_resume(cosift):
    words = ("cv", FIXTURES / "before_typicality/cohort.tsv", "--label", "label", "--folds", 3,
             "--method", "ridge")
    folder = shutil.copytree(FIXTURES / "before_typicality/stopped", cosift.new_path())
    run = Results(folder, cosift.run(*words, "--resume", "-o", folder))
    assert "1 of 3 tasks are done" in run.stdout and "no typicality for 10 samples" in run.stdout
    ours, whole = (pd.read_csv(side / "predictions.tsv", sep="\t")
                   for side in (folder, cosift.results(*words).folder))
    whole.loc[whole.fold == 2, ["typicality", "atypical"]] = np.nan
    pd.testing.assert_frame_equal(ours, whole)


def test_ductal_cells_are_atypical_to_a_model_without_them(cosift, public):
    reference, query = (read_anndata(public / f"cells/{name}.h5ad")
                        for name in ("baron", "segerstolpe"))
    fit = cosift.fit(reference[reference.obs.label != "ductal"].copy())
    table = predict(cosift, fit, query, "--missing-genes", "mean").table("predictions")
    is_ductal = (query.obs.label == "ductal").to_numpy()
    assert table.atypical[is_ductal].mean() >= 0.9
    assert table.atypical[~is_ductal].mean() <= 0.1


@pytest.mark.parametrize("command, ranks", [("fit", 2), ("cv", 0)])
def test_classes_of_one_sample_are_left_out(cosift, command, ranks):
    data = make_cohort(rows=60)
    data.obs["label"] = [*"wxyz", *data.obs.label[4:]]
    run = getattr(cosift, command)(data, ranks=ranks)
    assert "left out 4 samples" in run.stderr and "'w' (likewise x, y, z)" in run.stderr
    assert "no value" not in run.stderr
    assert_same_results(run, getattr(cosift, command)(data[4:].copy()))


@pytest.mark.parametrize("labels", [
    np.arange(120), np.arange(120) // 2 + (np.arange(120) == 119), np.arange(1, 121) // 3,
    [*range(6), *np.arange(6, 120) % 19 + 6], [0] * 50 + [1] * 50 + [*range(2, 22)]],
    ids=["samples", "pairs", "triples", "ages", "mostly lone"])
def test_ids_and_measurements_are_still_refused(cosift, labels):
    data = cosift.save(as_anndata(make_cohort(rows=120).X, labels))
    assert "an ID or a measurement" in cosift.error("fit", data, "--label", "label", "-o", "out")
