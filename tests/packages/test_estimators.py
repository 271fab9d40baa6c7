import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from support import EXAMPLE, ROOT, read_anndata

import cosift


def expected_failures(estimator):
    reason = "only the ratios of weights matter, and copies of a sample are kept in one fold"
    return {f"check_sample_weight_equivalence_on_{form}_data": reason
            for form in ("dense", "sparse") if not isinstance(estimator, cosift.Selector)}


# The checks have no survival outcome.
@pytest.mark.parametrize("kind", [cosift.Classifier, cosift.Regressor, cosift.Selector])
def test_scikit_learns_checks(kind):
    if "expected_failed_checks" not in inspect.signature(check_estimator).parameters:
        check_estimator(kind())
        return
    expected = expected_failures(kind())
    results = check_estimator(kind(), expected_failed_checks=expected)
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == (
        set(expected))


def test_the_readme_and_the_manual_run(tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    golub = read_anndata(EXAMPLE)
    for page in ("README.md", "docs/python.md", "drivers/python/README.md"):
        names = {"X": golub.to_df(), "y": golub.obs.label, "X_new": golub.to_df()[:3]}
        blocks = re.findall("```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        exec("".join(blocks), names)
        assert "M27891_at" in set(names["model"].genes_.feature)


def test_a_pipeline_is_tuned_and_pickled(data):
    pipeline = make_pipeline(cosift.Selector("variance", top=110), cosift.Survival())
    pipeline.set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"survival__top": [2, 50]}, cv=3, error_score="raise")
    x = data.to_df() * np.r_[2, 2, np.ones(118)]
    search.fit(x, data.obs[["time", "event"]])
    assert search.best_score_ > 0.65
    again = pickle.loads(pickle.dumps(search.best_estimator_))
    assert set(again[-1].genes_.feature[:2]) == {"g0", "g1"}
    np.testing.assert_array_equal(again.predict(x), search.predict(x))


@pytest.mark.parametrize("labels", [
    [10, 2], [False, True], [1.0, 0.0], ["NA", "unknown"], ["a", "A"], ["x,y", "z\\"],
    ["c10", "c2", "C1"], [-1, -999, 7],
])
@pytest.mark.parametrize("options", [{}, {"method": "sbl", "calibrate": True}])
def test_coefficients_and_classes_follow_scikit_learn(data, labels, options, tmp_path):
    y = np.array(labels)[pd.qcut(data.obs.y, len(labels)).cat.codes]
    x = data.X.astype(float)
    model = cosift.Classifier(**options).fit(x, y)
    assert list(model.classes_) == sorted(labels) and model.score(x, y) > 0.6
    margins = np.clip(x, model.low_, model.high_) @ model.coef_.T + model.intercept_
    if len(labels) == 2:
        np.testing.assert_allclose(margins[:, 0], model.decision_function(x), atol=1e-9)
    np.testing.assert_array_equal(
        model.classes_[(margins[:, 0] > 0).astype(int) if len(labels) == 2 else margins.argmax(1)],
        model.predict(x))
    model.save(tmp_path / "model.h5")
    loaded = cosift.load(tmp_path)
    assert loaded.classes_.tolist() == sorted(labels)
    np.testing.assert_array_equal(loaded.predict_proba(x), model.predict_proba(x))
    np.testing.assert_array_equal(loaded.coef_, model.coef_)


def test_weights_are_spread_over_genes_that_share_a_name(data):
    x = data.to_df().astype(float).rename(columns={"g5": "g0"})
    model = cosift.Regressor(top=3, duplicates="mean").fit(x, data.obs.y)
    assert model.coef_[0] == model.coef_[5] != 0
    merged = x.to_numpy().copy()
    merged[:, [0, 5]] = merged[:, [0, 5]].mean(axis=1, keepdims=True)
    margins = np.clip(merged, model.low_, model.high_) @ model.coef_ + model.intercept_
    np.testing.assert_allclose(margins, model.predict(x), atol=1e-9)


def test_genes_are_found_by_name_and_never_guessed_in_silence(data, tmp_path):
    x = data.to_df()
    model = cosift.Regressor(top=5).fit(x, data.obs.y)
    expected = model.predict(x)
    np.testing.assert_array_equal(model.predict(x.iloc[:, ::-1]), expected)
    with pytest.warns(cosift.CosiftWarning, match="no gene names"):
        np.testing.assert_array_equal(model.predict(data.X), expected)
    with pytest.raises(cosift.InputError, match="lacks 1 of the model's .* g0"):
        model.predict(x.drop(columns="g0"))
    model.save(tmp_path / "named.h5")
    with pytest.raises(cosift.InputError, match="finds its genes by name"):
        cosift.load(tmp_path / "named.h5").predict(data.X)
    cosift.Regressor(top=5).fit(data.X, data.obs.y).save(tmp_path / "unnamed.h5")
    unnamed = cosift.load(tmp_path / "unnamed.h5")
    np.testing.assert_array_equal(unnamed.predict(data.X), expected)
    numbered = pd.DataFrame(data.X).add_prefix("x").iloc[:, ::-1]
    np.testing.assert_array_equal(unnamed.predict(numbered), expected)
    with pytest.warns(cosift.CosiftWarning, match="go by position"):
        unnamed.predict(x)
    for predict in (unnamed.predict, lambda narrow: cosift.predict(unnamed, narrow)):
        with pytest.raises(cosift.InputError, match="119 features"):
            predict(data.X[:, 1:])


def test_a_selector_finds_its_genes_by_name_even_if_they_are_numbers(data):
    x = data.to_df().set_axis(range(1000, 1120), axis=1)
    selector = cosift.Selector(top=5).fit(x)
    np.testing.assert_array_equal(selector.transform(x.iloc[:, ::-1]),
                                  data.X[:, selector.ranking_ <= 5])
    with pytest.raises(cosift.InputError, match="lacks"):
        selector.transform(x.drop(columns=int(selector.genes_.feature.iloc[0])))


def test_a_model_keeps_its_layer(data):
    data.layers["real"], data.X = data.X, data.X[::-1].copy()
    fitted = cosift.fit(data, response="y", layer="real")
    np.testing.assert_array_equal(fitted.model.predict(data),
                                  fitted.predict(data).predictions.predicted)
    assert fitted.model.score(data, data.obs.y) > 0.3


def test_covariates_groups_and_weights_reach_the_engine(data):
    data.obs["patient"] = np.arange(90) // 3
    data.obs["w"] = 1 + np.arange(90) % 4
    expected = cosift.fit(data, response="y", covariates=["age"], groups="patient", weights="w")
    expected = expected.predict(data).predictions.predicted
    more = {"groups": data.obs.patient, "sample_weight": data.obs.w}
    apart = cosift.Regressor().fit(data.X, data.obs.y, covariates=data.obs[["age"]], **more)
    np.testing.assert_allclose(apart.predict(data.X, data.obs[["age"]]), expected, atol=1e-9)
    x = np.c_[data.obs.age, data.X]
    for form in (x, pd.DataFrame(x), scipy.sparse.csr_matrix(x)):
        within = cosift.Regressor(covariates=[0]).fit(form, data.obs.y, **more)
        np.testing.assert_allclose(within.predict(form), expected, atol=1e-9)
    limited = np.clip(x, within.low_, within.high_)
    np.testing.assert_allclose(limited @ within.coef_ + within.intercept_, expected, atol=1e-9)
    assert within.covariate_coef_.x0[0] == pytest.approx(1 / 25, rel=0.6)
    plain = cosift.Regressor(covariates=[0]).fit(x, data.obs.y)
    assert np.abs(plain.predict(x) - expected).max() > 1e-3


def test_a_tiny_cohort_gives_one_model_in_any_order_and_with_any_seed(data):
    x, y = data.X[:19, :4], data.obs.y[:19].to_numpy()
    forwards = cosift.Regressor().fit(x, y).coef_
    assert forwards.any()
    np.testing.assert_allclose(cosift.Regressor(random_state=7).fit(x[::-1], y[::-1]).coef_,
                               forwards, atol=1e-9)


def test_samples_without_weight_are_absent(data):
    used = (data.obs.grade != "é").to_numpy()
    weighed = cosift.Classifier().fit(data.X, data.obs.grade, sample_weight=used * 1.0)
    without = cosift.Classifier().fit(data.X[used], data.obs.grade[used])
    np.testing.assert_allclose(weighed.coef_, without.coef_, atol=1e-9)


def test_nullable_and_boolean_columns_are_taken(data):
    sick = data.obs.status == "sick"
    expected = cosift.Classifier().fit(data.X, sick).coef_
    for y in (sick.astype("boolean"), sick.astype("Int64"), sick.astype("category")):
        model = cosift.Classifier(categorical=[], n_jobs=np.int64(-1))
        np.testing.assert_allclose(model.fit(data.X, y, np.ones(90, bool)).coef_, expected,
                                   atol=1e-9)


def test_survival_takes_each_usual_form_of_y(data):
    time, event = data.obs.time.to_numpy(), data.obs.event.to_numpy()
    forms = [np.rec.fromarrays([event == 1, time], names="dead,days"), np.c_[time, event],
             {"event": np.where(event, "dead", "alive"), "time": time}]
    expected = cosift.Survival(top=5).fit(data.X, data.obs)
    for y in forms:
        np.testing.assert_array_equal(cosift.Survival(top=5).fit(data.X, y).coef_, expected.coef_)
    coded = np.c_[time, event + 1]
    assert cosift.Survival(top=5, event_value=2).fit(data.X, coded).score(data.X, coded) == (
        expected.score(data.X, data.obs))
    late, early = expected.predict_survival(data.X, [2, 0.5]).T
    assert (late < early).all()
    assert (np.argsort(early) == np.argsort(-expected.predict(data.X))).all()
    with pytest.raises(cosift.InputError):
        cosift.Survival().fit(data.X, np.c_[event, time])


def test_a_weight_in_a_survival_score_counts_as_copies_do(data):
    y = data.obs[["time", "event"]].round(1).add({"time": 0.1, "event": 0}).reset_index(drop=True)
    x = data.X.round()  # Times and risks both have ties.
    model = cosift.Survival(top=2).fit(x, y)
    weights = np.arange(90) % 4
    copies = np.repeat(np.arange(90), weights)
    weighted = model.score(x, y, sample_weight=weights)
    assert weighted == pytest.approx(model.score(x[copies], y.to_numpy()[copies]), abs=1e-12)
    assert abs(weighted - model.score(x, y)) > 1e-3
    for wrong in (weights[1:], -weights, weights * np.nan):
        with pytest.raises(cosift.InputError, match="`sample_weight` needs"):
            model.score(x, y, sample_weight=wrong)


def test_predictions_are_checked_against_training(data):
    x = data.to_df()
    model = cosift.Classifier("ridge").fit(x, data.obs.status)
    with pytest.warns(cosift.CosiftWarning, match="It knows the values of 3 of 3"):
        model.predict(x[:3].set_axis(["a", "b", "c"]))
    with pytest.raises(cosift.InputError, match="`rescale='none'`"):
        model.predict(x + 9)
    np.testing.assert_allclose(model.predict_proba(x + 9, rescale="cohort"), model.predict_proba(x),
                               atol=1e-4)
    assert len(model.predict(x + 9, rescale="none")) == len(x)
    x.iloc[1] = 0
    assert model.predict(x)[1] is None and np.isnan(model.predict_proba(x)[1]).all()
