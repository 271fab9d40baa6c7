"""Results go back to the samples and genes that they came from."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest

import cosift
from support import PROGRAM, ROOT


def test_annotate_writes_calls_with_their_confidence_and_typicality(data):
    data.obs["kind"] = np.array([10, 2, 30])[data.obs.grade.factorize()[0]]
    fitted = cosift.fit(data[:60], "kind")
    query = data[60:].copy()
    query.obs_names = ["twin", "twin", " spaced", *query.obs_names[3:]]
    before = list(query.obs)
    table = cosift.annotate(query, fitted, unassigned="atypical").predictions
    assert list(query.obs) == [*before, "predicted", "confidence", "typicality"]
    assert list(query.obs.predicted.cat.categories) == [2, 10, 30]
    called = (table.atypical == 0).to_numpy()
    assert 0 < called.sum() < 30 and list(query.obs.predicted.notna()) == list(called)
    assert list(query.obs.predicted[called]) == list(fitted.model.predict(query)[called])
    np.testing.assert_allclose(query.obs.confidence, fitted.model.predict_proba(query).max(axis=1))
    pd.testing.assert_series_equal(query.obs.typicality, table.typicality)
    with pytest.warns(cosift.CosiftWarning, match="no typicality"):
        cosift.annotate(query, cosift.fit(data[:60], "status"))


def test_annotate_takes_any_model_and_some_of_the_samples(data, tmp_path):
    model = cosift.Survival().fit(data, data.obs)
    model.save(tmp_path / "model.h5")
    cosift.annotate(data, tmp_path / "model.h5", prefix="new_", where={"site": "y"})
    expected = np.where(data.obs.site == "y", model.predict(data), np.nan)
    np.testing.assert_allclose(data.obs.new_risk, expected)
    with pytest.raises(cosift.InputError, match="AnnData and then the model"):
        cosift.annotate(model, data)


@pytest.mark.parametrize("index", [
    pd.Index([f" cell {i}" for i in range(90)]), pd.RangeIndex(90), pd.RangeIndex(89, -1, -1),
    pd.date_range("2020-01-01", periods=90), pd.MultiIndex.from_product([list("abc"), range(30)])],
    ids=["text", "numbered", "numbers", "dates", "pairs"])
def test_tables_of_samples_are_indexed_as_the_data(data, index):
    frame = data.to_df().assign(y=data.obs.y).set_axis(index)
    fitted = cosift.fit(frame, response="y", top=3)
    new = pd.DataFrame(index=index)
    new["call"] = fitted.predict(frame).predictions["predicted"]
    np.testing.assert_array_equal(new.call, fitted.model.predict(frame))
    frame.loc[index[4], "y"] = np.nan
    new["truth"] = cosift.cv(frame, response="y", top=3, folds=3).predictions["response"]
    np.testing.assert_array_equal(new.truth, frame.y)


def test_columns_can_be_assigned_to_obs_and_var_and_still_merged(data):
    result = cosift.select(data, method="variance", top=5, clusters=2)
    data.obs["cluster"], data.var["score"] = result.clusters["cluster"], result.genes["score"]
    assert list(data.obs.cluster) == list(result.clusters["cluster"])
    assert data.var.score.idxmax() == data.to_df().var().idxmax()
    merged = result.clusters.merge(data.obs.rename_axis("sample").reset_index(), on="sample")
    assert list(merged["sample"]) == list(data.obs_names)


def test_a_class_of_one_sample_is_left_out(data):
    y = np.array(["alone", *data.obs.status[1:]])
    with pytest.warns(cosift.CosiftWarning, match="left out 1 sample.*'alone'"):
        model = cosift.Classifier(threshold=0.3).fit(data.X, y)
    expected = cosift.Classifier(threshold=0.3).fit(data.X[1:], y[1:])
    assert list(model.classes_) == ["fit", "sick"]
    np.testing.assert_allclose(model.coef_, expected.coef_)
    assert list(model.predict(data.X)) == list(expected.predict(data.X))


def test_the_guide_to_single_cells_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "build").symlink_to(PROGRAM.parents[1])
    page = (ROOT / "docs/cells.md").read_text()
    shell, python = (re.findall(f"```{name}\n(.*?)```", page, re.S) for name in ("sh", "python"))
    subprocess.run(["bash", "-ec", shell[0]], check=True, timeout=300)
    names = {}
    exec("".join(python), names)
    obs = names["query"].obs
    expected = pd.read_csv("results/query/predictions.tsv", sep="\t")
    np.testing.assert_allclose(obs.typicality, expected.typicality, atol=1e-9)
    assert obs.predicted[obs.label == "type3"].isna().sum() == 207
    assert "207 of the 247" in page
