"""Keyboards, colour-blind readers, paper, odd names and older runs."""

import itertools
import re
import subprocess
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pytest

from page import FAULTS
from runs import AWKWARD, CLASSES

SVG = "{http://www.w3.org/2000/svg}"
# Machado, Oliveira and Fernandes (2009): linear RGB under protan, deutan and tritan vision.
VISIONS = [np.eye(3),
           [[.152, 1.053, -.205], [.115, .786, .099], [-.004, -.048, 1.052]],
           [[.367, .861, -.228], [.280, .673, .047], [-.012, .043, .969]],
           [[1.256, -.077, -.179], [-.078, .931, .148], [.005, .691, .304]]]


def lab(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > .04045, ((rgb + .055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = np.array([[.4124, .3576, .1805], [.2126, .7152, .0722], [.0193, .1192, .9505]])
    xyz = to_xyz @ np.clip(vision @ linear, 0, 1) / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > .008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def texts_of(svg):
    root = ElementTree.fromstring(svg)
    assert root.tag == f"{SVG}svg"
    return {" ".join(label.itertext()) for label in root.iter(f"{SVG}text")}


def test_thirty_classes_are_told_apart(runs, opened):
    page = opened(runs.large_prediction)
    look = "[e.getAttribute('stroke'), e.getAttribute('stroke-dasharray')]"
    looks = page.each("#roc .mark-line path[aria-label]", look)
    assert sorted(page.each("#roc .role-legend-symbol path", look)) == sorted(looks)
    assert page.labels("roc", ".role-legend") == CLASSES
    for vision, ((a, dash), (b, other)) in itertools.product(VISIONS,
                                                             itertools.combinations(looks, 2)):
        assert np.linalg.norm(lab(a, vision) - lab(b, vision)) > (20 if dash == other else 10)

    page.choose("#roc select", CLASSES[0])
    colours = page.each("#roc .mark-line path[aria-label]", "e.getAttribute('stroke')")
    assert page.tips("roc", ".mark-line")[-1] == CLASSES[0]
    assert len(set(colours[:-1])) == 1 and colours[-1] != colours[0]


def test_tab_reaches_every_control_and_enter_saves_a_chart(runs, opened):
    page = opened(runs.awkward.fit)
    count = page.browser.evaluate("""() => {
      const controls = document.querySelectorAll("a, button, input, select, summary, .scroll");
      window.missed = new Set([...controls].filter((e) => e.checkVisibility()));
      addEventListener("focusin", (event) => missed.delete(event.target));
      return missed.size;
    }""")
    page.focus("a")
    for _ in range(count - 1):
        page.browser.do("press", "Tab")
    assert count > 30 and page.browser.evaluate("() => missed.size") == 0

    name, content = page.saved("correlation", "Save as SVG")
    assert name == "correlation.svg" and set(AWKWARD) <= texts_of(content)
    name, content = page.saved("weights", "Save as PNG")
    assert name == "weights-01-script_b.png" and content.startswith(b"\x89PNG")


def test_awkward_names_stay_text(runs, opened):
    page = opened(runs.awkward.fit)
    assert sorted(page.options("#weights select")) == sorted(AWKWARD)
    assert f"class: {AWKWARD[0]}" in page.labels("weights")
    assert set(AWKWARD) <= set(page.column("features", "feature"))
    page.search("features", "<b>x")
    assert page.text("#table-features .count") == "No row matches “<b>x”."
    page.check()

    page = opened(runs.awkward.predict)
    assert sorted(page.labels("roc", ".role-legend")) == sorted(AWKWARD)
    assert set(AWKWARD) <= set(page.column("predictions", "sample"))

    page = opened(runs.awkward.enrich)
    page.choose("#ontology select", AWKWARD[0])
    assert {*AWKWARD[:5], "back\\slash"} <= set(page.labels("ontology"))
    page.check()


def test_the_page_prints_whole(runs, opened, tmp_path):
    page = opened(runs.awkward.fit)
    page.browser.do("pdf", str(tmp_path / "page.pdf"))
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "page.pdf", "-"], text=True)
    letters = "".join(unicodedata.normalize("NFKC", printed).split())  # Undoes ligatures.
    # The last cell of the widest table lies beyond both edges of its box on a screen.
    last = page.each("#table-features tr:last-child td", "e.textContent")
    for words in ["".join(last[2:]), "Showing 100 of 180 rows.", "−log10 p",
                  *page.each("figcaption, dl div:not([hidden]) dd", "e.textContent")]:
        assert "".join(words.split()) in letters
    # Each sheet with rows of the table has its header.
    sheets = [sheet for sheet in printed.split("\f")
              if re.search(r"^g\d+ .* \d+ -?\d\.\d", sheet, re.M)]
    assert len(sheets) > 1 and all("GeneClassRank" in "".join(sheet.split()) for sheet in sheets)
    assert "Save as" not in printed and "Show more" not in printed


def test_a_narrowed_window_gets_charts_that_fit(runs, browser):
    browser.open(runs.awkward.predict.folder / "report.html", 1240)
    browser.do("resize", 360)
    for _ in range(2):  # The event comes with the next frame.
        browser.settle()
    assert browser.evaluate(FAULTS) == []


def test_saved_figures_are_whole_pictures(runs, browser, tmp_path):
    runs.cosift.run("report", runs.awkward.predict.folder, "--figures", tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == {
        "metrics", "roc", "precision_recall", "calibration", "confusion"}
    browser.do("resize", 1240)
    for path in tmp_path.iterdir():
        browser.do("open", path.as_uri())
        assert browser.evaluate(FAULTS) == []


def test_figures_are_written_for_each_class(runs, tmp_path):
    runs.cosift.run("report", runs.awkward.fit.folder, "--figures", tmp_path / "genes")
    weights = sorted((tmp_path / "genes").glob("weights-*.svg"))
    for path, name in zip(weights, sorted(AWKWARD), strict=True):
        assert {f"class: {name}", "weight per SD", *AWKWARD} <= texts_of(path.read_bytes())
    assert set(AWKWARD) <= texts_of((tmp_path / "genes" / "expression.svg").read_bytes())
    runs.cosift.run("report", runs.awkward.enrich.folder, "--figures", tmp_path / "sets")
    assert "back\\slash" in texts_of((tmp_path / "sets" / "ontology.svg").read_bytes())


def test_figures_say_that_they_need_node(runs, tmp_path):
    words = "report", runs.awkward.fit.folder, "--figures", tmp_path / "figures"
    assert "needs Node.js" in runs.cosift.error(*words, env={"PATH": str(tmp_path)})
    assert not (tmp_path / "figures").exists()


@pytest.mark.parametrize("name, place, words", [
    ("version1/fit", "#expression figcaption", "without their names"),
    ("reports/fit", "#weights select", "c12"),
    ("reports/cv", "#roc figcaption", "first method only. This older run stored 12 classes"),
    ("reports/predict", "#table-predictions .controls", "only wrong calls"),
    ("reports/sweep", "#sweep_map svg", "Log loss: lower is better"),
    ("reports/enrich", "#enrichment_bars select", "c12"),
])
def test_runs_of_the_first_release_give_a_report(runs, opened, name, place, words):
    assert words in opened(runs.stored(name)).text(place)
