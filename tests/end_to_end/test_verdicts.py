"""What a run's headline claims, and which genes and samples its report lists."""

import re

import numpy as np
import pandas as pd
import pytest

from support import make_cohort, make_outcomes, write_gene_sets


def test_noise_beats_neither_chance_nor_its_rival(cosift):
    data = make_cohort(60, seed=3)
    data.X = np.random.default_rng(0).normal(size=data.shape).astype(np.float32)
    words = "--method", "ridge,t-test", "--top", 3, "--folds", 3
    assert "does not clearly beat chance" in cosift.cv(data, *words).summary["conclusion"]

    summary = cosift.cv(data, *words, "--permutations", 39).summary
    best = max(summary["results"], key=lambda result: result["metrics"]["auc"])
    headline = summary["conclusion"]
    assert f"samples {best['method']} had" in headline and "lead is not clear" in headline
    assert "does not clearly beat chance" in headline and "cannot go below 1/40" in headline
    nulls = np.max([result["permutations"]["null"]["auc"] for result in summary["results"]], axis=0)
    expected = (1 + (nulls >= best["metrics"]["auc"] - 1e-9).sum()) / 40
    said = re.search(r"or (\S+) allowing for the choice of the best method", headline)
    assert float(said[1]) == pytest.approx(expected, abs=0.0051)


def test_methods_that_agree_are_tied(cosift, small):
    run = cosift.cv(small, "--method", "ridge,t-test", "--top", 30, "--folds", 3,
                    "--permutations", 3)
    assert "in a tie with t-test" in run.summary["conclusion"]
    assert "too few to show that it beats chance" in run.summary["conclusion"]


def test_the_heat_map_has_the_same_samples_on_any_ranks(cosift):
    data = cosift.save(make_cohort(400, classes=("a", "b", "c")))
    drawn = []
    for ranks in (0, 3):
        cells = cosift.fit(data, "--method", "ridge", ranks=ranks).stored("expression")
        drawn.append([list(cells["sample"]), list(cells.value)])
    assert drawn[0] == drawn[1] and len(set(drawn[0][0])) == 150


def test_a_joint_models_genes_have_their_own_classes_and_ranks(cosift):
    data = make_cohort(90, 60, ("a", "b", "c"))
    data.obs["part"] = np.arange(90) // 30
    run = cosift.cv(data, "--param", "rung=60", "--fold-column", "part")
    genes = run.table("features").set_index("feature")
    markers = genes.loc[["g0", "g1", "g2"]]
    assert list(markers["class"]) == list(markers.raises) == list("abc")
    assert f"kept all 60 genes, with the largest weights on {', '.join(genes.index[:5])}." in (
        run.summary["conclusion"])
    fits = [cosift.fit(data[data.obs.part != k].copy(), "--param", "rung=60") for k in range(3)]
    folds = pd.concat([fit.table("features").assign(k=k) for k, fit in enumerate(fits)],
                      ignore_index=True)
    sizes = folds.std_weight.abs().groupby([folds.k, folds["class"]])
    folds["leads"] = sizes.rank(ascending=False) <= 30
    means = folds.groupby(["feature", "class"])[["std_weight", "leads"]].mean()
    assert genes["class"].to_dict() == means.std_weight.abs().unstack().idxmax(axis=1).to_dict()
    own = means.loc[list(zip(genes.index, genes["class"]))]
    np.testing.assert_allclose(genes.mean_std_weight, own.std_weight, atol=1e-6)
    np.testing.assert_allclose(genes.leading, own.leads)


def test_survival_samples_are_listed_by_their_deviance_residuals(cosift):
    data = make_outcomes()
    data.obs["time"] = data.obs.time.round(1) + 0.1
    run = cosift.results("cv", cosift.save(data), "--time", "time", "--event", "event",
                         "--method", "ridge", "--folds", 3, "--strata", "site")
    listed = run.stored("predictions")
    time, event, factor = listed.time.values, listed.event.values, np.exp(listed.risk.values)
    site = data.obs.site[listed["sample"]].values.astype(str)
    lasts = (time[None] >= time[:, None]) & (site[None] == site[:, None])
    expected = factor * (lasts.T @ (event / (lasts @ factor)))
    excess = event - expected
    residuals = np.sign(excess) * np.sqrt(-2 * (excess + np.log(np.where(event, expected, 1))))
    np.testing.assert_allclose(listed.deviance_residual, residuals, atol=1e-9)
    assert len(listed) == 120 and listed.deviance_residual.abs().is_monotonic_decreasing


def test_a_panel_that_falls_short_says_so_and_how_to_do_better(cosift):
    data = make_cohort(100, 600)
    data.X[:, :2] = data.X[:, 2:4][::-1]
    data.X[::2, :40] += 0.8
    run = cosift.fit(data, "--top", 2)
    rungs = run.table("ladder")
    best, panel = rungs.loc[rungs.loss.idxmin()], rungs.loc[rungs.query("size <= 2").loss.idxmin()]
    size = run.summary["results"][0]["suggested_size"]
    assert (f"much better than this panel, with an AUC of {best.auc:.2f} against {panel.auc:.2f}"
            in run.summary["conclusion"])
    assert f"to get it, fit with --top {size}." in run.summary["conclusion"]
    assert "better than this panel" not in cosift.fit(data, "--top", size).summary["conclusion"]
    cv = cosift.cv(data, "--top", 2, "--folds", 3)
    assert "a larger model did better" in cv.summary["conclusion"]


def test_enrich_counts_signed_lists_and_names_a_shared_one(cosift):
    data = make_cohort(90, 90, ("a", "b", "c"))
    data.X[1::3, 30:45] += 2
    fit = cosift.fit(data, "--param", "rung=90")
    sets = write_gene_sets(
        cosift.folder, {"of_b": range(30, 45), "rest": [*range(30), *range(45, 90)]})
    run = cosift.results("enrich", fit.folder, "--sets", sets)
    tests = run.table("enrichment")
    assert set(tests["class"][tests.list == "all"]) == {""}
    assert (tests.q[tests.list == "all"] == 1).all()
    accepted = tests[tests.q < 0.05]
    up, down = (accepted.set[accepted.list == name].nunique() for name in ("up", "down"))
    assert up > 0 and run.summary["conclusion"].startswith(f"{accepted.set.nunique()} set")
    assert f"7 lists tested: 0 in a whole list, {up} in an up list and {down} in a down" in (
        run.summary["conclusion"])

    data.X[:, 30:38] *= -1  # Each class now has half of the set up and half down.
    panel = cosift.fit(data, "--param", "rung=17")
    assert "for the list that all classes share, was of_b" in cosift.results(
        "enrich", panel.folder, "--sets", sets).summary["conclusion"]


def test_an_interval_shows_its_ends_apart_from_its_estimate(cosift):
    data = make_cohort(6000, 4)
    data.X[::2, 0] += 1
    page = (cosift.cv(data, "--method", "ridge", "--folds", 2).folder / "report.html").read_text()
    shown = re.findall(r"<td>([\d.]+) \(([\d.]+) to ([\d.]+)\)", page)
    assert len(shown) > 8
    assert all(float(low) < float(middle) < float(high) for middle, low, high in shown)
    assert not [text for texts in shown for text in texts if float(text) == 1]
