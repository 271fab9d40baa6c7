"""Data of other libraries, and of forms that are easily misread."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import cosift


class PlainFrame:
    """The least that a data frame has."""

    def __init__(self, frame):
        self.columns = list(frame.columns)
        self._frame = frame

    def __getitem__(self, name):
        return self._frame[name].tolist()

    def __array__(self, *arguments, **options):
        return self._frame.to_numpy()


def as_dict(frame):
    return {name: column.tolist() for name, column in frame.items()}


FRAMES = {
    "plain": PlainFrame,
    "records": lambda frame: frame.to_records(index=False),
    "polars": lambda frame: pytest.importorskip("polars").DataFrame(as_dict(frame)),
    "pyarrow": lambda frame: pytest.importorskip("pyarrow").table(as_dict(frame)),
}


@pytest.mark.parametrize("convert", FRAMES.values(), ids=FRAMES)
def test_any_data_frame_keeps_its_names(data, convert):
    x = data.to_df().astype(float).reset_index(drop=True)
    obs = data.obs.reset_index(drop=True)
    turned = convert(x.iloc[:, ::-1])
    expected = cosift.Regressor(top=5).fit(x, obs.y)
    model = cosift.Regressor(top=5).fit(convert(x), obs.y)
    assert list(model.feature_names_in_) == list(x.columns)
    for fitted in (model, expected):
        np.testing.assert_allclose(fitted.predict(turned), expected.predict(x), atol=1e-9)
    selector = cosift.Selector("variance", top=5).fit(convert(x))
    np.testing.assert_array_equal(selector.transform(turned), x.loc[:, selector.get_support()])

    whole = x.join(obs[["time", "event", "age", "site"]].astype({"site": object}))
    options = {"time": "time", "event": "event", "covariates": ["age", "site"], "top": 5}
    risks = cosift.fit(whole, **options).predict(whole).predictions.risk
    found = cosift.fit(convert(whole), **options).predict(convert(whole.iloc[:, ::-1]))
    pd.testing.assert_series_equal(found.predictions.risk, risks, atol=1e-9)
    clinical = convert(whole[["age", "site"]])
    model = cosift.Survival(top=5).fit(x, convert(obs[["event", "time"]]), covariates=clinical)
    np.testing.assert_allclose(model.predict(turned, clinical), risks, atol=1e-9)


def test_a_lazy_frame_is_refused(data):
    with pytest.raises(cosift.InputError, match="collect"):
        cosift.Regressor().fit(FRAMES["polars"](data.to_df()).lazy(), data.obs.y)


def sparse_frame(values):
    """As pandas 3 makes one of a sparse matrix."""
    return pd.DataFrame(values).add_prefix("g").astype(pd.SparseDtype(float, np.nan))


def test_what_a_sparse_frame_does_not_store_is_zero(data):
    x, y = np.maximum(data.X.astype(float), 0), data.obs.y.to_numpy()
    dense = pd.DataFrame(x).add_prefix("g")
    expected = cosift.Regressor(top=5).fit(dense, y).predict(dense)
    frame = sparse_frame(np.where(x == 0, np.nan, x))
    for impute in (None, "mean"):
        with pytest.warns(cosift.CosiftWarning, match="does not store for zeros") as caught:
            model = cosift.Regressor(top=5, impute=impute).fit(frame, y)
        assert not any("impute" in str(warning.message) for warning in caught)
        np.testing.assert_allclose(model.predict(frame), expected, atol=1e-9)
    made = pd.DataFrame.sparse.from_spmatrix(scipy.sparse.csr_matrix(x), columns=dense.columns)
    for form in (frame.fillna(0), made):
        result = cosift.fit(form.assign(y=y), response="y", top=5).predict(form)
        np.testing.assert_allclose(result.predictions.predicted, expected, atol=1e-9)


def test_a_sparse_frame_that_may_have_gaps_is_refused(data):
    few_gaps = np.where(data.X > 2, np.nan, data.X)
    zeros_too = np.where(data.X > 0.5, np.nan, np.maximum(data.X, 0))
    for values in (few_gaps, zeros_too):
        frame = sparse_frame(values)
        model = cosift.Regressor(top=3, impute="mean")
        with pytest.raises(cosift.InputError, match="unclear whether they are zeros"):
            model.fit(frame, data.obs.y.to_numpy())
        assert "g0" in model.fit(frame.sparse.to_dense(), data.obs.y.to_numpy()).genes_.index


def test_data_sets_in_the_wrong_place_are_refused(data):
    fitted = cosift.fit(data, "status", top=3)
    for several in ([data, data], (data.to_df(), data.to_df()), {"a": data}, ["a.h5ad", data]):
        for call in (fitted.predict, fitted.model.predict, lambda x: cosift.cv(x, "status")):
            with pytest.raises(cosift.InputError, match="whole data sets.*anndata.concat"):
                call(several)
    for name in ("feature_map", "samples", "include", "exclude"):
        for value in (data, data.obs, [data]):
            with pytest.raises(cosift.InputError, match=f"`{name}` cannot be a table"):
                cosift.fit(data, "status", **{name: value})


def test_a_mistyped_layer_is_refused(data):
    data.layers["counts"] = data.X
    with pytest.raises(cosift.InputError, match="no layer 'count'. For `layer` it offers: counts"):
        cosift.fit(data, "status", layer="count")


def test_shared_with_takes_data_or_genes_as_it_takes_a_file(program, data):
    data.X = np.exp(2 * data.X).round()
    other = data[:5, 1:80].copy()
    expected = cosift.fit(data, "status", top=5, shared_with=program.save(other))
    assert "g0" not in expected.genes.index and "g1" in expected.genes.index
    frame = other.to_df()
    for form in (other, frame, PlainFrame(frame), other.var_names, list(other.var_names)):
        pd.testing.assert_frame_equal(
            cosift.fit(data, "status", top=5, shared_with=form).genes, expected.genes)
    for form, words in [(other.X, "names no genes"), ([other, other], "names no genes"),
                        (["TP53"], "has none of the genes")]:
        with pytest.raises(cosift.InputError, match=words):
            cosift.fit(data, "status", shared_with=form)


def test_a_timedelta_is_read_in_the_unit_of_the_outcome(data):
    weeks = pd.Timedelta(weeks=4)
    data.obs["days"] = 30 * data.obs.time
    data.obs["span"] = pd.to_timedelta(data.obs.days, unit="D")
    model = cosift.Survival(top=3).fit(data.X, {"time": data.obs.span, "event": data.obs.event})
    for times in (weeks, [weeks.to_pytimedelta()], np.array([4], "timedelta64[W]")):
        np.testing.assert_array_equal(model.predict_survival(data.X, times),
                                      model.predict_survival(data.X, 28))
    fitted = cosift.fit(data, time="span", event="event", top=3)
    assert "survival_28" in fitted.predict(data, horizon=weeks).predictions
    with pytest.raises(cosift.InputError, match="unit is unknown"):
        cosift.fit(data, time="days", event="event", top=3).predict(data, horizon=weeks)
