"""Errors and warnings are Python's, in Python's terms."""

import numpy as np
import pytest
import scipy.sparse

import cosift


@pytest.mark.parametrize("options, words", [
    ({}, "name the outcome: `label`"),
    ({"label": "staus"}, "Did you mean 'status'"),
    ({"label": "status", "topp": 3}, "unknown argument 'topp'. Did you mean 'top'"),
    ({"label": "status", "top": 0}, "`top`"),
    ({"label": "status", "top": [1, 2]}, "`top` takes one value"),
    ({"label": "status", "n_jobs": 0}, "`n_jobs`"),
    ({"label": "status", "balance": "yes"}, "`balance` must be true or false"),
    ({"label": "status", "params": {"rungs": 1}}, "rungs"),
    ({"label": "status", "method": "sbl,ladder"}, "Compare several with cosift.cv"),
    ({"label": "status", "transform": "log2"}, "fit with `transform='none'`"),
    ({"label": "status", "params": {"prune": 0.1}}, "add `method='sbl'`"),
    ({"label": "status", "layer": "counts"}, "no layer 'counts'"),
    ({"label": "status", "features": ["g1", "gone"]}, "lacks 1 of the 2 genes"),
    ({"label": "status", "features": []}, "lists no gene"),
    ({"label": "status", "output": "folder"}, "unknown argument 'output'"),
    ({"label": [0, 1]}, "`label` takes a column's name"),
    ({"time": "time"}, "Add `event`"),
    ({"label": "status", "response": "y"}, "`label`, or `time` with `event`, or `response`"),
])
def test_bad_arguments(data, options, words):
    with pytest.raises(cosift.InputError) as caught:
        cosift.fit(data, **options)
    assert words in str(caught.value) and "--" not in str(caught.value)


def test_a_name_that_looks_like_a_flag_is_quoted_as_it_is(data):
    with pytest.raises(cosift.InputError, match="'--top'"):
        cosift.fit(data, "--top")


def test_a_flag_in_a_list_of_names_stays_as_it_is(data):
    data.obs["--top"] = 1
    with pytest.raises(cosift.InputError, match=" --top"):
        cosift.fit(data, "nothing_like_it")


def test_advice_holds_the_users_value(data):
    data.obs["status"] = ["ND", *data.obs.status[1:]]
    with pytest.warns(cosift.CosiftWarning, match="Add `missing='ND'`"):
        cosift.fit(data, "status", classes=["sick", "fit"], top=5)


def test_bad_data(data):
    model = cosift.Classifier()
    y = data.obs.status
    gaps = data.to_df()
    gaps.iloc[2, 7] = np.nan
    corrupt = scipy.sparse.csr_matrix(data.X)
    corrupt.indices[-1] = 999
    for x, labels, words in [
        (gaps, y, "sample 's2', gene 'g7'. Add `impute='mean'`"),
        (data.to_df().astype({"g3": str}), y, "not as real numbers: g3"),
        (data.X, y[1:], "one value for each of the 90 samples"),
        (data.X, ["a"] * 90, "only one class"),
        (data.to_df().rename(columns={"g1": "g\0"}), y, "NUL"),
        (data.to_df().rename(columns={"g1": "g0"}), y, "`feature_column` is an argument of the"),
        (corrupt, y, "corrupt"),
    ]:
        with pytest.raises(ValueError, match=words):
            model.fit(x, labels)


def test_a_damaged_model_is_refused(data, tmp_path):
    cosift.fit(data, "status").save(tmp_path / "model.h5")
    whole = (tmp_path / "model.h5").read_bytes()
    for part in (b"", b"text", whole[:len(whole) // 2]):
        (tmp_path / "model.h5").write_bytes(part)
        with pytest.raises(cosift.InputError, match="model.h5"):
            cosift.load(tmp_path)


def test_a_warning_points_at_the_callers_line(data):
    with pytest.warns(cosift.CosiftWarning, match="Give `log_transform='log2'`") as caught:
        cosift.Classifier().fit(np.exp(3 * data.X[:, :10]).round(), data.obs.status)
    assert caught[0].filename == __file__


def test_users_text_stays_text_in_a_notebook_and_a_report(data, tmp_path):
    data.var_names = ["<img src=x>", "=1+1", *data.var_names[2:]]
    data.obs.status = data.obs.status.map({"sick": "<b>sick", "fit": "fit"})
    result = cosift.fit(data, "status", top=5)
    assert {"<img src=x>", "=1+1"} <= set(result.genes.feature)
    for page in (result._repr_html_(), result.report(tmp_path / "page.html").read_text()):
        assert "img src=x" in page and "<img src=x" not in page and "<b>sick" not in page
    assert result.summary["conclusion"] in repr(result)
