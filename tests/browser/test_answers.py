"""The page answers the reader's question."""

import re

import pandas as pd
import pytest

from runs import CLASSES, LABEL, SURVIVAL

SCORES = {"decision_curve", "roc", "precision_recall", "calibration", "confusion"}
AT_A_TIME = {"survival_calibration", "decision_curve"}
GENES = {"weights", "correlation", "expression"}


def test_the_headline_of_a_cv_names_the_best_method(runs, opened):
    run = runs.of("cv", runs.two_classes, *LABEL, "--method", "random,t-test", "--top", 2,
                  "--panel-sizes", "1:2", "--permutations", 19, "--folds", 3, "--repeats", 2)
    page = opened(run)
    assert page.figures == SCORES | {"frequencies", "panel_curve", "permutations"}
    headline = page.text(".conclusion")
    for words in ["On held-out samples t-test had", "the best AUC of the 2 methods",
                  "Its lead is clear over random", "It beats chance: p = 0.05",
                  "With 19 permutations, p cannot go below 1/20"]:
        assert words in headline
    worse, better = (result["metrics"]["auc"] for result in run.summary["results"])
    [(_, comparison, lead, verdict)] = [row for row in page.rows("differences") if row[0] == "AUC"]
    assert (comparison, verdict) == ("t-test against random", "clearly better")
    assert float(lead.split()[0]) == pytest.approx(better - worse, abs=0.0051)
    calls = page.column("predictions", "call")
    assert calls[0] == "wrong" and calls == sorted(calls, reverse=True)
    assert "of t-test in the first repeat" in page.text("#table-predictions .cut")
    assert sorted(page.tips("roc", ".mark-line")) == ["random", "t-test"]
    assert "the first of 2 repeats" in page.text("#roc figcaption")


def test_the_reader_chooses_a_class_and_one_name_means_one_thing(runs, opened):
    page = opened(runs.fit)
    assert page.options("#weights select") == CLASSES
    page.choose("#weights select", CLASSES[2])
    page.check()
    labels = page.labels("weights")
    assert f"class: {CLASSES[2]}" in labels and "weight per SD" in labels
    genes = runs.fit.table("features")
    own = genes[genes["class"] == CLASSES[2]][:30]
    drawn = [re.match(r"(\w+): weight per SD (\S+),", tip).groups()
             for tip in page.tips("weights", ".mark-symbol")]
    assert [gene for gene, _ in drawn] == list(own.feature)
    assert [float(value) for _, value in drawn] == pytest.approx(list(own.std_weight), rel=0.006)
    page.press("#table-features summary")
    [help_text] = page.each("#table-features dl", "e.innerText")
    assert re.search("Weight per SD std_weight.*per standard deviation", help_text)
    assert re.search(r"Its error per SD std_error.*\(std_weight\)", help_text)


def test_search_and_sort_reach_all_rows(runs, opened):
    page = opened(runs.fit)
    genes = runs.fit.table("features")
    assert page.text("#table-features .count") == "Showing 100 of 1800 rows."
    for is_rising in (True, False):
        page.sort("features", "class_p")
        assert list(map(float, page.column("features", "class_p"))) == list(
            genes.class_p.sort_values(ascending=is_rising)[:100])
    page.search("features", "G59")
    assert sorted(page.column("features", "class")) == CLASSES
    page.search("features", "zzz")
    assert page.column("features", "class") == []
    assert page.text("#table-features .count") == "No row matches “zzz”."


def test_empty_cells_sort_last_and_credible_sets_are_drawn(runs, opened):
    run = runs.of("fit", runs.outcomes, *SURVIVAL, "--method", "susie", "--covariates", "age,site")
    page = opened(run)
    assert page.figures == GENES | {"inclusion", "covariates"}
    assert {"set 1", "set 2", "g0", "g1"} <= set(page.labels("inclusion"))
    for _ in ("rising", "falling"):
        page.sort("covariates", "reference")
        assert page.column("covariates", "reference") == ["x"] * 4 + [""] * 2
    sets = pd.to_numeric(run.table("features").set)
    assert sets.isna().any()
    for is_rising in (True, False):
        page.sort("features", "set")
        assert page.column("features", "set") == [
            "" if pd.isna(k) else str(int(k)) for k in sets.sort_values(ascending=is_rising)]


def test_the_map_of_a_loss_marks_the_lowest(runs, opened):
    run = runs.example("sweep", "--method", "t-test", "--grid", "top=1,2,30", "--folds", 3,
                       "--inner-folds", 2, "--metric", "log_loss")
    page = opened(run)
    assert page.figures == SCORES | {"frequencies", "sweep_map"}
    nested = run.summary["nested"]["metrics"]
    label, (estimate, _) = next(iter(page.tiles.items()))
    assert label == "Log loss" and f"a log loss of {estimate} (95%" in page.text(".conclusion")
    assert float(estimate) == pytest.approx(nested["log_loss"], abs=0.0051)
    assert sorted(page.column("predictions", "sample")) == sorted(
        run.table("predictions")["sample"])
    tops = list(run.table("sweep").sort_values("log_loss").top)
    assert page.column("sweep", "top") == list(map(str, tops))
    assert "Log loss: lower is better" in page.labels("sweep_map")
    [outlined] = page.each("#sweep_map path[stroke-width='3']", "e.getAttribute('aria-label')")
    assert f"top={tops[0]}:" in outlined
    cells = page.each("#sweep_map .mark-rect path[fill^=rgb]", """[
        e.getAttribute('fill').match(/\\d+/g).reduce((a, b) => a + Number(b), 0),
        Number(e.getAttribute('aria-label').match(/top=(\\d+)/)[1])]""")
    assert [top for _, top in sorted(cells)] == tops


def test_a_prediction_of_the_training_samples_warns_and_draws_only_its_groups(runs, opened):
    page = opened(runs.two_risks)
    assert "fitted on some or all of these samples" in page.text("aside")
    assert page.figures == {"kaplan_meier"} | AT_A_TIME
    curves = page.tips("kaplan_meier", ".mark-line")
    assert len(curves) == 2 and page.labels("kaplan_meier", ".role-legend") == curves


@pytest.mark.parametrize("words, figures", [
    (["fit", *SURVIVAL], GENES | {"ladder_curve"}),
    (["fit", "--response", "y", "--method", "lasso"], GENES | {"path_curve", "path_weights"}),
    (["cv", *SURVIVAL, "--method", "ridge,t-test", "--folds", 3, "--permutations", 5],
     {"kaplan_meier", "frequencies", "shuffled"} | AT_A_TIME),
    (["cv", "--response", "y", "--method", "ridge,t-test,random", "--folds", 3],
     {"metrics", "predicted_observed", "frequencies"}),
], ids=["ladder", "lasso", "survival", "continuous"])
def test_the_other_outcomes(runs, opened, words, figures):
    page = opened(runs.of(words[0], runs.outcomes, *words[1:]))
    assert page.figures == figures
    for figure in figures & {"kaplan_meier", "predicted_observed"}:
        assert page.options(f"#{figure} select")[:2] == ["ridge", "t-test"]
