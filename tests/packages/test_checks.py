"""Objects that would mislead if they were believed."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import ShuffleSplit, cross_val_score

import cosift

pytestmark = pytest.mark.filterwarnings("error::cosift.CosiftWarning",
                                        "ignore:the model was fitted on")


def test_an_index_in_another_order_is_refused(data):
    x, obs = data.to_df(), data.obs
    turned = obs[::-1]
    classifier = cosift.Classifier("ridge").fit(x, obs.status)
    regressor = cosift.Regressor("ridge").fit(x, obs.y)
    survival = cosift.Survival("ridge").fit(x, obs, covariates=obs[["age"]])
    for name, call in [
        ("y", lambda: classifier.fit(x, turned.status)),
        ("y", lambda: classifier.fit(data, turned.status)),
        ("y", lambda: classifier.fit(x[:60], turned.status[:60])),
        ("sample_weight", lambda: classifier.fit(x, obs.status, turned.age)),
        ("groups", lambda: classifier.fit(data.X, obs.status, groups=turned.site)),
        ("covariates", lambda: classifier.fit(x, obs.status, covariates=turned.age)),
        ("y", lambda: classifier.score(x, turned.status)),
        ("sample_weight", lambda: regressor.score(x, obs.y, turned.age)),
        ("y..event..", lambda: survival.fit(data.X, {"time": obs.time, "event": turned.event})),
        ("y", lambda: survival.score(x, turned, obs[["age"]])),
        ("covariates", lambda: survival.predict(x, turned[["age"]])),
    ]:
        with pytest.raises(cosift.InputError, match=f"index of `{name}` .* another order"):
            call()


def test_numbers_in_an_index_may_be_names_or_row_numbers(data):
    x, y = data.to_df(), data.obs.y
    model = cosift.Regressor("ridge")
    ids = np.arange(90) + 1000
    with pytest.raises(cosift.InputError, match="another order"):
        model.fit(x.set_axis(ids.astype(str)), y.set_axis(ids).sort_values())
    with pytest.warns(cosift.CosiftWarning, match="paired the samples by position"):
        model.fit(x.reset_index(drop=True), y.reset_index(drop=True).sort_values())
    expected = model.fit(x, y).coef_
    for labels in (y.reset_index(drop=True), y.set_axis(2 * np.arange(90))):
        for genes in (x, x.reset_index(drop=True)):
            np.testing.assert_array_equal(model.fit(genes, labels).coef_, expected)
    splits = ShuffleSplit(2, random_state=0)
    np.testing.assert_array_equal(
        cross_val_score(model, x, y.reset_index(drop=True), cv=splits, error_score="raise"),
        cross_val_score(model, x, y, cv=splits, error_score="raise"))


def test_survival_columns_that_mislead_are_refused(data):
    x, time, dead = data.to_df(), data.obs.time, data.obs.event == 1
    vital = dead.map({True: "Died of Disease", False: "Living"}).rename("vital")
    model = cosift.Survival("ridge")
    expected = model.fit(x, {"time": time, "event": dead}).coef_
    start = pd.Timestamp("2015-01-01")
    days = pd.to_timedelta(100 * time, unit="D")
    for genes, y, words in [
        (x, {"months": time, "censored": ~dead}, "'censored'.*`event_value`"),
        (x, {"time": time, "event": ~dead, "vital": vital}, "'vital'.*`event_value`"),
        (x.join(vital), {"time": time, "event": ~dead}, "'vital'.*`event_value`"),
        (x, {"time": start + days, "event": dead}, "holds dates"),
        (x, {"time": (start + days).astype("int64"), "event": dead}, "like dates"),
        (x, {"time": time * dead, "event": dead}, "censored samples"),
    ]:
        with pytest.raises(cosift.InputError, match=words):
            model.fit(genes, y)
    np.testing.assert_allclose(model.fit(x, {"time": days, "event": dead}).coef_, expected)
    model.set_params(event_value=False).fit(x.join(vital), {"time": time, "event": ~dead})
    np.testing.assert_array_equal(model.coef_[:-1], expected)


def test_columns_named_like_clinical_facts_are_no_genes(data):
    x, y = data.to_df(), data.obs.y
    wider = pd.concat([data.obs[["site", "age"]], x, data.obs.time.rename("PFI.time")], axis=1)
    plain = cosift.Regressor("ridge").fit(x, y)
    with pytest.warns(cosift.CosiftWarning) as caught:
        model = cosift.Regressor("ridge").fit(wider, y)
        selector = cosift.Selector("variance", top=3).fit(wider)
    assert "'age'" in str(caught[0].message) and "'PFI.time'" in str(caught[1].message)
    assert "Columns read as annotations: site." in model.result_.summary["notes"]
    np.testing.assert_allclose(model.coef_, np.r_[0, 0, plain.coef_, 0], atol=1e-9)
    assert selector.transform(wider).columns.isin(x.columns).all()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        np.testing.assert_allclose(model.predict(wider), plain.predict(x), atol=1e-9)
    kept = cosift.Regressor("ridge", measured=["age", "PFI.time"]).fit(wider, y)
    assert kept.coef_[1] > 0 and kept.score(wider, y) > 0.5


def test_an_estimator_takes_marks_for_missing(data):
    sites = data.obs[["site"]].astype(str).replace("x", "unknown")
    model = cosift.Classifier("ridge", not_missing=["unknown"])
    model.fit(data.X, data.obs.status, covariates=sites)
    assert model.covariate_coef_.columns.str.contains("unknown").any()
    with pytest.raises(cosift.InputError, match="site"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.set_params(missing=["y"]).fit(data.X, data.obs.status, covariates=sites)
    assert list(model.result_.checks) == ["kind", "subject", "action", "message"]


def test_unnamed_donors_are_found_unless_samples_are_independent(data):
    warnings.filterwarnings("ignore", ".*one individual")
    data = data[np.argsort(data.obs.status.to_numpy(), kind="stable")].copy()
    data.obs["donor"] = [f"{status}{k // 3}" for k, status in enumerate(data.obs.status)]
    frame = data.to_df().join(data.obs.donor)
    for independent in (False, True):
        model = cosift.Classifier("ridge", independent=independent)
        for result in (cosift.cv(data, "status", method="ridge", folds=3, independent=independent),
                       model.fit(data, data.obs.status).result_,
                       model.fit(frame, data.obs.status).result_):
            assert ("related_samples" in set(result.checks.kind)) != independent


def test_an_empty_sample_keeps_its_row_and_gets_no_call(data):
    warnings.filterwarnings("ignore", ".*1 empty sample")
    x, y = data.to_df() + 8, data.obs.status
    x.iloc[4] = 0
    model = cosift.Classifier("ridge").fit(x, y)
    assert np.flatnonzero(pd.isna(model.predict(x))).tolist() == [4]
    assert model.score(x, y) == model.score(x.drop("s4"), y.drop("s4"))
