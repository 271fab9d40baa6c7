"""Memory against its plan, and runs that meet a limit."""

import resource
import subprocess

import numpy as np
import pytest

from support import as_anndata, assert_same_results, make_cohort, make_outcomes

pytestmark = pytest.mark.with_sbl

FOUR = tuple("abcd")
SWEEP = ["sweep", "--grid", "variance=1e-4,1", "--inner-folds", 2]


def assert_within_plan(run):
    assert run.summary["peak_bytes"] <= 1.1 * run.summary["estimated_bytes"] + 50e6


@pytest.mark.measures_memory
@pytest.mark.parametrize("words", [["cv"], SWEEP])
def test_more_folds_take_no_more_memory(cosift, words):
    data = cosift.save(make_cohort(20, 10_000, FOUR))
    few, many = (cosift.results(*words, data, "--label", "label", "--method", "ridge", "--folds", 5,
                                "--repeats", repeats) for repeats in (2, 7))
    # The 25 further models of each setting are 40 MB.
    assert many.summary["peak_bytes"] < few.summary["peak_bytes"] + 15e6
    assert_within_plan(many)


@pytest.mark.parametrize("words", [["cv"], SWEEP])
def test_models_too_large_to_keep_are_summed_alike_by_any_teams(cosift, words):
    words = (*words, cosift.save(make_cohort(24, 20_000, FOUR)), "--label", "label", "--method",
             "ridge", "--folds", 4, "--repeats", 2)
    alone = cosift.results(*words)
    assert set(alone.table("features").frequency) == {1}
    assert_same_results(cosift.results(*words, "--teams", 2, ranks=3), alone)


@pytest.mark.measures_memory
@pytest.mark.parametrize("shape, words", [
    ((30_000, 1_000), ["fit", "--method", "ridge"]),
    ((40, 50_000), ["fit", "--method", "ridge"]),
    ((40, 50_000), ["select", "--method", "variance"]),
    ((3_000, 100), ["select", "--method", "variance"])])
def test_the_peak_is_within_the_plan(cosift, shape, words):
    data = cosift.save(make_cohort(*shape, FOUR))
    assert_within_plan(cosift.results(*words, data, "--label", "label"))


# A fit that is stopped early has kept many more genes than there are samples.
@pytest.mark.measures_memory
@pytest.mark.parametrize("rounds", [1, 3, 1000])
def test_the_peak_of_a_wide_ard_is_within_the_plan(cosift, rounds):
    assert_within_plan(cosift.fit(make_cohort(100, 60_000, FOUR), "--method", "ard", "--param",
                                  f"iterations={rounds}"))


@pytest.mark.measures_memory
def test_the_plan_counts_repeats_of_survival(cosift):
    data = cosift.save(make_outcomes(20_000, 3))
    assert_within_plan(cosift.results("cv", data, "--time", "time", "--event", "event", "--method",
                                      "ridge", "--repeats", 20, "--folds", 5, "--horizon", 1))


@pytest.mark.measures_memory
@pytest.mark.parametrize("limit, name", [(resource.RLIMIT_AS, "ulimit -v"),
                                         (resource.RLIMIT_DATA, "ulimit -d")])
def test_a_fit_under_any_limit_finishes_or_says_why_not(cosift, limit, name):
    data = cosift.save(make_cohort(60, 2000))
    ends = []
    for megabytes in range(120, 420, 20):
        def restrict():
            resource.setrlimit(limit, (megabytes << 20, megabytes << 20))

        command = cosift.command("fit", data, "--label", "label", "-o", cosift.new_path())
        ends.append(subprocess.run(command, preexec_fn=restrict, capture_output=True, text=True,
                                   timeout=30))
    # Under the lowest limits the system's loader may fail before the program begins.
    begun = [end for end in ends if end.returncode != 127]
    assert all(end.returncode == 0 or (end.returncode == 1 and "out of memory" in end.stderr)
               for end in begun)
    assert name in begun[0].stderr and begun[-1].returncode == 0


@pytest.mark.parametrize("words", [["fit"], ["cv"], ["select"], ["sweep", "--grid", "prune=0,1"]])
def test_ten_thousand_classes_are_refused(cosift, words):
    data = as_anndata(np.ones((20_000, 2), np.float32), (np.arange(20_000) // 2).astype(str))
    message = cosift.error(*words, cosift.save(data), "--label", "label", "-o", "out")
    assert "10000 different values" in message and "up to 1000 classes" in message
    assert "an ID or a number" in message and "--response" in message


def test_each_group_is_left_out_once(cosift):
    data = make_cohort(600, 3)
    data.obs["patient"] = [f"p{i // 2}" for i in range(600)]
    run = cosift.cv(data, "--method", "ridge", "--folds", "loo", "--group-column", "patient")
    folds = run.table("predictions").fold.to_numpy()
    assert (folds[::2] == folds[1::2]).all() and len(set(folds)) == 300


def test_ard_settles_where_the_plain_update_crawls(cosift):
    data = cosift.simulate("cohort", "--rows", 400, "--columns", 200, "--seed", 6)
    plain = cosift.fit(data, "--method", "ard", "--param", "iterations=999", ranks=2)
    assert not plain.summary["results"][0]["converged"]
    settled = cosift.fit(data, "--method", "ard", ranks=2)
    # The plain update alone would need more rounds than that.
    assert settled.summary["collectives"]["calls"] < 1.1 * plain.summary["collectives"]["calls"]
    assert settled.summary["results"][0]["converged"]
    assert set(settled.weights.index) < set(plain.weights.index)
