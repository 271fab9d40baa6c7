"""Strata, studies, offsets and penalty factors reach the engine as the command's options do."""

import numpy as np
import pandas as pd
import pytest

import cosift


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("option, column", [
    ("strata", "site"), ("study_column", "site"), ("offset", "prior")])
def test_a_column_has_its_role_in_every_form(program, data, option, column, tmp_path):
    data.X = 1.1 * data.X.astype(float)  # Then every form is held in double precision.
    data.obs["prior"] = (data.obs.age - 60) / 25
    file, y = program.save(data), data.obs[["time", "event"]]
    outcome = ["--time", "time", "--event", "event"]
    fitted = program.results("fit", file, *outcome, "--top", 5, "--" + option.replace("_", "-"),
                             column)
    scored = program.results("predict", fitted.folder, file, *outcome, "--horizon", 1)
    expected = scored.table("predictions").survival_1
    plain = cosift.Survival(top=5).fit(data, y).predict_survival(data, 1)[:, 0]
    assert np.abs(plain - expected).max() > 1e-3

    frame = data.to_df().join(data.obs[[column]])
    for given in (data, frame.join(y)):
        result = cosift.fit(given, time="time", event="event", top=5, **{option: column})
        assert_close(result.predict(given, horizon=1).predictions.survival_1, expected)
    numbers = pd.factorize(frame[column], sort=True)[0] if column == "site" else frame[column]
    for x, name, apart in [(data, column, None), (frame, column, None),
                           (np.c_[data.X, numbers], -1, None),
                           (data.X, column, data.obs[[column]])]:
        model = cosift.Survival(top=5, **{option: name}).fit(x, y, covariates=apart)
        model.save(tmp_path / "ours.h5")
        for fitted_model in (model, cosift.load(tmp_path / "ours.h5")):
            assert_close(fitted_model.predict_survival(x, 1, apart)[:, 0], expected)
        for weights in (None, np.ones(90)):
            assert_close(model.score(x, y, weights, covariates=apart),
                         scored.metrics["concordance"])


def test_an_offset_is_part_of_the_linear_predictor(data):
    x = data.to_df().astype(float).assign(prior=data.obs.age / 25)
    model = cosift.Regressor(top=5, offset="prior").fit(x, data.obs.y)
    assert model.coef_[-1] == 1
    margins = np.clip(x.to_numpy(), model.low_, model.high_) @ model.coef_ + model.intercept_
    assert_close(margins, model.predict(x))
    with pytest.raises(cosift.InputError, match="prior"):
        model.predict(x.drop(columns="prior"))


def test_studies_are_held_out_in_turn(data):
    result = cosift.cv(data, "status", top=5, study_column="site", folds="study")
    assert list(result.studies.study) == ["x", "y", "z"]
    assert (result.predictions.groupby(data.obs.site.to_numpy()).fold.nunique() == 1).all()


def test_penalty_factors_take_each_usual_form(program, data, tmp_path):
    factors = pd.Series(1.0, data.var_names)
    factors[["g0", "g50", "g1"]] = np.inf, 0, 0.5
    factors.to_csv(file := tmp_path / "factors.tsv", sep="\t", header=False)
    expected = program.results("fit", program.save(data), "--response", "y", "--method", "lasso",
                               "--covariates", "age", "--penalty-factor", file).table("features")
    assert "g50" in set(expected.feature) and "g0" not in set(expected.feature)
    x = data.obs[["age"]].join(data.to_df())
    for form in (file, factors[::-1], dict(factors[factors != 1]), factors.to_numpy(),
                 list(factors), factors.reset_index(drop=True)):
        options = {"method": "lasso", "covariates": ["age"], "penalty_factor": form}
        assert_close(cosift.fit(data, response="y", **options).genes.weight, expected.weight)
        assert_close(cosift.Regressor(**options).fit(x, data.obs.y).genes_.weight, expected.weight)
    by_column = cosift.Regressor("lasso", covariates=["age"], penalty_factor=[9, *factors])
    assert_close(by_column.fit(x, data.obs.y).genes_.weight, expected.weight)
    for wrong, words in [([1, 2], "each of the 120 genes"), (2, "each of the 120 genes"),
                         ({"g1": -1}, "g1"), ({"g1": np.nan}, "g1")]:
        with pytest.raises(cosift.InputError, match=words):
            cosift.fit(data, response="y", method="lasso", penalty_factor=wrong)


def test_the_first_declared_category_is_the_reference(data):
    for levels in (["z", "x", "y"], ["y", "unused", "z", "x"]):
        data.obs["site"] = pd.Categorical(data.obs.site, levels)
        model = cosift.Regressor(top=3, covariates=["site"]).fit(data, data.obs.y)
        assert set(model.result_.covariates.reference) == {levels[0]}
