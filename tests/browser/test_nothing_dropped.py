"""Every class appears, and whatever is cut is cut evenly and said."""

import re
from collections import Counter

import pytest

from runs import CLASSES, LABEL, RARE


def test_a_large_prediction_keeps_every_class_and_every_wrong_call(runs, opened):
    run = runs.large_prediction
    page = opened(run)
    for figure in ("roc", "precision_recall", "calibration"):
        assert sorted(page.tips(figure, ".mark-line")) == CLASSES
    assert {f"{name} ({k + 1})".replace(" ", "") for k, name in enumerate(CLASSES)} <= {
        label.replace(" ", "") for label in page.labels("confusion")}
    counts = [tip.rsplit(": ")[-1] for tip in page.tips("confusion")]
    assert page.labels("confusion", ".mark-text.role-mark") == counts
    assert re.fullmatch(r"This page holds 20000 of the 21000 rows\..*wrong calls.*"
                        r"predictions.tsv has all\.", page.text("#table-predictions .cut"))
    assert page.options("#table-predictions select[name=label]") == ["", *CLASSES]

    calls = run.table("predictions")
    assert dict(zip(page.column("calls", "predicted"), map(int, page.column("calls", "samples")))
                ) == {name: (calls.predicted == name).sum() for name in CLASSES}
    wrong = calls[calls.predicted != calls.label]
    assert len(wrong) > 100 and f"It made {len(wrong)} wrong calls." in page.text(".conclusion")
    assert page.column("predictions", "sample") == list(wrong["sample"][
        wrong.confidence.sort_values(ascending=False).index[:100]])
    page.press("#table-predictions input[type=checkbox]", " ")
    while not page.each("#table-predictions .more", "e.hidden")[0]:
        page.press("#table-predictions .more")
    assert sorted(page.column("predictions", "sample")) == sorted(wrong["sample"])
    assert set(page.each("#table-predictions tbody tr", "e.className")) == {"wrong"}

    page.press("#table-predictions input[type=checkbox]", " ")
    page.sort("predictions", "probability")
    sureness = calls.filter(like="p_").max(axis=1)
    assert page.column("predictions", "sample") == list(calls["sample"][sureness.argsort()[:100]])


def test_a_table_too_large_for_the_page_is_cut_evenly(runs, opened):
    run = runs.wide_fit
    assert (run.folder / "report.html").stat().st_size < 5e6
    page = opened(run)
    cut = re.fullmatch(r"This page holds (\d+) of the 45000 rows\. They are the leading ones of "
                       r"each class\. features.tsv has all\.", page.text("#table-features .cut"))
    held = int(cut[1])
    assert page.text("#table-features .count") == f"Showing 100 of {held} rows on this page."
    assert page.column("features", "class")[:30] == CLASSES
    page.sort("features", "rank")
    page.sort("features", "rank")
    assert int(page.column("features", "rank")[0]) == -(-held // 30)


def test_the_heat_map_has_every_class_and_names_its_samples(runs, opened):
    page = opened(runs.fit)
    data = runs.cohort
    cells = [re.fullmatch(r"(g\d+) in (.*): (.*)", tip).groups() for tip in page.tips("expression")]
    values = data.to_df()
    assert [float(value) for *_, value in cells] == pytest.approx(
        [values.at[sample, gene] for gene, sample, _ in cells], rel=0.006)
    samples = {sample for _, sample, _ in cells}
    counts = Counter(data.obs.label[list(samples)])
    assert counts.pop(RARE) == 3 and len(counts) == 29 and set(counts.values()) <= {5, 6}
    labels = page.labels("expression")
    assert samples <= set(labels) and all(name in " ".join(labels) for name in CLASSES)
    saved = page.saved("expression", "Save as SVG")[1].decode()
    assert "(continued)" in saved and "…" not in saved
    caption = page.text("#expression figcaption")
    assert "150 of the 1200 samples" in caption
    genes = {gene for gene, *_ in cells}
    if page.is_phone:
        assert f"{len(genes)} of its 40 genes fit at this width" in caption
    else:
        assert {f"g{k}" for k in range(30)} <= genes


def test_enrichment_has_every_class_and_the_headline_term(runs, opened):
    run = runs.enrichment
    page = opened(run)
    name, target, term = re.search(r"The strongest, for the (\w+) list of class (.*), was (\S+) ",
                                   page.text(".conclusion")).groups()
    tests = run.table("enrichment")
    best = tests.sort_values("p", kind="stable").iloc[0]
    assert (name.replace("whole", "all"), target, term) == (best.list, best["class"], best.set)
    shown = list(zip(page.column("enrichment", "class"), page.column("enrichment", "set")))
    assert (target, term) in shown and {name for name, _ in shown} == set(tests["class"])
    assert tests["class"].nunique() > 25
    assert f"holds {(tests.overlap > 0).sum()} of the {len(tests)} rows" in page.text(
        "#table-enrichment .cut")

    assert f"class: {target}" in page.labels("enrichment_bars")
    assert "all classes together" in page.labels("ontology")
    assert any(label.startswith(f"{target}, ") for label in page.labels("ontology"))
    assert "the whole list, up or down" in page.text("#ontology figcaption")
    page.choose("#ontology select", CLASSES[1])
    for figure in ("ontology", "enrichment_bars"):
        assert f"class: {CLASSES[1]}" in page.labels(figure)
    own = tests[(tests["class"] == CLASSES[1]) & (tests.list == "all")].iloc[0]
    assert own.set in page.labels("ontology")
    assert page.tips("enrichment_bars")[0].startswith(own["name"])


def test_select_shows_its_clusters(runs, opened):
    run = runs.example("select", "--method", "ucmaufs,jelsr", "--clusters", 3)
    page = opened(run)
    assert page.figures == {"cluster_sizes", "cluster_map", "clustering", "mds", "spectrum",
                            "convergence", "correlation", "expression"}
    best = max(run.summary["results"], key=lambda result: result["metrics"]["accuracy"])
    assert f"{best['method']} matched them best" in page.text(".conclusion")
    own = run.metrics
    assert page.tiles["Nearest-neighbour accuracy"][0] == f"{own['neighbour_accuracy']:.2f}"
    assert {"k-means accuracy", "Its SD over runs", "k-means accuracy, mean over sizes"} <= {
        row[0] for row in page.rows("ranking")}
    assert "nearest-neighbour accuracy" in page.labels("clustering")
    assert len(page.each("#clustering .mark-area path", "1")) == 6
    assert "into 3 clusters" in page.text(".conclusion")
    page.choose("#cluster_sizes select", "jelsr")
    page.choose("#table-clusters select[name=method]", "jelsr")
    clusters = run.table("clusters").query("method == 'jelsr'")
    listed = zip(page.column("clusters", "cluster"), page.column("clusters", "sample"))
    expected = sorted(f"{k} {name}" for k, name in zip(clusters.cluster, clusters["sample"]))
    assert sorted(map(" ".join, listed)) == sorted(page.tips("cluster_map")) == expected
    pairs = Counter(zip(page.column("clusters", "label"), page.column("clusters", "cluster")))
    assert sorted(page.tips("cluster_sizes")) == sorted(
        f"samples {label}, cluster {k}: {count}" for (label, k), count in pairs.items())


def test_each_method_of_a_cv_has_each_class(runs, opened):
    run = runs.of("cv", runs.many, *LABEL, "--method", "t-test,ridge", "--top", 10, "--folds", 3)
    page = opened(run)
    assert page.each("#roc select[name=method]", "e.value") == ["ridge"]
    assert page.options("#frequencies select[name=class]") == CLASSES
    page.choose("#frequencies select[name=class]", CLASSES[1])
    assert page.tips("frequencies")[0] == "g1: frequency 1, raises, leading 1"
    page.choose("#roc select[name=method]", "t-test")
    assert sorted(page.tips("roc", ".mark-line")) == CLASSES
    calls = run.table("predictions").query("method == 't-test'")
    assert {tip for tip in page.tips("confusion") if not tip.endswith(": 0")} == {
        f"known class {label}, predicted {call}: {count}"
        for (label, call), count in Counter(zip(calls.label, calls.predicted)).items()}
