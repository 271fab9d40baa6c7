import json

import h5py
import numpy as np
import pandas as pd
import pytest

from support import as_anndata, assert_same_weights, make_cohort

pytestmark = [pytest.mark.with_sbl, pytest.mark.untransformed]


def counts():
    data = make_cohort()
    return np.round(10 * data.X + 50).clip(0, 120), data.obs.label.values


def replace_matrix(path, x, **options):
    with h5py.File(path, "r+") as file:
        del file["X"]
        file.create_dataset("X", data=x, **options)
    return path


def test_every_numeric_type_and_layout_gives_the_same_model(cosift):
    x, labels = counts()
    path = cosift.save(as_anndata(x, labels))
    expected = cosift.fit(path).weights
    for dtype in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f8", ">f4", ">i4"]:
        assert_same_weights(
            cosift.fit(replace_matrix(path, x.astype(dtype))).weights, expected, 1e-9)
    for chunks in [(7, 4), (40, 1), (1, 30)]:
        replace_matrix(path, x, chunks=chunks, compression="gzip", shuffle=True)
        assert_same_weights(cosift.fit(path, ranks=3).weights, expected, 1e-7)


def test_a_boolean_matrix_is_zeros_and_ones(cosift):
    x, labels = counts()
    path = cosift.save(as_anndata((x > 55).astype(np.float32), labels))
    expected = cosift.fit(path).weights
    assert_same_weights(cosift.fit(replace_matrix(path, x > 55)).weights, expected, 0)


def test_integers_too_large_for_float32_stay_exact(cosift):
    x, labels = counts()
    expected = cosift.fit(as_anndata(x, labels)).weights
    large = as_anndata(x.astype(np.int64) + 2**30, labels)
    assert_same_weights(cosift.fit(large, ranks=2).weights, expected, 1e-6)


def test_chosen_rows_are_read_across_many_blocks(cosift):
    data = make_cohort(90, 30_000, classes=("a", "b", "c"))
    expected = cosift.fit(data[data.obs.label != "b"].copy()).weights
    data.X[1, 7] = np.nan  # In a sample that is left out.
    path = cosift.save(data)
    for options in [{}, {"chunks": (90, 1000), "compression": "gzip", "compression_opts": 1}]:
        replace_matrix(path, data.X, **options)
        assert_same_weights(cosift.fit(path, "--classes", "c,a", ranks=2).weights, expected, 1e-7)


@pytest.mark.parametrize("labels", [
    pd.Categorical(["a", "b", None, "b"] * 10, categories=["unused", "b", "a"]),
    pd.array([0, 1, None, 1] * 10, dtype="Int64"),
    pd.array([False, True, None, True] * 10, dtype="boolean"),
    [0.0, 1.0, np.nan, 1.0] * 10,
])
def test_unlabelled_samples_are_left_out_with_a_warning(cosift, labels):
    fit = cosift.fit(as_anndata(make_cohort().X, labels), ranks=2)
    assert list(fit.summary["classes"].values()) == [10, 20]
    assert fit.stderr.count("left out 10 samples") == 1


def test_a_file_that_another_program_has_locked_is_read(cosift, small):
    with h5py.File(small, "r+"):
        assert cosift.fit(small).summary["samples"] == 40


@pytest.mark.parametrize("ranks", [0, 3])
def test_inspect_counts_what_is_there(cosift, ranks):
    data = as_anndata(make_cohort().X, pd.Categorical(["a", "b", "b", None] * 10))
    data.obs["age"] = np.arange(40)
    data.X[:, 3] = 5
    data.X[:20, 4], data.X[20:, 4] = 1, 2
    data.X[0, 3], data.X[39, 9] = np.nan, np.inf
    path = cosift.save(data)
    found = json.loads(
        cosift.run("inspect", path, "--label", "label", "--json", ranks=ranks).stdout)
    assert found == {
        "format": "AnnData, dense float32",
        "samples": 40,
        "features": 30,
        "missing": 2,
        "constant": 1,
        "columns": ["label", "age"],
        "classes": {
            "a": 10,
            "b": 20
        },
        "unlabelled": 10
    }
    assert "a (10), b (20)" in cosift.run("inspect", path, "--label", "label", ranks=ranks).stdout


def test_awkward_names_stay_text(cosift):
    data = make_cohort(classes=("=1+1", 'a"b\tc'))
    data.var_names = ["@gène", "line\nbreak", *data.var_names[2:]]
    path = cosift.save(data)
    fit = cosift.fit(path, ranks=2)
    assert {"'@gène", "line\nbreak"} <= set(fit.weights.index)
    assert list(fit.summary["classes"]) == ["=1+1", 'a"b\tc']
    table = cosift.results("predict", fit.folder, path, ranks=3).table("predictions")
    assert set(table.predicted) == {"'=1+1", 'a"b\tc'}
