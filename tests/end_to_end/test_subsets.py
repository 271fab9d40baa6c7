"""--where, --complete-cases and --genes-where give the results of a file that was cut by hand."""

import json

import numpy as np
import pytest
from scipy import sparse

from support import assert_same_results, assert_same_weights, make_outcomes, read_anndata
from writers import counts

WHERE = "--where", "site=X,y", "--where", "dose=1"


def cohort():
    data = make_outcomes()
    data.obs["dose"] = np.tile([1.0, 1.0, 1.0, 2.5], 30)
    data.obs["label"] = np.where(data.obs.site == "z", "c", np.where(data.X[:, 0] > 0, "a", "b"))
    data.obs.loc[data.obs.site == "z", "time"] = -1
    data.var["variable"] = np.arange(50) % 2 == 0
    data.var["kind"] = np.tile(["coding", "coding", "long, non-coding", "tRNA", "coding"], 10)
    return data


def chosen(data):
    return data[(data.obs.site != "z") & (data.obs.dose == 1)].copy()


@pytest.mark.parametrize("words", [
    ["fit", "--time", "time", "--event", "event", "--top", 5],
    ["cv", "--label", "label", "--folds", 3, "--covariates", "site"],
    ["sweep", "--response", "y", "--method", "t-test", "--grid", "top=2,4", "--folds", 2],
    ["select", "--method", "variance", "--top", 5, "--label", "label"]])
def test_a_subset_is_as_a_smaller_file(cosift, words):
    data = cohort()
    run = cosift.results(words[0], cosift.save(data), *words[1:], *WHERE, "--genes-where",
                         "variable", "--genes-where", r"kind=coding,long\, non-coding", ranks=3)
    assert "Kept 60 of 120 samples" in run.stdout and "Kept 20 of 50 genes" in run.stdout
    smaller = chosen(data)[:, data.var.variable & (data.var.kind != "tRNA")].copy()
    assert_same_results(run, cosift.results(words[0], cosift.save(smaller), *words[1:]))


def test_predict_inspect_and_import_take_subsets(cosift):
    data = cohort()
    data.X = sparse.csr_matrix(data.X.clip(0))
    path, smaller = cosift.save(data), chosen(data)
    fit = cosift.fit(smaller)
    assert_same_results(
        cosift.results("predict", fit.folder, path, "--label", "label", *WHERE, ranks=2),
        cosift.results("predict", fit.folder, cosift.save(smaller), "--label", "label"))
    words = *WHERE, "--genes-where", "variable"
    facts = json.loads(cosift.run("inspect", path, "--label", "label", "--json", *words,
                                  ranks=2).stdout)
    assert (facts["samples"], facts["features"], list(facts["classes"])) == (60, 25, ["a", "b"])
    cosift.run("import", path, *words, "-o", "part.h5ad")
    part = read_anndata(cosift.folder / "part.h5ad")
    assert part.to_df().equals(smaller[:, ::2].to_df())
    assert list(part.obs.site) == list(smaller.obs.site)


def test_in_a_table_the_named_numbers_are_annotations_and_totals_cover_all_genes(cosift):
    data = counts()
    data.obs["visit"] = [1] * 20 + [2] * 4
    table = data.to_df().T.assign(flag=[1] * 10 + [0] * 30)
    table.to_csv(cosift.folder / "genes.csv")
    data.obs.to_csv(cosift.folder / "sheet.csv")
    (cosift.folder / "ten.txt").write_text("\n".join(data.var_names[:10]))
    words = "--transform", "log-cpm", "--method", "ridge"
    run = cosift.fit(cosift.folder / "genes.csv", "--samples", "sheet.csv", "--where", "visit=1",
                     "--genes-where", "flag", *words, ranks=2)
    assert_same_weights(run.weights,
                        cosift.fit(data[:20].copy(), "--features", "ten.txt", *words).weights, 1e-6)


def test_complete_cases_are_counted(cosift):
    data = make_outcomes()
    data.obs.loc[["s1", "s2", "s3"], "age"] = np.nan
    data.obs.loc[["s3", "s4"], "site"] = np.nan
    words = "--response", "y", "--covariates", "age,site", "--method", "ridge"
    path = cosift.save(data)
    assert "missing for 3" in cosift.error("fit", path, *words, "-o", "o")
    run = cosift.results("fit", path, *words, "--complete-cases", ranks=2)
    assert "left out 4 of 120 samples for a missing covariate: age (3), site (2)" in run.stderr
    whole = data[data.obs.notna().all(axis=1)].copy()
    assert_same_results(run, cosift.results("fit", cosift.save(whole), *words))


def test_another_spelling_of_a_wanted_value_is_not_left_out_in_silence(cosift):
    data = cohort()
    data.obs["sex"] = ["Male", "male", "Female"] * 40
    words = "inspect", cosift.save(data), "--where"
    assert "leaves out male" in cosift.run(*words, "sex=Male").stderr
    for condition in ("sex=Male,male", "sex=female"):
        assert cosift.run(*words, condition).stderr == ""


def test_a_wanted_value_is_no_mark_for_missing(cosift):
    data = cohort()
    data.obs["smoker"] = ["yes", "no", "not reported"] * 40
    assert "Kept 40 of 120" in cosift.run("inspect", cosift.save(data), "--where",
                                          "smoker=not reported").stdout


def test_bad_conditions_are_refused(cosift):
    path = cosift.save(cohort())
    for words, message in [
            (["--where", "site"], "COLUMN=A,B"), (["--where", "site="], "COLUMN=A,B"),
            (["--where", "=x"], "COLUMN=A,B"), (["--where", "age>=50"], "COLUMN=A,B"),
            (["--where", "sight=x"], "no column 'sight'"),
            (["--where", "site=x,w"], "It has: x, y, z"),
            (["--where", "site=x", "--where", "site=y"], "no sample"),
            (["--where", "label=a"], "only one class"),
            (["--genes-where", "kind"], "kind=VALUE"),
            (["--genes-where", "varaible"], "Did you mean 'variable'"),
            (["--complete-cases"], "Add --covariates")]:
        assert message in cosift.error("fit", path, "--label", "label", *words, "-o", "o", ranks=2)


def test_another_subset_is_not_resumed(cosift):
    path = cosift.save(cohort())
    folder = cosift.fit(path, "--where", "site=x").folder
    assert "--where was 'site=x'" in cosift.error("fit", path, "--label", "label", "--where",
                                                  "site=y", "--resume", "-o", folder)
