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
    assert list(table.columns) == ["sample", "risk", "survival_0.5", "survival_1", "risk_group",
                                   "method", "repeat", "fold", "time", "event"]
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
    assert "log_rank_p" not in results["ladder"]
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
        assert list(table.get("risk_group", [])) == list(expected.get("risk_group", []))
        for name in table.columns[1:].difference(["risk_group"]):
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
def test_shuffles_part_a_patients_near_equal_outcomes_from_the_patient(cosift, outcome):
    data = make_outcomes(60)[np.repeat(np.arange(60), 2)].copy()
    data.obs_names = [f"s{i}" for i in range(120)]
    data.obs["patient"] = np.arange(120) // 2
    data.obs[["time", "y"]] *= np.random.default_rng(1).uniform(0.99, 1.01, (120, 2))
    run = cosift.results("cv", cosift.save(data), *outcome, "--group-column", "patient", "--folds",
                         3, "--permutations", 9)
    metric = "concordance" if outcome == SURVIVAL else "r2"
    null = run.summary["results"][0]["permutations"]["null"][metric]
    assert np.mean(null) < (0.56 if outcome == SURVIVAL else 0.05) < run.metrics[metric]


def test_a_levels_hazard_ratio_is_that_of_its_indicator(cosift):
    data = make_outcomes()
    data.obs["old"] = (data.obs.age > 60).astype(int)
    data.obs["arm"] = np.where(data.obs.old, "drug", "control")
    by_number, by_level = (
        cosift.results("fit", cosift.save(data), *SURVIVAL, "--param", "rung=2", "--covariates",
                       name).summary["results"][0]["hazard_ratios"] for name in ("old", "arm"))
    assert by_level == {"arm=control": 1, "arm=drug": pytest.approx(by_number["old"], rel=1e-3)}


def test_times_found_by_subtraction_are_tied(cosift):
    data = make_outcomes()
    data.obs["time"] = data.obs.time.round(1) + 0.1
    start = np.random.default_rng(1).uniform(0, 100, 120)
    data.obs["span"] = (start + data.obs.time) - start
    assert data.obs.span.nunique() > data.obs.time.nunique()
    exact, subtracted = (cosift.results("fit", cosift.save(data), "--time", name, "--event",
                                        "event", "--method", "ridge") for name in ("time", "span"))
    assert_same_results(subtracted, exact)


@both_outcomes
def test_samples_without_weight_add_no_evidence(cosift, outcome):
    warned = 0
    for seed in range(12):
        data = make_outcomes(100, 300, seed)[:, 2:].copy()
        data.obs["w"] = (np.arange(100) < 20).astype(int)
        warned += "no signal" in cosift.results("fit", cosift.save(data), *outcome,
                                                "--weight-column", "w").stderr
    assert warned >= 9


def test_a_cap_that_leaves_no_signal_is_pointed_out(cosift):
    data = make_outcomes(100, 1000)
    factor = np.random.default_rng(1).normal(size=100)
    data.X += (0.15 * factor[:, None]).astype(np.float32)
    data.obs["y"] = factor
    assert cosift.results("fit", cosift.save(data), *RESPONSE).summary["warnings"] == []
    assert "Raise --top" in cosift.results("fit", cosift.save(data), *RESPONSE, "--top", 1).stderr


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
    ([*SURVIVAL, "--folds", "120"], ["leaving one out"]),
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
