"""What users have saved must keep opening. Never regenerate the files in tests/fixtures."""

import json
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

from support import ROOT, Results, assert_same_results, read_tsv

VERSION_1 = ROOT / "tests" / "fixtures" / "version1"
VERSION_2 = ROOT / "tests" / "fixtures" / "version2"
VERSION_3 = ROOT / "tests" / "fixtures" / "version3"
COUNTS = ROOT / "tests" / "fixtures" / "earlier_defaults" / "counts.tsv"
DATA = VERSION_1 / "cohort.tsv", "--label", "label"
STOPPED = ("cv", *DATA, "--method", "t-test,sbl", "--top", 3, "--folds", 2, "--duplicates", "sum",
           "--transform", "log-cpm", "--impute", "mean", "--panel-sizes", "1:2")
TIDY = *DATA, "--duplicates", "sum", "--impute", "mean"
# Runs that release 0.1.0 left unfinished, in tests/fixtures/version1/unfinished. With neighbours=50
# a setting fails.
UNFINISHED = {
    "fit": ("fit", *TIDY, "--covariates", "age,site", "--calibrate"),
    "sbl": ("fit", *TIDY, "--calibrate", "--param", "iterations=40"),
    "lasso": ("fit", *TIDY, "--calibrate", "--method", "lasso"),
    "permutations": ("cv", *TIDY, "--folds", 2, "--permutations", 5),
    "nested": ("sweep", *TIDY, "--method", "ucmaufs", "--classify", "--top", 3, "--grid",
               "neighbours=50,2,3", "--folds", 2, "--inner-folds", 2),
    "clustering": ("sweep", *TIDY, "--method", "ucmaufs", "--top", 5, "--grid",
                   "neighbours=50,2,3,4"),
    "select": ("select", *TIDY, "--method", "jelsr,ucmaufs", "--top", 5, "--clusters", 2),
}


def copy_of(cosift, name):
    return shutil.copytree(VERSION_1 / name, cosift.new_path())


def without_newer_columns(table):
    """The stored predictions are from before these columns, and their models have no risk cuts."""
    if "risk_group" in table:
        assert set(table.pop("risk_group").fillna("")) == {""}
    if "confidence" in table:
        assert list(table.pop("confidence")) == list(table.filter(like="p_").max(axis=1))
    return table


def test_a_model_of_version_1_predicts_the_same(cosift):
    table = cosift.results("predict", VERSION_1 / "fit", *DATA).table("predictions")
    np.testing.assert_allclose(table.p_tumour, read_tsv(VERSION_1 / "predictions.tsv").p_tumour,
                               rtol=1e-12)


@pytest.mark.parametrize("name, words", [
    ("softmax", []), ("survival", ["--horizon", "0.3,1"]), ("continuous", [])])
def test_models_of_version_2_predict_the_same(cosift, name, words):
    run = cosift.results("predict", VERSION_2 / f"{name}.h5", VERSION_2 / "cohort.tsv", *words,
                         ranks=2)
    ours, expected = (pd.read_csv(path, sep="\t") for path in
                      (run.folder / "predictions.tsv", VERSION_2 / f"{name}.tsv"))
    pd.testing.assert_frame_equal(without_newer_columns(ours), expected, rtol=1e-12)


def test_a_model_of_version_2_keeps_its_threshold(cosift):
    ours = cosift.results("predict", VERSION_2 / "threshold.h5", DATA[0]).table("predictions")
    assert (ours.predicted == "tumour").sum() > (ours.p_tumour > 0.5).sum()
    pd.testing.assert_frame_equal(without_newer_columns(ours),
                                  read_tsv(VERSION_2 / "threshold.tsv"), rtol=1e-12)


def test_checkpoints_of_version_2_resume(cosift):
    words = ("cv", *TIDY, "--method", "susie,ladder,lasso,ard", "--threshold", "youden",
             "--folds", 2)
    folder = shutil.copytree(VERSION_2 / "stopped", cosift.new_path())
    run = Results(folder, cosift.run(*words, "--resume", "-o", folder, ranks=2))
    assert "3 of 8 tasks are done" in run.stdout
    assert "done again: ladder-repeat1-fold1, ladder-repeat1-fold2." in run.stdout
    assert "damaged" not in run.stderr
    assert_same_results(run, cosift.results(*words, "--transform", "none"))


def test_a_fit_that_the_earlier_ladder_began_is_done_again(cosift):
    words = "fit", COUNTS, "--label", "label", "--method", "ladder", "--transform", "log-cpm"
    folder = shutil.copytree(VERSION_2 / "stopped_ladder", cosift.new_path())
    run = Results(folder, cosift.run(*words, "--resume", "-o", folder, ranks=2))
    assert "The method has changed since this run was stopped" in run.stdout
    assert_same_results(run, cosift.results(*words))


@pytest.mark.parametrize("name, data", [
    ("counts", COUNTS), ("softmax", VERSION_2 / "cohort.tsv"),
    ("survival", VERSION_2 / "cohort.tsv")], ids=["counts", "softmax", "survival"])
def test_models_of_version_3_predict_the_same(cosift, name, data):
    run = cosift.results("predict", VERSION_3 / f"{name}.h5", data, ranks=2)
    pd.testing.assert_frame_equal(without_newer_columns(run.table("predictions")),
                                  read_tsv(VERSION_3 / f"{name}.tsv"), rtol=1e-12)


def test_a_model_whose_limits_cross_is_refused(cosift):
    path = shutil.copy(VERSION_3 / "counts.h5", cosift.new_path(".h5"))
    with h5py.File(path, "r+") as file:
        file["low"][0] = file["high"][0] + 1
    assert "damaged" in cosift.error("predict", path, COUNTS, "-o", "out")


def test_checkpoints_of_version_3_resume(cosift):
    words = "cv", COUNTS, "--label", "label", "--folds", 3, "--top", 5, "--teams", 1
    folder = shutil.copytree(VERSION_3 / "stopped", cosift.new_path())
    run = Results(folder, cosift.run(*words, "--resume", "-o", folder, ranks=2))
    assert "Resuming: " in run.stdout and "done again" not in run.stdout
    assert_same_results(run, cosift.results(*words))


def test_checkpoints_of_version_1_resume(cosift):
    folder = copy_of(cosift, "stopped")
    run = Results(folder, cosift.run(*STOPPED, "--resume", "-o", folder, ranks=2))
    assert "3 of 4 tasks are done" in run.stdout
    assert_same_results(run, cosift.results(*STOPPED))


@pytest.mark.parametrize("name", UNFINISHED)
def test_every_kind_of_checkpoint_of_version_1_resumes(cosift, name):
    folder = copy_of(cosift, f"unfinished/{name}")
    tasks = len(list(folder.glob("checkpoints/*.task")))
    words = *UNFINISHED[name], "--teams", 1
    run = Results(folder, cosift.run(*words, "--resume", "-o", folder, ranks=2))
    of_its_time = ["--transform", "none", *([] if "--method" in words else ["--method", "sbl"])]
    whole = cosift.results(*words, *of_its_time, ranks=2)
    for path in whole.folder.glob("*.tsv"):
        # Not read_tsv, to which a failed setting's empty cells make a column text.
        tables = (pd.read_csv(side / path.name, sep="\t") for side in (folder, whole.folder))
        pd.testing.assert_frame_equal(*tables, rtol=1e-6)
    assert run.metrics == pytest.approx(whole.metrics)
    assert run.summary["conclusion"] == whole.summary["conclusion"]
    assert run.summary["warnings"] == whole.summary["warnings"]
    assert tasks == 0 or f"Resuming: {tasks} of" in run.stdout
    # A place that was passed over would give the same results, but save no work.
    assert run.summary["collectives"]["calls"] < 0.9 * whole.summary["collectives"]["calls"]


@pytest.mark.parametrize("name, option, default", [
    ("permutations", "--seed", "1"), ("permutations", "--repeats", "1"),
    ("permutations", "--top", "50"), ("permutations", "--method", "sbl"),
    ("clustering", "--folds", "10"), ("clustering", "--inner-folds", "5")])
def test_a_key_of_version_1_stands_for_the_defaults_of_its_time(cosift, name, option, default):
    folder = copy_of(cosift, f"unfinished/{name}")
    words = *UNFINISHED[name], "--resume", "-o", folder
    if option != "--folds":  # Which a sweep that is scored by clustering refuses anyway.
        other = "lasso" if option == "--method" else 3
        assert f"{option} was '{default}' and is now" in cosift.error(*words, option, other)
    assert "Resuming: " in cosift.run(*words, option, default).stdout


def test_a_run_of_version_1_gives_its_report(cosift):
    folder = copy_of(cosift, "fit")
    cosift.run("report", folder)
    conclusion = json.loads((folder / "summary.json").read_text())["conclusion"]
    assert conclusion in (folder / "report.html").read_text()


def test_a_report_is_written_again_without_the_data(cosift, small):
    folder = cosift.cv(small, "--method", "sbl,lasso", "--folds", 3).folder
    first = (folder / "report.html").read_bytes()
    small.unlink()
    cosift.run("report", folder, ranks=2)
    assert (folder / "report.html").read_bytes() == first
    assert (folder / "predictions.tsv").exists()


@pytest.mark.parametrize("name", ["model.h5", "run.h5", "summary.json", "checkpoint"])
def test_a_newer_version_is_refused(cosift, name):
    folder = copy_of(cosift, "newer" if name == "checkpoint" else "fit")
    if name.endswith(".h5"):
        with h5py.File(folder / name, "r+") as file:
            file.attrs["format_version"] = 99
    elif name == "summary.json":
        summary = json.loads((folder / name).read_text())
        (folder / name).write_text(json.dumps({**summary, "format_version": 99}))
    words = {"model.h5": ["predict", folder, *DATA, "-o", "out"],
             "checkpoint": [*STOPPED, "--resume", "-o", folder]}.get(name, ["report", folder])
    message = cosift.error(*words)
    assert "version 99" in message and "newer cosift" in message
