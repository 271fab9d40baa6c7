import numpy as np
import pytest
import scipy.sparse

from support import assert_same_results, make_cohort, make_outcomes

pytestmark = pytest.mark.with_sbl

RUNS = [
    ["fit", "--label", "site"],
    ["fit", "--time", "time", "--event", "event", "--covariates", "age"],
    ["cv", "--response", "y", "--folds", "4", "--permutations", "2"],
    ["cv", "--label", "site", "--folds", "2", "--where", "site=x,y"],
    ["sweep", "--label", "site", "--method", "ridge", "--grid", "variance=1,10", "--folds", "3"],
    ["select", "--top", "10", "--clusters", "2"],
]


@pytest.mark.parametrize("number", range(len(RUNS)))
def test_results_do_not_depend_on_threads(cosift, number):
    data = make_outcomes(rows=60, columns=30)
    if number % 3 == 1:
        data.X = scipy.sparse.csr_matrix(data.X)
    file = cosift.save(data)
    if number % 3 == 2:
        file = cosift.new_path(".tsv")
        data.obs[["y" if "y" in RUNS[number] else "site"]].join(data.to_df()).to_csv(file, sep="\t")
    command, *words = RUNS[number]
    assert_same_results(cosift.results(command, file, *words, "--threads", 3),
                        cosift.results(command, file, *words))


@pytest.mark.measures_memory
def test_teams_of_threads_share_one_matrix(cosift):
    file = cosift.save(make_cohort(rows=5000, columns=5000))
    one, three = (cosift.cv(file, "--method", "t-test", "--folds", 3, "--threads", count).summary
                  for count in (1, 3))
    assert three["teams"] == 3
    assert three["peak_bytes"] < one["peak_bytes"] + 5000 * 5000 * 4 / 2


def test_a_fault_in_another_threads_rows_is_named_once(cosift):
    data = make_outcomes(rows=60, columns=30)
    data.X[59, 3] = np.nan
    assert "sample 's59', gene 'g3'" in cosift.error(
        "fit", cosift.save(data), "--response", "y", "--threads", 3, "-o", "out")


def test_threads_are_refused_under_a_launcher(cosift, small):
    assert "2 ranks" in cosift.error("fit", small, "--label", "label", "--threads", 2, "-o", "out",
                                     ranks=2)
