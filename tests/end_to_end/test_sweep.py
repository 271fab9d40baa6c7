import numpy as np
import pytest

from support import EXAMPLE, assert_same_results, make_cohort, read_anndata

pytestmark = pytest.mark.with_sbl

STUDIES = [
    ["cv", "--method", "sbl,lasso,ucmaufs", "--top", 8, "--folds", 3, "--repeats", 2,
     "--permutations", 2, "--panel-sizes", "1:4", "--param", "path_length=10"],
    ["sweep", "--grid", "iterations=2,6", "--grid", "prune=0.01,0.2", "--folds", 3,
     "--inner-folds", 2],
    ["sweep", "--method", "ucmaufs", "--grid", "sparsity=log:0.1:10:4", "--top", 10],
    ["select", "--method", "ucmaufs,jelsr,ndfs,variance", "--top", 10, "--clusters", 2],
]


@pytest.mark.parametrize("study", STUDIES, ids=lambda words: f"{words[0]} {words[2]}")
def test_results_do_not_depend_on_the_teams(cosift, small, study):
    words = *study, small, "--label", "label"
    alone = cosift.results(*words)
    for ranks in range(2, 5):
        for teams in range(1, ranks + 1):
            run = cosift.results(*words, "--teams", teams, ranks=ranks)
            assert run.summary["teams"] == teams
            assert_same_results(run, alone)


def test_each_setting_is_its_own_cross_validation(cosift, small):
    run = cosift.results("sweep", small, "--label", "label", "--method", "ridge,t-test", "--grid",
                         "variance=log:1e-3:1e1:3", "--grid", "top=2,5", "--folds", 4)
    table = run.table("sweep")
    assert list(table.variance[:3].astype(float)) == [0.001, 0.1, 10]
    own = cosift.cv(small, "--method", "t-test", "--top", 2, "--folds", 4).metrics
    for name in ["calibration_slope", "observed", "expected"]:  # Of the nested estimate only.
        del own[name]
    assert run.summary["results"][3]["metrics"] == pytest.approx(own)


def test_the_nested_choice_never_sees_the_held_out_labels(cosift):
    data = make_cohort(60, 40)
    data.obs["part"] = np.arange(60) // 20
    words = ("--label", "label", "--fold-column", "part", "--method", "ridge", "--grid",
             "variance=log:1e-3:1e2:12", "--metric", "log_loss")
    before = cosift.results("sweep", cosift.save(data), *words)
    data.obs["label"] = np.concatenate([data.obs.label[1:21], data.obs.label[20:]])
    after = cosift.results("sweep", cosift.save(data), *words)
    assert after.summary["best"] != before.summary["best"]
    assert after.table("predictions").p_tumour[:20].equals(
        before.table("predictions").p_tumour[:20])


def test_the_nested_estimate_is_at_chance_with_shuffled_labels(cosift):
    data = read_anndata(EXAMPLE)[:, :600].copy()
    random = np.random.default_rng(0)
    areas = []
    for shuffle in range(20):
        data.obs["label"] = random.permutation(data.obs.label)
        run = cosift.results("sweep", cosift.save(data), "--label", "label", "--grid",
                             "iterations=1,4,10", "--folds", 5, "--inner-folds", 3,
                             ranks=shuffle % 3)
        areas.append(run.summary["nested"]["metrics"]["auc"])
    assert 0.4 <= np.mean(areas) <= 0.6


@pytest.mark.parametrize("words, reason", [
    (["--method", "ucmaufs", "--grid", "neighbours=3,500,5"], "at least 502 samples"),
    (["--grid", "solver=auto,newton,lbfgs", "--param", "curvature=lbfgs"], "cannot go with"),
])
def test_a_failing_setting_is_recorded_and_the_others_finish(cosift, small, words, reason):
    run = cosift.results("sweep", small, "--label", "label", *words, "--teams", 2, ranks=3)
    table = run.table("sweep")
    assert [reason in error for error in table.error] == [False, True, False]
    assert [value != "" for value in table.accuracy] == [True, False, True]
    assert "1 setting failed" in run.stderr


def test_random_genes_get_as_many_tries(cosift, small):
    run = cosift.results("sweep", small, "--label", "label", "--method", "mds-aufs", "--grid",
                         "locality=0,1,5", "--top", 10)
    table = run.table("sweep")
    assert table.random_accuracy.nunique() == run.summary["random"]["tries"] == 3
    assert run.summary["random"]["accuracy"] == table.random_accuracy.max()


@pytest.mark.parametrize("grid, message", [
    ("prun=0.1", "Did you mean 'prune'"), ("prune=0.1,7", "from 0 to 1"),
    ("prune=log:0:1:3", "start of a log range"), ("prune=log:1:2", "log:FROM:TO:COUNT"),
])
def test_a_bad_grid_is_refused(cosift, small, grid, message):
    assert message in cosift.error("sweep", small, "--label", "label", "--grid", grid, "-o", "o")
