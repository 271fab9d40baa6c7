"""What the caller names or passes beside X comes back, or is used, as it was meant."""

import warnings

import numpy as np
import pandas as pd
import pytest

import cosift


@pytest.mark.parametrize("classes", [[2, 10], [False, True], [0.2, 0.1 + 0.2],
                                     np.float32([0.1, 0.3])], ids=str)
def test_classes_keep_their_type_in_tables(data, classes):
    data.obs["sick"] = np.asarray(classes)[(data.obs.status == "sick") * 1]
    fitted = cosift.fit(data[:60], "sick")
    for result in (cosift.cv(data, "sick", folds=3), fitted.predict(data[60:], label="sick")):
        table = result.predictions
        truth = data.obs.sick[table.index]
        assert (table.label == truth).all() and (table.predicted == truth).mean() > 0.6
    cosift.annotate(query := data[60:].copy(), fitted)
    assert list(query.obs.predicted) == list(table.predicted)


def test_a_label_that_is_no_number_stays_beside_those_that_are(data):
    data.obs["Kind"] = pd.factorize(data.obs.grade)[0]
    fitted = cosift.fit(data[:60], "kind")
    assert set(fitted.genes["class"]) == set(fitted.model.genes_["class"]) == {0, 1, 2}
    query = data[60:].copy()
    query.obs["Kind"] = ["other", *query.obs.Kind[1:]]
    table = fitted.predict(query, label="kind").predictions
    assert list(table.label) == list(query.obs.Kind) and (table.predicted == table.label).any()


def test_genes_that_are_numbers_index_the_data(data):
    x = data.to_df().set_axis(range(1000, 1120), axis=1)
    fitted = cosift.fit(x.assign(y=data.obs.y), response="y", top=2)
    estimator = cosift.Regressor(top=2).fit(x, data.obs.y)
    for table in (estimator.genes_, fitted.genes, fitted.model.genes_):
        assert sorted(x[table.index].columns) == [1000, 1001]


def test_a_decomposed_accent_stays_the_callers(data):
    naive = "nai\u0308ve"
    y = np.where(data.obs.status == "sick", naive, "memory")
    model = cosift.Classifier().fit(data.X, y)
    assert list(model.classes_) == ["memory", naive] and model.score(data.X, y) > 0.7
    x = data.to_df().rename(columns={"g0": naive})
    assert cosift.Selector("variance").fit(x).ranking_[0] >= 1


@pytest.mark.parametrize("names", [[f"x{j + 1}" for j in range(120)],
                                   [f"V{120 - j}" for j in range(120)]], ids=["from 1", "reversed"])
def test_names_that_look_like_positions_are_names(data, names):
    frame = data.to_df().set_axis(names, axis=1)
    stored = cosift.fit(frame.assign(y=data.obs.y), response="y", top=2).model
    assert stored.score(frame.iloc[:, ::-1], data.obs.y) > 0.4
    with pytest.raises(cosift.InputError, match="finds its genes by name"):
        stored.predict(data.X)


def test_a_table_of_covariates_is_not_replaced_by_obs(data):
    table = -data.obs[["age"]]
    model = cosift.Regressor().fit(data, data.obs.y, covariates=table)
    expected = cosift.Regressor().fit(data.X, data.obs.y, covariates=table).predict(data.X, table)
    np.testing.assert_allclose(model.predict(data, table), expected, atol=1e-9)
    assert model.score(data, data.obs.y, covariates=table) == pytest.approx(
        1 - np.mean((data.obs.y - expected) ** 2) / np.var(data.obs.y))
    with pytest.raises(cosift.InputError, match="needs 'age' in `covariates`"):
        model.predict(data)
    with pytest.raises(cosift.InputError, match="uses no column of `covariates`"):
        cosift.Regressor().fit(data, data.obs.y).predict(data, table)
    with pytest.raises(cosift.InputError, match="both in X and in `covariates`"):
        cosift.Regressor(covariates=["age"]).fit(data, data.obs.y).predict(data, table)
    with pytest.raises(cosift.InputError, match="another order"):
        model.score(data.X, data.obs.y, covariates=table[::-1])


def test_the_third_argument_of_score_is_the_weight(data):
    y, weights = data.obs[["time", "event"]], 1 + np.arange(90) % 5
    model = cosift.Survival().fit(data.X, y)
    weighted = model.score(data.X, y, sample_weight=weights)
    assert model.score(data.X, y, weights) == weighted != model.score(data.X, y)


def test_levels_are_weighed_against_their_reference(data):
    table = data.obs[["site"]]
    model = cosift.Regressor(top=2).fit(data.X, data.obs.y, covariates=table)
    effects = model.result_.covariates.query("model == 'with genes'").set_index("covariate").weight
    weights = model.covariate_coef_.iloc[0]
    assert weights.to_dict() == pytest.approx({"site=x": 0, **effects})
    linear = np.clip(data.X, model.low_, model.high_) @ model.coef_ + model.intercept_
    np.testing.assert_allclose(linear + weights["site=" + table.site.astype(str)],
                               model.predict(data.X, table), atol=1e-6)


def test_numbers_that_are_no_numeric_column_are_not_dropped_in_silence(data):
    x = data.to_df()
    with_commas = [f"{value:.2f}".replace(".", ",") for value in x.g0]
    for column in (pd.Categorical((x.g0 > 0) * 1), with_commas):
        with pytest.warns(cosift.CosiftWarning, match="cannot be chosen: g0"):
            cosift.Regressor().fit(x.assign(g0=column), data.obs.y)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*cannot be chosen")
        model = cosift.Regressor().fit(x.assign(batch=pd.Categorical(np.arange(90) % 3)),
                                       data.obs.y)
        cosift.predict(model, (x + 0.1).assign(sick=pd.Categorical(np.arange(90) % 2)))


def test_indexes_with_other_names_get_a_warning(data):
    with pytest.warns(cosift.CosiftWarning, match="by position, though at position 0"):
        cosift.Regressor().fit(data.to_df(), data.obs.y.add_suffix("-01A"))


def test_a_selector_gives_a_frame_of_an_anndata_if_asked(data):
    selector = cosift.Selector("variance", top=5).set_output(transform="pandas").fit(data)
    pd.testing.assert_frame_equal(selector.transform(data), selector.transform(data.to_df()))
