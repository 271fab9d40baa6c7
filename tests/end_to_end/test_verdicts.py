"""What a cv's headline claims, and that a report's samples do not depend on the ranks."""

import re

import h5py
import numpy as np
import pytest

from support import make_cohort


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
        with h5py.File(cosift.fit(data, "--method", "ridge", ranks=ranks).folder / "run.h5") as run:
            columns = list(run["expression/columns"].asstr())
            drawn.append([list(run[f"expression/{columns.index(name)}"])
                          for name in ("sample", "value")])
    assert drawn[0] == drawn[1] and len(set(drawn[0][0])) == 150
