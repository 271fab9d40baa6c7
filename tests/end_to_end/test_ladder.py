import signal

import numpy as np
import pytest

from support import (EXAMPLE, as_anndata, assert_same_results, assert_same_weights, make_cohort,
                     read_tsv)
from test_resume import resumed, running, wait_until

LADDER = "--method", "ladder"


@pytest.mark.parametrize("name, outcome", [
    ("colon", ["--label", "label"]), ("pomeroy", ["--label", "label"]),
    ("dlbcl_chop", ["--time", "time", "--event", "event"]), ("riboflavin", ["--response", "y"])])
@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_twenty_genes_match_the_prototype(cosift, public, name, outcome, ranks):
    expected = read_tsv(public / "expected" / f"{name}_ladder20.tsv")
    table = cosift.results("fit", public / "cohorts" / f"{name}.h5ad", *outcome, *LADDER,
                           "--param", "rung=20", ranks=ranks).table("features")
    assert list(table.feature.unique()) == list(expected.feature.unique())
    keys = [key for key in ("feature", "class") if key in expected]
    assert_same_weights(table.set_index(keys).weight, expected.set_index(keys).weight, 1e-4)


def test_one_run_gives_the_curve_the_ranking_and_a_size(cosift):
    fit = cosift.fit(EXAMPLE, *LADDER, "--top", 30, ranks=2)
    curve, genes, result = fit.table("ladder"), fit.table("features"), fit.summary["results"][0]
    assert list(curve["size"]) == [fit.summary["features"], 2000, 1000, 500, 200, 100, 50, 30, 20,
                                   10, 5, 2, 1]
    assert curve.weight.sum() == pytest.approx(1) and not curve.weight[curve["size"] > 30].any()
    assert result["gain"] > 2 and result["suggested_size"] in set(curve["size"])
    assert curve.auc.between(0.5, 1).all()
    assert len(genes) == curve["size"][curve.weight * curve.slope > 0].max()
    assert list(genes.rung) == [curve["size"][curve["size"] >= k].min() for k in genes["rank"]]


def test_many_classes_get_one_joint_model(cosift):
    data = cosift.save(make_cohort(90, 40, ("a", "b", "c")))
    fit = cosift.fit(data, *LADDER, "--top", 5)
    table = fit.table("features").pivot(index="feature", columns="class", values="weight")
    assert list(table.loc[["g0", "g1", "g2"]].idxmax(axis=1)) == ["a", "b", "c"]
    x = make_cohort(90, 40, ("a", "b", "c")).to_df().astype(float)[table.index]
    odds = np.exp(x @ table + [fit.summary["results"][0]["intercepts"][c] for c in "abc"])
    predicted = cosift.results("predict", fit.folder, data, ranks=2).table("predictions")
    np.testing.assert_allclose(predicted.filter(like="p_"), odds.div(odds.sum(axis=1), axis=0),
                               atol=1e-9)


def test_noise_is_not_predicted_and_mostly_said_to_be_noise(cosift):
    areas, losses, warned = [], [], 0
    for seed in range(12):
        x = np.random.default_rng(seed).normal(size=(60, 1000)).astype(np.float32)
        data = cosift.save(as_anndata(x, np.arange(60) % 2))
        found = cosift.cv(data, *LADDER, "--folds", 5).metrics
        areas.append(found["auc"])
        losses.append(found["log_loss"])
        warned += "no signal was found" in cosift.fit(data, *LADDER).stderr
    assert np.mean(areas) == pytest.approx(0.5, abs=0.07)
    assert np.mean(losses) < np.log(2) + 0.05
    assert warned > 6


def test_sbl_on_a_wide_cohort_points_to_ladder_and_says_that_it_ignores_top(cosift, small):
    assert "--method ladder" in cosift.fit(EXAMPLE).stdout
    assert "ladder" not in cosift.fit(small).stdout
    assert "ignores --top" in cosift.fit(small, "--top", 50).stderr


def test_a_stopped_fit_goes_on_under_its_own_cap_alone(cosift):
    data = cosift.simulate("cohort", "--rows", 3000, "--columns", 3000)
    words = "fit", data, "--label", "label", *LADDER
    folder = cosift.new_path()
    with running(cosift, *words, "-o", folder) as process:
        wait_until((folder / "checkpoints" / "fit.place").exists, process)
        process.send_signal(signal.SIGUSR1)
        assert process.wait(30) == 75
    assert "--top" in cosift.error(*words, "--top", 50, "--resume", "-o", folder)
    ours, whole = resumed(cosift, folder, words, ranks=2), cosift.results(*words, ranks=2)
    assert ours.summary["collectives"]["calls"] < whole.summary["collectives"]["calls"]
    assert_same_results(ours, whole)
