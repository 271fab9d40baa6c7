"""Calibration, the signature beside the covariates, and the formula, mostly against R."""

import numpy as np
import pandas as pd
import pytest

from reference_r import run_r
from support import make_cohort, make_outcomes, with_gaps

SURVIVAL = "--time", "time", "--event", "event"
OUTCOMES = {"survival": SURVIVAL, "classes": ("--label", "label"), "number": ("--response", "y")}


def patients(seed, rows=240):
    """Events tie with each other and with censorings."""
    data = make_outcomes(rows, 20, seed)
    data.obs["time"] = np.ceil(data.obs.time * 10) / 10
    data.obs["label"] = np.where(data.obs.y > 0.3, "ill", "fit")
    return data


def validated(cosift, outcome, *words, ranks=0):
    model = cosift.results("fit", cosift.save(patients(0)), *outcome, "--top", 4, *words)
    horizons = ["--horizon", "0.5,1.2"] if outcome == SURVIVAL else []
    return model, cosift.results("predict", model.folder, cosift.save(patients(1)), *outcome,
                                 *horizons, ranks=ranks)


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_survival_figures_are_those_of_survival_and_riskregression(cosift, ranks):
    run = validated(cosift, SURVIVAL, ranks=ranks)[1]
    peer = run_r("""
        library(survival)
        times <- c(0.5, 1.2)
        risks <- 1 - as.matrix(p[c("survival_0.5", "survival_1.2")])
        score <- riskRegression::Score(list(risks), Surv(time, event) ~ 1, p, times = times,
                                       null.model = FALSE)
        model <- coxph(Surv(time, event) ~ risk, p, ties = "breslow")
        curve <- summary(survfit(Surv(time, event) ~ 1, p), times)
        data.frame(observed = curve$surv, expected = 1 - colMeans(risks),
                   brier = score$Brier$score$Brier, auc = score$AUC$score$AUC,
                   brier_error = score$Brier$score$se, observed_error = curve$std.err,
                   slope = coef(model)[[1]], hazards = cox.zph(model)$table[1, "p"])
        """, p=run.table("predictions"))
    entry = run.summary["results"][0]
    for name in ["observed", "expected", "brier", "auc"]:
        np.testing.assert_allclose([run.metrics[f"{name}_{t}"] for t in (0.5, 1.2)], peer[name],
                                   atol=1e-6)
    assert run.metrics["calibration_slope"] == pytest.approx(peer.slope[0], abs=1e-6)
    assert entry["proportional_hazards_p"] == pytest.approx(peer.hazards[0], abs=1e-6)
    low, high = entry["intervals"]["brier_1.2"]
    assert run.metrics["brier_1.2"] * np.log(high / low) / 3.92 == pytest.approx(
        peer.brier_error[1], rel=0.02)
    low, high = entry["intervals"]["observed_1.2"]
    assert (high - low) / 3.92 == pytest.approx(peer.observed_error[1], rel=0.03)


def test_the_slopes_of_classes_and_responses_are_those_of_glm(cosift):
    classes, number = (validated(cosift, OUTCOMES[kind])[1] for kind in ("classes", "number"))
    peer = run_r("""data.frame(slope = c(
        coef(glm(label == "ill" ~ qlogis(p_ill), binomial, a, epsilon = 1e-12))[[2]],
        coef(lm(response ~ predicted, b))[[2]]))""",
                 a=classes.table("predictions"), b=number.table("predictions")).slope
    np.testing.assert_allclose([run.metrics["calibration_slope"] for run in (classes, number)],
                               peer, atol=1e-6)
    table = classes.table("predictions")
    assert classes.metrics["observed"] == pytest.approx((table.label == "ill").mean())
    assert classes.metrics["expected"] == pytest.approx(table.p_ill.mean())


@pytest.mark.parametrize("kind", ["classes", "survival"])
def test_net_benefit_is_true_positives_less_false_ones_at_the_thresholds_odds(cosift, kind):
    run = validated(cosift, OUTCOMES[kind], ranks=2)[1]
    curve = run.stored("decision_curve")
    if kind == "survival":
        curve = curve[curve.horizon == 1.2]
    peer = run_r("""
        has_time <- "time" %in% names(p)
        risk <- if (has_time) 1 - p$survival_1.2 else p$p_ill
        cases_among <- function(treated) {
          if (!has_time) return(mean(treated$label == "ill"))
          fit <- survival::survfit(survival::Surv(time, event) ~ 1, treated)
          1 - summary(fit, 1.2, extend = TRUE)$surv
        }
        data.frame(benefit = mapply(function(method, threshold) {
          treated <- method == "treat all" | risk >= threshold
          if (!any(treated)) return(0)
          cases <- cases_among(p[treated, ])
          mean(treated) * (cases - (1 - cases) * threshold / (1 - threshold))
        }, curve$method, curve$threshold))
        """, p=run.table("predictions"), curve=curve)
    assert list(curve.method.value_counts()) == [49, 49]
    np.testing.assert_allclose(curve.net_benefit, peer.benefit, atol=1e-9)


def test_cv_gives_the_slope_within_its_folds(cosift):
    run = cosift.results("cv", cosift.save(patients(0)), *SURVIVAL, "--folds", 4, ranks=2)
    peer = run_r("""library(survival); data.frame(slope = coef(coxph(
        Surv(time, event) ~ risk + strata(fold), p, ties = "breslow")))""",
                 p=run.table("predictions"))
    assert run.metrics["calibration_slope"] == pytest.approx(peer.slope[0], abs=1e-6)
    assert 0.6 < run.metrics["auc_0.5"] < 1, "a round time near the median is scored unasked"
    assert "miscalibrated" not in run.summary["conclusion"]


def test_a_sweep_gives_the_survival_of_its_nested_folds(cosift):
    run = cosift.results("sweep", cosift.save(patients(0)), *SURVIVAL, "--method", "ridge",
                         "--grid", "variance=0.1,1", "--folds", 3)
    metrics = run.summary["nested"]["metrics"]
    assert metrics["expected_0.5"] == pytest.approx(metrics["observed_0.5"], abs=0.04)


def test_the_report_calls_a_covariate_by_its_whole_name(cosift):
    first, second = patients(0), patients(1)
    for data in (first, second):
        data.obs["age>=60"] = np.where(data.obs.age >= 60, "old", "young")
    model = cosift.results("fit", cosift.save(first), *SURVIVAL, "--covariates", "age>=60")
    run = cosift.results("predict", model.folder, cosift.save(second), *SURVIVAL)
    cosift.run("report", run.folder)
    assert "genes and age&gt;=60" in (run.folder / "report.html").read_text()


def test_predict_compares_with_the_covariates_alone(cosift):
    model, run = validated(cosift, SURVIVAL, "--covariates", "age", ranks=2)
    whole, alone = run.summary["results"]
    age = model.summary["results"][0]["covariates"][""]["age"]
    peer = run_r(f"""
        library(survival)
        p$genes <- scale(p$risk - {age!r} * p$age)
        model <- summary(coxph(Surv(time, event) ~ genes + age, p, ties = "breslow"))
        data.frame(ratio = model$conf.int[1, c(1, 3, 4)],
                   alone = concordance(Surv(time, event) ~ age, p, reverse = TRUE)$concordance)
        """, p=run.table("predictions").assign(age=patients(1).obs.age.values))
    assert alone["method"] == "covariates"
    assert alone["metrics"]["concordance"] == pytest.approx(peer.alone[0], abs=1e-9)
    np.testing.assert_allclose([whole["signature"][end] for end in ("estimate", "low", "high")],
                               peer.ratio, rtol=1e-6)
    assert list(run.table("covariates").covariate) == ["(signature)", "age"]
    for metric in ["concordance", "brier_1.2", "auc_1.2"]:
        assert alone["paired_differences"][metric]["difference"] == pytest.approx(
            alone["metrics"][metric] - whole["metrics"][metric])
    assert alone["paired_differences"]["concordance"]["high"] < 0


def scores_by_hand(model, data):
    """From signature.tsv alone, with a column for each class."""
    values = data.to_df().astype(float).join(pd.get_dummies(data.obs, prefix_sep="="))
    values["(intercept)"] = 1
    return pd.DataFrame({
        target: np.clip(values[terms.feature].to_numpy(float), terms.low.to_numpy(float),
                        terms.high.to_numpy(float)) @ terms.weight.to_numpy()
        for target, terms in model.table("signature").groupby("class")})


def test_survival_follows_from_the_signature_and_the_baseline(cosift):
    model, run = validated(cosift, SURVIVAL, "--covariates", "age", "--strata", "site")
    table, new = run.table("predictions"), patients(1)
    score = scores_by_hand(model, new)[""]
    np.testing.assert_allclose(score, table.risk, atol=1e-9)
    baseline = model.table("baseline").query("time <= 1.2").groupby("stratum").survival.last()
    np.testing.assert_allclose(baseline[list(new.obs.site)].values ** np.exp(score),
                               table["survival_1.2"], atol=1e-9)
    cuts = model.summary["results"][0]["risk_cuts"]
    assert list(table.risk_group) == list(
        pd.cut(score, [-np.inf, *cuts, np.inf], labels=["low", "middle", "high"]))


def test_probabilities_follow_from_the_signature(cosift):
    model, run = validated(cosift, OUTCOMES["classes"], "--covariates", "site", "--calibrate")
    np.testing.assert_allclose(1 / (1 + np.exp(-scores_by_hand(model, patients(1)).ill)),
                               run.table("predictions").p_ill, atol=1e-9)
    data = make_cohort(90, classes=("a", "b", "c"))
    model = cosift.fit(data)
    odds = np.exp(scores_by_hand(model, data))
    table = cosift.results("predict", model.folder, cosift.save(data)).table("predictions")
    np.testing.assert_allclose(odds.a / odds.sum(axis=1), table.p_a, atol=1e-9)


@pytest.mark.parametrize("method", ["ladder", "lasso"])
def test_risk_groups_are_those_of_training(cosift, method):
    model = cosift.results("fit", cosift.save(patients(0)), *SURVIVAL, "--method", method)
    new = patients(1, 600)

    def groups(data):
        return cosift.results("predict", model.folder, cosift.save(data)).table(
            "predictions").set_index("sample").risk_group

    every = groups(new)
    assert every.value_counts(normalize=True).between(0.25, 0.42).all()
    assert set(groups(new[(every == "high").values].copy())) == {"high"}


def test_the_methods_of_predict_describe_the_model(cosift):
    model, run = validated(cosift, SURVIVAL)
    assert run.summary["methods"].startswith(
        f"We applied a model of {len(model.weights)} genes, fitted on 240 samples, to 240 samples")


def test_each_weight_has_its_own_standard_error(cosift):
    data = patients(0)
    data.X[:, 0] *= 10
    table = with_gaps(cosift.results("fit", cosift.save(data), *SURVIVAL, "--method",
                                     "ridge").table("features")).set_index("feature")
    assert table.weight_std_error.g0 == pytest.approx(table.std_error.g0 / data.X[:, 0].std(),
                                                      rel=1e-2)


def test_a_horizon_beyond_follow_up_is_not_scored(cosift):
    model = cosift.results("fit", cosift.save(patients(0)), *SURVIVAL)
    new = patients(1)
    new.obs["time"] = new.obs.time.clip(upper=1)
    run = cosift.results("predict", model.folder, cosift.save(new), *SURVIVAL, "--horizon", "0.5,2")
    assert "no sample is followed beyond 1, so the probabilities at 2 cannot" in run.stderr
    assert "brier_0.5" in run.metrics and "brier_2" not in run.metrics


def test_the_reference_is_the_first_declared_level(cosift):
    data = patients(0)
    data.obs["site"] = pd.Categorical(data.obs.site, ["unused", "z", "x", "y"])
    path, imported = cosift.save(data), cosift.new_path(".h5ad")
    cosift.run("import", path, "-o", imported)
    for file in (path, imported):
        table = cosift.results("fit", file, *SURVIVAL, "--covariates", "site").table("covariates")
        assert set(table.reference) == {"z"} and set(table.covariate) == {"site=x", "site=y"}


def test_chemotherapy_before_rituximab_is_too_gloomy_for_patients_who_had_it(cosift, public):
    before, after = (public / "cohorts" / f"dlbcl_{name}.h5ad" for name in ("chop", "rchop"))
    model = cosift.results("fit", before, *SURVIVAL)
    run = cosift.results("predict", model.folder, after, *SURVIVAL, "--horizon", 5)
    assert run.metrics["expected_5"] < 0.55 and run.metrics["observed_5"] > 0.65
    assert "miscalibrated: survival to 5 is predicted as" in run.summary["conclusion"]
