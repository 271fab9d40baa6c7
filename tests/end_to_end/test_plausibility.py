"""Input that can be read and is unlikely to be meant draws a warning, and its near misses none."""

import shutil

import anndata
import numpy as np
import pytest

from support import make_cohort


def cohort(scale, seed=0):
    """Its first three genes are weak."""
    data = make_cohort(seed=seed)
    logs = data.X / 2 + np.r_[3, 3, 3, np.linspace(5, 12, 27)]
    x = {"logs": logs, "linear": 2 ** logs, "counts": np.round(2 ** logs), "shares": logs / 20,
         "few counts": np.round(logs)}[scale]
    return anndata.AnnData(x, obs=data.obs, var=data.var, dtype=float)


@pytest.mark.parametrize("transform", ["log2", "log-cpm"])
def test_logarithms_of_logarithms(cosift, transform):
    words = "--transform", transform, "--method", "ridge"
    assert "logarithms already" in cosift.fit(cohort("logs"), *words, ranks=3).stderr
    for scale in ("linear", "shares", "few counts"):
        assert cosift.fit(cohort(scale), *words).stderr == ""
    (cosift.folder / "weak.txt").write_text("g0\ng1\ng2\n")
    fit = cosift.fit(cohort("linear"), *words, "--features", "weak.txt", ranks=2)
    assert fit.stderr == ""
    assert cosift.results("predict", fit.folder, cosift.save(cohort("linear", 1))).stderr == ""
    assert "logarithms already" in cosift.error(
        "predict", fit.folder, cosift.save(cohort("logs", 1)), "-o", "out", ranks=2)


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_raw_values_for_a_model_of_logarithms(cosift, scale):
    fit = cosift.fit(cohort("logs"), "--method", "ridge")
    words = "predict", fit.folder, cosift.save(cohort(scale, 1))
    assert "raw counts or intensities" in cosift.error(*words, "-o", "out", ranks=2)
    assert "raw counts or intensities" in cosift.results(*words, "--rescale", "cohort").stderr
    linear = cosift.fit(cohort("linear"), "--method", "ridge")
    deeper = cohort(scale, 1)
    deeper.X *= 5
    assert "raw counts" not in cosift.results("predict", linear.folder, cosift.save(deeper),
                                              "--rescale", "none").stderr


@pytest.mark.parametrize("classes, warns", [
    (("case", "control"), True), (("KO", "WT"), True), (("AD", "Healthy donor"), True),
    (("Responder", "nonresponder"), True), (("cancer", "normal_2"), True),
    (("Positive", "negative"), True), (("HIV Pos", "hiv neg"), True),
    (("luminal", "triple negative"), False), (("basal", "normal-like"), False),
    (("normal", "tumour"), False), (("control", "normal"), False), (("basal", "notch"), False)])
def test_controls_as_the_positive_class(cosift, classes, warns):
    data = make_cohort(classes=classes)
    fit = cosift.fit(data)
    assert fit.summary["positive"] == classes[1]
    assert f"--positive '{classes[0]}'" in fit.stderr if warns else fit.stderr == ""
    assert cosift.fit(data, "--positive", classes[1]).stderr == ""


def test_a_panel_on_the_samples_that_chose_it(cosift):
    data = make_cohort(80)
    data.obs["half"] = ["first"] * 40 + ["second"] * 40
    path, words = cosift.save(data), ("--folds", 2, "--method", "ridge")
    first = "--where", "half=first"
    panel = cosift.cv(path, *words, *first, "--panel-sizes", "2:4").folder / "panel.tsv"
    fit = cosift.fit(path, *first)
    for genes in (panel, fit.folder / "features.tsv"):
        assert "was chosen on samples of this cohort" in cosift.cv(
            path, *words, "--features", genes, ranks=2).stderr
    assert "optimistic" in cosift.results("sweep", path, "--label", "label", "--method", "t-test",
                                          "--grid", "top=1,2", "--features", panel).stderr
    assert "If that used these samples" in cosift.cv(
        path, *words, "--features", shutil.copy(panel, cosift.folder / "copy.tsv")).stderr

    ranking = cosift.results("select", path, "--method", "variance").folder / "features.tsv"
    for harmless in [cosift.cv(path, *words, "--features", panel, "--where", "half=second"),
                     cosift.cv(make_cohort(seed=1), *words, "--features", panel),
                     cosift.cv(path, *words, "--features", ranking),
                     cosift.fit(path, "--features", panel)]:
        assert harmless.stderr == ""

    scoring = "predict", fit.folder, path, "--label", "label"
    assert "scores here are optimistic" in cosift.results(*scoring).stderr
    assert "predictions here are optimistic" in cosift.results(*scoring[:3]).stderr
    held_out = cosift.results(*scoring, "--where", "half=second")
    assert "optimistic" not in held_out.stdout + held_out.stderr


def test_samples_with_real_names_are_known_in_another_file(cosift):
    data = make_cohort()
    data.obs_names = [f"GSM{100200 + i}" for i in range(40)]
    genes = cosift.fit(data).folder / "features.tsv"
    assert "was chosen on samples" in cosift.cv(data[::-1].copy(), "--features", genes).stderr
