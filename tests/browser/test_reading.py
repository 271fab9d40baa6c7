"""The page is in the reader's order and words, and nothing on it is out of reach."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from page import FAULTS
from runs import LABEL
from support import make_cohort


def numbers_in(text):
    return [float(word) for word in re.findall(r"-?[\d.]+", text)]


def test_a_survival_cv_answers_a_clinician_in_order(runs, opened):
    run = runs.clinical
    page = opened(run)
    questions = ["What about the data?", "How well does it predict?",
                 "Does it hold in every study?", "Is it calibrated?",
                 "Would it help a decision?", "Which genes?",
                 "What do the covariates contribute?", "Which samples?", "How was it done?"]
    assert page.each("h2", "e.textContent") == questions
    assert page.each("nav a", "e.firstChild.textContent.trim()") == questions
    assert page.each(":is(.table, .stack) ~ figure", "e.id") == []
    assert page.text(".conclusion strong").startswith("On held-out samples the model of genes and")

    genes, alone = run.summary["results"]
    estimate, interval = page.tiles["Concordance"]
    expected = [genes["metrics"]["concordance"], *genes["intervals"]["concordance"]]
    assert numbers_in(estimate + interval[12:]) == pytest.approx(expected, abs=0.0051)
    header, concordance, *_ = page.rows("scores")
    assert header == ["Figure", "genes and age", "age alone"] and concordance[0] == "Concordance"
    assert numbers_in(concordance[1]) == pytest.approx(expected, abs=0.0051)
    [lead] = [row for row in page.rows("differences") if row[0] == "Concordance"]
    assert lead[1] == "genes and age against age alone"
    assert numbers_in(lead[2])[0] == pytest.approx(
        expected[0] - alone["metrics"]["concordance"], abs=0.0051)
    assert not [label for label in page.each("th, td:first-child", "e.textContent") if "_" in label]

    calls = run.table("predictions").query("method == 'ladder'").set_index("sample")
    listed = calls.loc[page.column("predictions", "sample")]
    assert list(map(float, page.column("predictions", "survival_2"))) == list(listed.survival_2)
    surprises = np.abs(np.array(page.column("predictions", "deviance_residual"), float))
    assert list(surprises) == sorted(surprises, reverse=True)
    page.choose("#table-horizons select[name=method]", "genes and age")
    at_risk = np.array(page.column("horizons", "at_risk"), int).reshape(2, 3).sum(axis=1)
    assert list(at_risk) == [(calls.time >= 0.5).sum(), (calls.time >= 2).sum()]

    assert [tip.split(":")[0] for tip in page.tips("studies", ".mark-symbol")] == [
        "x, n = 40", "y, n = 40", "z, n = 40", "(pooled)"]
    assert numbers_in(page.column("studies", "estimate")[-1]) == pytest.approx(
        [alone["pooled"][key] for key in ("estimate", "low", "high")], abs=0.0051)
    page.choose("#survival_calibration select", "2")
    assert "time: 2" in page.labels("decision_curve")
    assert set(page.tips("decision_curve", ".mark-line")) == {
        "genes and age", "age alone", "treat all", "treat none"}
    page.press("#table-survival_calibration summary")
    shares = page.column("survival_calibration", "observed")
    assert {len(numbers_in(cell)) for cell in shares} == {3}
    page.press("nav a", text="Which samples?")
    assert page.each("#samples", "e.getBoundingClientRect().top < innerHeight / 2") == [True]
    page.check()


def test_the_clinical_charts_are_saved_too(runs, browser, tmp_path):
    runs.cosift.run("report", runs.clinical.folder, "--figures", tmp_path)
    browser.do("resize", 1240)
    for stem, words in [("survival_calibration-2", "age alone"),
                        ("decision_curve-0_5", "treat all"), ("studies-ladder", "(pooled)"),
                        ("covariates", "hazard ratio"), ("metrics", "Concordance")]:
        path = tmp_path / f"{stem}.svg"
        assert words in set(ElementTree.parse(path).getroot().itertext())
        browser.do("open", path.as_uri())
        assert browser.evaluate(FAULTS) == []


def test_a_model_of_all_genes_shows_its_leaders_and_sure_calls_keep_their_digits(runs, opened):
    run = runs.of("cv", runs.cd4.path, *LABEL, "--folds", 3, "--param", "rung=40")
    page = opened(run)
    assert "kept all 40 genes" in page.text(".conclusion")
    assert {"mean weight per SD", "share of folds among the 30 largest"} <= set(
        page.labels("frequencies"))
    sizes = {int(re.search(r"(\d+) samples", tip)[1]): width for tip, width in page.each(
        "#calibration .mark-symbol path[aria-label]", "[e.ariaLabel, e.getBBox().width]")}
    widths = [sizes[count] for count in sorted(sizes)]
    assert widths == sorted(widths) and widths[-1] > 2 * widths[0]

    shown = page.browser.evaluate(
        "() => [0.999998, 0.9996, 1, 1 - 1e-12, 1.003, 0.25].map(shownText)")
    assert shown == ["0.999998", "0.9996", "1", ">0.999999", "1.003", "0.25"]
    cells = page.each("#table-predictions td.n", "[Number(e.title), e.textContent]")
    assert all((value == 1) == (text == "1") for value, text in cells)


def test_genes_are_found_by_name_and_keep_their_names_in_view(runs, opened):
    page = opened(runs.cd4.fit)
    page.choose("#weights select", "CD4 T")
    page.choose("#table-features select[name=class]", "CD4 T")
    drawn = [tip.split(":")[0] for tip in page.tips("weights", ".mark-symbol")]
    assert drawn == page.column("features", "feature")[:30] and drawn[0] == "CD44"
    assert len(page.each("#weights .mark-rule.role-mark line", "1")) == 3

    page.choose("#table-features select[name=class]", "")
    page.search("features", "cd4")
    found = page.column("features", "feature")
    assert found[:3] == ["CD4"] * 3 and set(found[3:9]) == {"CD40", "CD44"} and len(found) > 70

    assert page.each("#table-features .sideways", "e.checkVisibility()") == [True]
    offsets = page.each("#table-features .scroll", """(e.scrollLeft = 200,
        [e.scrollLeft, e.querySelector("td").getBoundingClientRect().left -
         e.getBoundingClientRect().left])""")
    assert offsets[0][0] > 0 and offsets[0][1] == pytest.approx(1, abs=1)


def test_after_back_the_controls_agree_with_what_is_shown(runs, opened, tmp_path):
    page = opened(runs.cd4.fit)
    page.choose("#weights select", "CD4 T")
    page.choose("#table-features select[name=class]", "CD4 T")
    page.search("features", "g1")
    (tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8><p>Elsewhere")
    page.leave_and_return(tmp_path / "other.html")
    [drawn, typed, listed] = page.each(
        "#weights select, #table-features :is(input, select)", "e.value")[:3]
    assert f"class: {drawn}" in page.labels("weights")
    assert set(page.column("features", "class")) == (
        {listed} if listed else {"B", "CD4 T", "CD4+ memory"})
    assert bool(typed) == ("matching" in page.text("#table-features .count"))
    assert f">class: {drawn}<" in page.saved("weights", "Save as SVG")[1].decode()


def test_a_panel_has_its_formula_and_is_set_against_the_whole_model(runs, opened):
    data = make_cohort(80, 300)
    data.X[::2] += 0.3
    run = runs.of("fit", runs.cosift.save(data), *LABEL, "--top", 2)
    page = opened(run)
    assert "better than this panel" in page.text(".conclusion")
    assert page.tiles["Suggested size"][0] == str(run.summary["results"][0]["suggested_size"])
    assert all(gene in page.text("#genes #table-formula tbody") for gene in run.weights.index)
