"""predict reads the kind of file that fit did with no option repeated, and other kinds as ever."""

import h5py
import numpy as np
import pytest

from support import make_cohort

pytestmark = pytest.mark.with_sbl


def probabilities(run):
    return run.table("predictions").p_tumour


def layered(seed):
    plain = make_cohort(seed=seed)
    data = plain.copy()
    data.layers["clean"], data.X = plain.X, plain.X[::-1].copy()
    data.var["symbol"], data.var_names = plain.var_names, [f"id{j}" for j in range(30)]
    return data


@pytest.fixture
def expected(cosift):
    fit = cosift.fit(make_cohort(), "--method", "ridge")
    return probabilities(cosift.results("predict", fit.folder, cosift.save(make_cohort(seed=1))))


def test_a_layer_and_a_column_of_names_are_used_where_they_exist(cosift, expected):
    fit = cosift.fit(layered(0), "--method", "ridge", "--layer", "clean", "--feature-column",
                     "symbol")

    def predict(data, *words):
        return cosift.results("predict", fit.folder, cosift.save(data), *words, ranks=2)

    same = predict(layered(1))
    np.testing.assert_allclose(probabilities(same), expected)
    assert "with --layer clean --feature-column symbol" in same.stdout and same.stderr == ""
    np.testing.assert_allclose(probabilities(predict(layered(1), "--layer", "X")), expected[::-1])

    other = make_cohort(seed=1)
    other.var["symbol"] = [f"other{j}" for j in range(30)]
    unlayered = predict(other)
    np.testing.assert_allclose(probabilities(unlayered), expected)
    assert "fitted with --layer clean" in unlayered.stderr

    other.to_df().T.to_csv(cosift.folder / "new.csv")
    table = predict(cosift.folder / "new.csv")
    np.testing.assert_allclose(probabilities(table), expected, rtol=1e-5)
    assert table.stderr == "" and "fitted with --layer clean" in table.stdout


def test_an_orientation_is_not_forced_on_a_file_that_shows_its_own(cosift, expected):
    old, new = (make_cohort(seed=seed) for seed in (0, 1))
    old.to_df().assign(label=old.obs.label, purity=np.linspace(0, 1, 40)).to_csv(
        cosift.folder / "old.csv")
    fit = cosift.fit(cosift.folder / "old.csv", "--method", "ridge", "--samples-in", "rows",
                     "--annotation", "purity")
    new.to_df().T.assign(purity=0.5).to_csv(cosift.folder / "new.csv")
    np.testing.assert_allclose(probabilities(cosift.results("predict", fit.folder, "new.csv")),
                               expected, rtol=1e-4)


def test_a_plain_hdf5_file_needs_its_path_and_orientation_once(cosift):
    def saved(data):
        path = cosift.new_path(".h5")
        with h5py.File(path, "w") as file:
            file["X"] = data.X.T
            file["label"] = np.array(data.obs.label, "S")
        return path

    words = "--matrix", "X", "--samples-in", "columns"
    fit, new = cosift.fit(saved(make_cohort()), *words), saved(make_cohort(seed=1))
    np.testing.assert_allclose(probabilities(cosift.results("predict", fit.folder, new, ranks=2)),
                               probabilities(cosift.results("predict", fit.folder, new, *words)))
    assert "nowhere" in cosift.error("predict", fit.folder, "nowhere.h5", "-o", "o", ranks=2)


def test_labels_are_merged_as_in_training(cosift):
    data = make_cohort()
    data.obs["label"] = ["Normal", *data.obs.label[1:]]
    fit = cosift.fit(data, "--label-case", "merge")
    run = cosift.results("predict", fit.folder, cosift.save(data), "--label", "label")
    assert run.summary["classes"] == {"normal": 20, "tumour": 20}
