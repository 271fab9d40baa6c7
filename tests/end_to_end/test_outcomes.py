"""Survival and continuous outcomes, through every command."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from support import assert_same_results, make_outcomes, write_gene_sets

SURVIVAL = "--time", "time", "--event", "event"
RESPONSE = "--response", "y"
both_outcomes = pytest.mark.parametrize("outcome", [SURVIVAL, RESPONSE], ids=["cox", "gaussian"])


@pytest.fixture
def cohort(cosift):
    return cosift.save(make_outcomes())


def concordance(table):
    won = pairs = 0
    for _, fold in table.groupby("fold"):
        time, event, risk = (fold[name].values for name in ("time", "event", "risk"))
        comparable = (event[:, None] == 1) & (
            (time[:, None] < time) | (time[:, None] == time) & (event == 0))
        pairs += comparable.sum()
        won += (comparable * (np.sign(risk[:, None] - risk) + 1) / 2).sum()
    return won / pairs


@both_outcomes
def test_ladder_is_the_default_and_finds_the_genes_at_any_rank_count(cosift, cohort, outcome):
    fit = cosift.results("fit", cohort, *outcome, "--top", 5)
    assert fit.summary["results"][0]["method"] == fit.summary["options"]["method"] == "ladder"
    assert fit.summary["outcome"] == ("survival" if outcome == SURVIVAL else "continuous")
    assert fit.summary["warnings"] == []
    genes = fit.table("features")
    assert set(genes.feature[:2]) == {"g0", "g1"} and len(genes) <= 5
    assert fit.weights.g0 > 0 > fit.weights.g1
    assert set(genes["class"]) == {""} and (genes.p[:2] < 1e-3).all()
    if outcome == SURVIVAL:
        np.testing.assert_allclose(genes.hazard_ratio, np.exp(genes.std_weight))
    for ranks in (2, 3):
        assert_same_results(cosift.results("fit", cohort, *outcome, "--top", 5, ranks=ranks), fit)


def test_survival_is_scored_within_folds_beside_the_covariates_alone(cosift, cohort):
    words = ("cv", cohort, *SURVIVAL, "--method", "ladder,lasso,t-test", "--covariates", "age",
             "--folds", 4, "--horizon", "0.5,1")
    run = cosift.results(*words, ranks=2)
    table = run.table("predictions")
    assert list(table.columns) == ["sample", "risk", "survival_0.5", "survival_1", "method",
                                   "repeat", "fold", "time", "event"]
    alive = table[table["survival_0.5"] > 0]
    assert (alive["survival_1"] < alive["survival_0.5"]).all()
    results = {result["method"]: result for result in run.summary["results"]}
    assert list(results) == ["ladder", "lasso", "t-test", "covariates"]
    for method, result in results.items():
        low, high = result["intervals"]["concordance"]
        assert low < result["metrics"]["concordance"] < high
        assert result["metrics"]["concordance"] == pytest.approx(
            concordance(table[table.method == method]))
    assert results["covariates"]["paired_differences"]["concordance"]["high"] < 0
    assert results["ladder"]["log_rank_p"] < 1e-4
    events = table[table.method == "ladder"].groupby("fold").event.sum()
    assert events.max() - events.min() <= 1
    assert_same_results(cosift.results(*words, "--teams", 1, ranks=3), run)


def test_a_response_is_scored_as_scikit_learn_does(cosift, cohort):
    run = cosift.results("cv", cohort, *RESPONSE, "--folds", 5, ranks=2)
    table = run.table("predictions")
    predicted = table.predicted.astype(float)
    assert run.metrics["r2"] == pytest.approx(metrics.r2_score(table.response, predicted))
    assert run.metrics["rmse"] ** 2 == pytest.approx(
        metrics.mean_squared_error(table.response, predicted))
    assert run.metrics["correlation"] == pytest.approx(predicted.corr(table.response))
    assert run.metrics["r2"] > 0.4


@both_outcomes
def test_a_stored_model_predicts_as_its_fold_did(cosift, outcome):
    data = make_outcomes()
    data.obs["half"] = np.arange(120) // 60
    data.obs["w"] = 1 + np.arange(120) % 3
    words = *outcome, "--covariates", "age", "--weight-column", "w", "--top", 10
    horizon = ("--horizon", 0.7) if outcome == SURVIVAL else ()
    folds = cosift.results("cv", cosift.save(data), *words, *horizon, "--fold-column", "half")
    model = cosift.results("fit", cosift.save(data[:60].copy()), *words, ranks=2).folder
    new = cosift.save(data[60:].copy())
    scored = cosift.results("predict", model, new, *outcome, *horizon, ranks=3)
    plain = cosift.results("predict", model, new, *horizon).table("predictions")
    expected = folds.table("predictions").query("method == 'ladder'")[60:]
    for table in (plain, scored.table("predictions")):
        for name in table.columns[1:]:
            np.testing.assert_allclose(table[name].astype(float), expected[name].astype(float),
                                       rtol=1e-6, atol=1e-9)
    assert scored.metrics.get("concordance", 1) > 0.6 and scored.metrics.get("r2", 1) > 0.3
    assert "the model predicts" in cosift.error("predict", model, new, "--label", "site", "-o", "o")


@both_outcomes
def test_shuffled_outcomes_give_chance(cosift, cohort, outcome):
    run = cosift.results("cv", cohort, *outcome, "--folds", 3, "--permutations", 12, ranks=2)
    null = run.summary["results"][0]["permutations"]["null"]
    assert run.metrics["p_value"] == pytest.approx(1 / 13)
    if outcome == SURVIVAL:
        assert np.mean(null["concordance"]) == pytest.approx(0.5, abs=0.04)
    else:
        assert -0.1 < np.mean(null["r2"]) < 0.02


@both_outcomes
def test_a_sweep_chooses_by_the_outcomes_metric(cosift, cohort, outcome):
    run = cosift.results("sweep", cohort, *outcome, "--grid", "top=1,5", "--folds", 3,
                         "--inner-folds", 2, ranks=2)
    metric = "concordance" if outcome == SURVIVAL else "r2"
    assert run.summary["nested"]["params"] == {"metric": metric}
    assert run.summary["best"] == run.table("sweep")[metric].idxmax() == 1
    assert metric in cosift.error("sweep", cohort, *outcome, "--grid", "top=1,5", "--metric", "auc",
                                  "-o", "o")


def test_enrich_takes_the_genes_of_a_survival_model(cosift, cohort):
    fit = cosift.results("fit", cohort, *SURVIVAL, "--top", 2)
    sets = write_gene_sets(cosift.folder, {"harm": range(0, 50, 10), "rest": range(1, 50)})
    table = cosift.results("enrich", fit.folder, "--sets", sets).table("enrichment")
    assert table.query("list == 'up'").iloc[0][["set", "genes"]].tolist() == ["harm", "g0"]


@pytest.mark.parametrize("alive, dead, words", [
    (False, True, []), ("Alive", "Dead", []), ("0:LIVING", "1:DECEASED", []),
    (1, 2, ["--event-value", 2])])
def test_any_spelling_of_the_events_gives_the_same_model(cosift, cohort, alive, dead, words):
    data = make_outcomes()
    data.obs["event"] = np.where(data.obs.event == 1, dead, alive)
    ridge = *SURVIVAL, "--method", "ridge"
    fit = cosift.results("fit", cosift.save(data), *ridge, *words)
    assert f"the event is '{dead}'".lower() in fit.stdout.lower()
    assert_same_results(fit, cosift.results("fit", cohort, *ridge))


def test_a_table_with_ties_a_time_of_zero_and_gaps(cosift):
    data = make_outcomes()
    data.obs["time"] = data.obs.time.round(1)
    assert (data.obs.time == 0).any()
    table = pd.concat([data.obs[["time", "event"]], data.to_df().astype(float)], axis=1)
    table.loc[["s3", "s9"], "time"] = table.loc["s5", "event"] = np.nan
    table.to_csv(cosift.folder / "gaps.csv")
    table.dropna().to_csv(cosift.folder / "whole.csv")
    fit = cosift.results("fit", "gaps.csv", *SURVIVAL, ranks=2)
    assert "left out 3 samples" in fit.stderr and fit.summary["features"] == 50
    assert_same_results(fit, cosift.results("fit", "whole.csv", *SURVIVAL))
    facts = json.loads(cosift.run("inspect", "gaps.csv", *SURVIVAL, "--json").stdout)
    assert (facts["events"], facts["unlabelled"]) == (table.dropna().event.sum(), 3)
    scored = cosift.results("predict", fit.folder, "gaps.csv", *SURVIVAL)
    assert "did not score 3 samples" in scored.stderr and len(scored.table("predictions")) == 120


@pytest.mark.parametrize("words, expected", [
    (["--time", "time"], ["Add --event"]),
    ([*SURVIVAL, *RESPONSE], ["one outcome"]),
    (["--time", "time", "--event", "coded"], ["'coded'", "--event-value"]),
    (["--time", "y", "--event", "event"], ["'y'", "negative"]),
    (["--time", "time", "--event", "zero"], ["'zero'", "no event"]),
    (["--time", "time", "--event", "rare"], ["'rare'", "3 events", "Set --folds to 3"]),
    ([*SURVIVAL, "--folds", "loo"], ["leaving one out"]),
    ([*SURVIVAL, "--fold-column", "event"], ["all events are in one fold"]),
    ([*SURVIVAL, "--method", "sbl"], ["sbl", "ladder", "lasso"]),
    ([*SURVIVAL, "--covariates", "age,event"], ["the outcome itself"]),
    ([*SURVIVAL, "--calibrate"], ["--calibrate is for classes"]),
    ([*SURVIVAL, "--panel-sizes", "1:5"], ["--top"]),
    ([*SURVIVAL, "--horizon", "-1"], ["--horizon"]),
    ([*SURVIVAL, "--weight-column", "zero"], ["--weight-column"]),
    ([*RESPONSE, "--horizon", "1"], ["--horizon is for a survival model"]),
    (["--response", "site"], ["'site'", "--label"]),
    (["--response", "zero"], ["'zero'", "varies"]),
    (["--label", "y"], ["--response"]),
])
def test_unsound_outcomes_name_the_cause_and_the_mend(cosift, words, expected):
    data = make_outcomes()
    data.obs["coded"] = data.obs.event + 1
    data.obs["zero"] = 0
    data.obs["rare"] = (np.arange(120) < 3).astype(int)
    message = cosift.error("cv", cosift.save(data), *words, "-o", "out", ranks=2)
    assert all(part in message for part in expected), message


def test_a_horizon_past_the_last_event_is_pointed_out(cosift, cohort):
    model = cosift.results("fit", cohort, *SURVIVAL).folder
    assert "unit" in cosift.results("predict", model, cohort, "--horizon", 1825).stderr
