"""Thresholds, unassigned samples, and the figures of the calls."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit

from reference_r import run_r
from support import assert_same_results, make_cohort, make_outcomes

pytestmark = pytest.mark.with_sbl

RIDGE = "--method", "ridge"


def cohort(rows=120, classes=("normal", "tumour", "normal")):
    data = make_cohort(rows, 30, classes)
    data.X[:, :3] += np.random.default_rng(1).normal(0, 1.5, (rows, 3))
    data.obs["batch"] = np.arange(rows) % 5
    return data


def counts(predictions, target):
    """Each rate's hits and trials."""
    called = predictions[predictions.predicted != ""]
    ill, said = called.label == target, called.predicted == target
    return {name: ((ill == said)[base].sum(), base.sum()) for name, base in
            dict(sensitivity=ill, specificity=~ill, ppv=said, npv=~said).items()}


def wilson(hits, trials):
    return tuple(stats.binomtest(hits, trials).proportion_ci(method="wilson"))


@pytest.mark.parametrize("words", [[], ["--threshold", 0.2], ["--unassigned", 0.9]])
def test_the_rates_are_those_of_the_calls(cosift, words):
    run = cosift.cv(cohort(), *RIDGE, *words)
    predictions, result = run.table("predictions"), run.summary["results"][0]
    for name, (hits, trials) in counts(predictions, "tumour").items():
        assert run.metrics[name] == pytest.approx(hits / trials)
        assert result["intervals"][name] == pytest.approx(wilson(hits, trials))
    called = predictions[predictions.predicted != ""]
    assert run.metrics["accuracy"] == pytest.approx((called.predicted == called.label).mean())
    assert result["confusion"] == pd.crosstab(called.label, called.predicted).values.tolist()
    cut = words[1] if "--threshold" in words else 0.5
    assert (called.predicted == "tumour").equals(called.p_tumour >= cut)
    if "--unassigned" in words:
        sure = predictions[["p_normal", "p_tumour"]].max(axis=1) >= 0.9
        assert (predictions.predicted != "").equals(sure) and 0.2 < sure.mean() < 0.9
        assert run.metrics["assigned"] == pytest.approx(sure.mean())
        assert "of samples that it called" in run.summary["conclusion"]


def test_the_intervals_count_only_the_samples_with_a_call(cosift):
    run = cosift.cv(cohort(), *RIDGE, "--unassigned", 0.97)
    called = run.table("predictions").query("predicted != ''")
    assert called.label.nunique() == 2 and len(called) < 40
    low, high = run.summary["results"][0]["intervals"]["balanced_accuracy"]
    plain = run.summary["results"][0]["intervals"]["accuracy"]
    assert high - low > 0.9 * (plain[1] - plain[0])


def test_each_of_several_classes_has_its_rates(cosift):
    run = cosift.cv(cohort(classes=("a", "b", "c")), *RIDGE, "--unassigned", 0.6)
    for target, rates in run.summary["results"][0]["by_class"].items():
        for name, (hits, trials) in counts(run.table("predictions"), target).items():
            assert list(rates[name].values()) == pytest.approx(
                [hits / trials, *wilson(hits, trials)])
    assert list(run.summary["results"][0]["by_class"]) == ["a", "b", "c"]


@pytest.mark.parametrize("rule, more", [
    ("youden", []), ("sensitivity:0.9", []), ("specificity:0.95", []), ("youden", ["--calibrate"]),
    ("sensitivity:0.9", ["--balance"])])
def test_a_chosen_threshold_comes_from_inner_folds(cosift, rule, more):
    """With five groups, the five inner folds are the groups."""
    path = cosift.save(cohort())
    folds = cosift.cv(path, *RIDGE, "--fold-column", "batch").table("predictions")
    run = cosift.fit(path, *RIDGE, "--group-column", "batch", "--threshold", rule, *more, ranks=3)
    result = run.summary["results"][0]
    scale = result.get("calibration", {"tumour": dict(slope=1, offset=0)})["tumour"]
    odds = scale["slope"] * logit(folds.p_tumour.values) + scale["offset"] + np.log(
        2 if "--balance" in more else 1)
    ill = (folds.label == "tumour").values
    cuts = np.convolve(np.sort(odds), [0.5, 0.5], "valid")
    called = odds >= cuts[:, None]
    sensitivity, specificity = called[:, ill].mean(1), (~called)[:, ~ill].mean(1)
    merit = {"youden": sensitivity + specificity - 1e-6 * abs(sensitivity - specificity),
             "sensitivity:0.9": (sensitivity >= 0.9) * (specificity + 1e-6 * sensitivity),
             "specificity:0.95": (specificity >= 0.95) * (sensitivity + 1e-6 * specificity)}[rule]
    assert result["threshold"] == pytest.approx(expit(cuts[merit.argmax()]), rel=1e-5)


def test_predict_uses_the_stored_threshold_unless_told(cosift):
    path = cosift.save(cohort())
    model = cosift.fit(path, "--method", "lasso", "--threshold", "sensitivity:0.95")
    stored = model.summary["results"][0]["threshold"]
    assert stored < 0.3
    for words, cut in ([], stored), (["--threshold", 0.6], 0.6), (["--rescale", "cohort"], stored):
        run = cosift.results("predict", model.folder, path, "--label", "label", *words, ranks=2)
        predictions = run.table("predictions")
        assert (predictions.predicted == "tumour").equals(predictions.p_tumour >= cut)
        assert run.summary["results"][0]["threshold"] == cut
        hits, trials = counts(predictions, "tumour")["sensitivity"]
        assert run.metrics["sensitivity"] == pytest.approx(hits / trials)
    unsure = cosift.results("predict", model.folder, path, "--unassigned", 0.8)
    assert f"{(unsure.table('predictions').predicted == '').sum()} unassigned" in unsure.stdout
    assert "cosift fit" in cosift.error("predict", model.folder, path, "--label", "label",
                                        "--threshold", "youden", "-o", "out")


def test_held_out_labels_do_not_move_their_threshold(cosift):
    data = cohort()
    words = *RIDGE, "--fold-column", "batch", "--threshold", "youden"
    run = cosift.cv(data, *words)
    assert_same_results(cosift.cv(data, *words, ranks=3), run)
    before = run.summary["results"][0]["thresholds"]
    data.obs.loc[data.obs.batch == 0, "label"] = "tumour"
    after = cosift.cv(data, *words).summary["results"][0]["thresholds"]
    assert after[0] == before[0] and after[1:] != before[1:]


@pytest.mark.parametrize("classes, words, cause", [
    (2, ["--threshold", "1.5"], "between 0 and 1"), (2, ["--threshold", "0"], "between 0 and 1"),
    (2, ["--threshold", "sensitivity:90"], "sensitivity:0.9"),
    (2, ["--threshold", "best"], "youden"), (2, ["--threshold", "sensitivity"], "sensitivity:0.9"),
    (3, ["--threshold", "youden"], "two classes"), (2, ["--unassigned", "0.4"], "from 0.5 to 1"),
    (2, ["--unassigned", "1"], "from 0.5 to 1"), (2, ["--unassigned", "80"], "--unassigned"),
    (0, ["--threshold", "0.5"], "for classes"), (0, ["--unassigned", "0.7"], "for classes")])
def test_bad_values_are_refused(cosift, classes, words, cause):
    data = cosift.save(make_cohort(classes=tuple("abc"[:classes])) if classes else make_outcomes())
    outcome = ["--label", "label"] if classes else ["--response", "y"]
    assert cause in cosift.error("cv", data, *outcome, *words, "-o", "out")


@pytest.mark.parametrize("rows, every", [(30, 8), (90, 3)])
def test_a_paired_difference_of_aucs_is_that_of_proc(cosift, rows, every):
    run = cosift.cv(cohort(rows, ("tumour", *["normal"] * (every - 1))), "--method",
                    "ridge,variance", "--top", 8, "--folds", 4)
    scores = run.table("predictions").pivot(index=["sample", "label"], columns="method",
                                            values="p_tumour")
    peer = run_r("""
        curve <- function(p) pROC::roc(scores$label, p, direction = "<", quiet = TRUE)
        test <- pROC::roc.test(curve(scores$variance), curve(scores$ridge), method = "delong")
        data.frame(end = test$conf.int[1:2])""", scores=scores.reset_index())
    paired = run.summary["results"][1]["paired_differences"]["auc"]
    assert [paired["low"], paired["high"]] == pytest.approx(list(peer.end), abs=1e-9)


def test_own_folds_and_groups_say_what_the_intervals_count(cosift):
    path = cosift.save(cohort())
    folds = cosift.cv(path, *RIDGE, "--fold-column", "batch")
    groups = cosift.cv(path, *RIDGE, "--fold-column", "batch", "--group-column", "batch")
    assert folds.table("predictions").equals(groups.table("predictions"))
    for run, words in (folds, "add --group-column"), (groups, "count the 5 groups"):
        assert words in run.stdout + run.stderr
        assert words in (run.folder / "report.html").read_text()
