"""The default method and dimensions, and runs that were begun under other defaults."""

import json
import shutil
from pathlib import Path
from typing import Any

import pytest

from support import ROOT, Cosift, Results, assert_same_results, make_cohort, make_outcomes

# Runs that were stopped while the defaults were sbl, no transform and five dimensions.
EARLIER = ROOT / "tests" / "fixtures" / "earlier_defaults"
COUNTS = EARLIER / "counts.tsv", "--label", "label"
STOPPED = {
    "cv": (("cv", *COUNTS, "--folds", 4), "--checks none, --method sbl, --transform none"),
    "select": (("select", *COUNTS, "--method", "variance,ucmaufs", "--top", 5),
               "--checks none, --transform none, --param ucmaufs.dimensions=5"),
}


@pytest.mark.parametrize("outcome", [
    ["--label", "site"], ["--time", "time", "--event", "event"], ["--response", "y"]])
def test_ladder_is_the_default_for_every_outcome(cosift: Cosift, outcome: list[str]) -> None:
    data = cosift.save(make_outcomes(60, 10))
    for words in (["fit"], ["cv", "--folds", 2], ["sweep", "--folds", 2, "--grid", "top=1,2"]):
        summary = cosift.results(words[0], data, *outcome, *words[1:]).summary
        assert summary["results"][0]["method"] == "ladder"


@pytest.mark.parametrize("words", [
    ["fit", "--param", "prune=0.1"], ["cv", "--param", "iterations=5"],
    ["fit", "--param", "sbl.prune=0.1"], ["sweep", "--grid", "iterations=5,10"]])
def test_a_parameter_of_sbl_asks_for_that_method(
        cosift: Cosift, small: Path, words: list[str]) -> None:
    message = cosift.error(words[0], small, "--label", "label", *words[1:], "-o", "out", ranks=2)
    assert "add --method sbl." in message.lower() and "Did you mean" not in message


@pytest.mark.parametrize("samples, dimensions", [(40, 5), (127, 5), (128, 6), (520, 8)])
def test_dimensions_grow_with_the_samples(cosift: Cosift, samples: int, dimensions: int) -> None:
    words = "select", cosift.save(make_cohort(samples)), "--param", "iterations=2"
    auto = cosift.results(*words)
    assert auto.summary["results"][0]["params"]["dimensions"] == "auto"
    for given in (dimensions, dimensions + 1):
        named = cosift.results(*words, "--param", f"dimensions={given}")
        assert named.table("features").equals(auto.table("features")) == (given == dimensions)


def test_a_log_range_of_dimensions_is_rounded(cosift: Cosift, small: Path) -> None:
    sweep = cosift.results("sweep", small, "--label", "label", "--method", "ucmaufs", "--top", 5,
                           "--grid", "dimensions=log:1:8:3")
    assert sorted(sweep.table("sweep").dimensions) == [1, 3, 8]


@pytest.mark.parametrize("name", STOPPED)
@pytest.mark.parametrize("names_them", [False, True])
def test_a_resumed_run_keeps_its_defaults(cosift: Cosift, name: str, names_them: bool) -> None:
    words, kept = STOPPED[name]
    options = kept.replace(",", "").split()
    folder = shutil.copytree(EARLIER / name, cosift.new_path())
    resume = *words, *(options if names_them else []), "--resume", "-o", folder
    run = Results(folder, cosift.run(*resume, ranks=2))
    assert "Resuming: " in run.stdout
    assert (f"have changed since: {kept}." in run.stdout) != names_them
    assert_same_results(run, cosift.results(*words, *options))
    assert run.summary["transform"] == "none"
    assert "already finished" in cosift.run(*resume).stdout


@pytest.mark.parametrize("name, words, difference", [
    ("cv", ["--transform", "auto"], "--transform was 'none' and is now 'auto'"),
    ("cv", ["--method", "ladder"], "--method was 'sbl' and is now 'ladder'"),
    ("select", ["--param", "dimensions=auto"], "dimensions was '5' and is now 'auto'")])
def test_what_is_given_overrules_no_stopped_run(
        cosift: Cosift, name: str, words: list[str], difference: str) -> None:
    folder = shutil.copytree(EARLIER / name, cosift.new_path())
    assert difference in cosift.error(*STOPPED[name][0], *words, "--resume", "-o", folder)


def rewrite_key(folder: Path, change: Any) -> None:
    summary = json.loads((folder / "summary.json").read_text())
    settings = summary["settings"]
    defaults = json.loads(settings["defaults"])
    change(settings, defaults)
    settings["defaults"] = json.dumps(defaults)
    (folder / "summary.json").write_text(json.dumps(summary))


def test_any_default_may_change(cosift: Cosift, small: Path) -> None:
    words = "cv", small, "--label", "label", "--method", "sbl"
    folder = cosift.results(*words, "--folds", 3, "--param", "prune=0.1").folder
    resume = *words, "--resume", "-o", folder
    assert "--folds was '3' and is now '10'" in cosift.error(*resume)
    rewrite_key(folder, lambda _, defaults: defaults.update({"--folds": "3", "sbl.prune": "0.1"}))
    said = cosift.run(*resume).stdout
    assert "--folds 3, --param sbl.prune=0.1." in said and "already finished" in said


def test_a_parameter_that_is_newer_than_a_run_is_at_its_default(
        cosift: Cosift, small: Path) -> None:
    def forget_prune(settings: dict[str, str], defaults: dict[str, str]) -> None:
        del defaults["sbl.prune"]
        settings["--param"] = settings["--param"].replace('"prune":0.01,', "")

    words = "fit", small, "--label", "label", "--method", "sbl"
    folder = cosift.results(*words).folder
    rewrite_key(folder, forget_prune)
    resume = *words, "--resume", "-o", folder
    assert "already finished" in cosift.run(*resume).stdout
    assert "prune was '0.01' and is now '0.1'" in cosift.error(*resume, "--param", "prune=0.1")
