"""Rows that do not fit within --memory, and very many cells."""
import os
import re
import signal

import numpy as np
import pytest
import scipy.sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from support import EXAMPLE, Cosift, Results, as_anndata, assert_same_results
from test_resume import WITHOUT_SHARED_MEMORY, ranks_of, running, wait_until

DESIGNS = {"sparse": "cells --rows 9000 --columns 2000 --param types=3 --param depth=10 "
                     "--param markers=0.01",
           "dense": "cohort --rows 20000 --columns 2000"}


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    maker = Cosift(tmp_path_factory.mktemp("large"))
    return {kind: maker.simulate(*words.split()) for kind, words in DESIGNS.items()}


def too_little(cosift, *words, ranks=1):
    """Options that allow each rank a little less than the first needs to hold its rows."""
    teams = [] if words[0] == "predict" else ["--teams", 1]
    plan = cosift.run(*words, *teams, "--dry-run", "--ranks", ranks).stdout
    megabytes = int(re.search(r"(\d+) MB on the first rank", plan)[1]) - 2
    (cosift.folder / "scratch").mkdir(exist_ok=True)
    return "--memory", f"{megabytes * 10**6 // 1024}K", "--scratch", "scratch"


def assert_streams_alike(cosift, *words, ranks=1):
    options = too_little(cosift, *words, ranks=ranks)
    streamed = cosift.results(*words, *options, ranks=ranks)
    assert "streamed from scratch files" in streamed.stdout
    assert streamed.summary["scratch"]["bytes_read"] > streamed.summary["scratch"]["bytes_written"]
    if not os.environ.get("COSIFT_SANITIZED"):
        assert streamed.summary["peak_bytes"] <= ranks * int(options[1][:-1]) * 1024
    held = cosift.results(*words, ranks=ranks)
    assert "scratch" not in held.summary
    assert_same_results(streamed, held)
    return held


@pytest.mark.parametrize("kind, ranks", [("sparse", 1), ("sparse", 2), ("dense", 2)])
def test_a_streamed_fit_and_its_predictions_are_as_in_memory(cosift, cohorts, kind, ranks):
    words = cohorts[kind], "--label", "label"
    assert_streams_alike(cosift, "fit", *words, ranks=ranks)
    of_all_genes = cosift.results("fit", *words, "--param", "rung=2000")
    assert_streams_alike(cosift, "predict", of_all_genes.folder, *words, ranks=ranks)


@pytest.mark.measures_memory
def test_the_blocks_that_reading_frees_are_used_again(cosift, cohorts):
    words = "fit", cohorts["dense"], "--label", "label"
    options = too_little(cosift, *words, ranks=2)
    plan = cosift.run(*words, *options, "--dry-run", "--ranks", 2).stdout
    in_all, first = 1e6 * np.array(re.search(r"(\d+) MB in all; (\d+)", plan).groups(), float)
    for_copies = 0.7 * (int(options[1][:-1]) * 1024 - first)  # A method's share of what is spare.
    assert cosift.results(*words, *options, ranks=2).summary["peak_bytes"] < in_all + 2 * for_copies


@pytest.mark.parametrize("kind, words", [
    ("sparse", "cv --label label --folds 2 --top 10 --totals panel"),
    ("sparse", "select --top 10 --param iterations=2 --param dimensions=2"),
    ("dense", "cv --label label --folds 2 --method sbl --impute mean"),
    ("dense", "select --top 10 --param iterations=2 --param dimensions=2")])
def test_the_other_commands_stream_too(cosift, cohorts, kind, words):
    command, *options = words.split()
    assert_streams_alike(cosift, command, cohorts[kind], *options)


def has_scratch_file(process):
    return any("/scratch/spool-" in open(f"/proc/{rank}/maps").read()
               for rank in ranks_of(process.pid))


@pytest.mark.parametrize("end", [signal.SIGUSR1, signal.SIGKILL])
def test_a_streamed_run_leaves_no_file_and_resumes_with_other_memory(cosift, cohorts, end):
    words = "cv", cohorts["sparse"], "--label", "label", "--folds", 3, "--top", 10
    folder = cosift.new_path()
    with running(cosift, *words, *too_little(cosift, *words), "-o", folder) as process:
        wait_until(lambda: list(folder.glob("checkpoints/*.task")), process)
        assert has_scratch_file(process)
        process.send_signal(end)
        assert process.wait(60) == (75 if end == signal.SIGUSR1 else -end)
    assert not list((cosift.folder / "scratch").iterdir())
    again = cosift.run(*words, *too_little(cosift, *words, ranks=2), "--resume", "-o", folder,
                       ranks=2)
    assert "Resuming" in again.stdout and "streamed" in again.stdout
    assert_same_results(Results(folder, again), cosift.results(*words))


def test_a_scratch_disk_that_fills_is_an_error_on_all_ranks(cosift, cohorts):
    words = "fit", cohorts["sparse"], "--label", "label"
    message = cosift.error(*words, *too_little(cosift, *words, ranks=2), "-o", "out", code=1,
                           ranks=2, wrapper=["prlimit", "--fsize=9000000"],
                           env=WITHOUT_SHARED_MEMORY)
    assert "cannot write a scratch file in 'scratch'" in message and "--scratch" in message


@pytest.mark.parametrize("folder, cause", [("/dev/shm", "is itself in memory"),
                                           ("absent", "No such file")])
def test_a_scratch_folder_must_be_on_a_disk(cosift, cohorts, folder, cause):
    words = "fit", cohorts["sparse"], "--label", "label"
    memory = too_little(cosift, *words)[:2]
    message = cosift.error(*words, *memory, "-o", "out", env={**os.environ, "TMPDIR": folder})
    assert cause in message and "--scratch" in message
    cosift.fit(EXAMPLE, "--scratch", folder)


def test_a_dry_run_plans_for_another_machine(cosift, cohorts):
    words = "cv", cohorts["dense"], "--label", "label", "--dry-run"
    small = {**os.environ, "SLURM_MEM_PER_NODE": "10"}
    plan = cosift.run(*words, "--ranks", 40, "--memory", "64G", env=small).stdout
    assert "10 tasks for 10 teams on 40 ranks" in plan and "streamed" not in plan
    assert "streamed" in cosift.run(*words, "--memory", "0.15g", "--scratch", "elsewhere").stdout
    assert "even with its rows on disk" in cosift.error(*words, "--memory", "40M")
    assert "mpirun" in cosift.error(*words[:-1], "--ranks", 2, "-o", "out")
    for size in ("64", "G", "-1G", "1e3M", "0M"):
        assert "such as 400M" in cosift.error(*words, f"--memory={size}")


def test_counts_take_six_bytes_a_value_and_any_width_is_read(cosift, cohorts):
    words = "select", cohorts["sparse"], "--method", "variance"
    stored = cohorts["sparse"].stat().st_size / 8
    if not os.environ.get("COSIFT_SANITIZED"):
        base = cosift.results("select", EXAMPLE, "--method", "variance").summary["peak_bytes"]
        assert cosift.results(*words).summary["peak_bytes"] - base < 6 * stored + 15e6
    for columns in (65_536, 65_537):
        x = scipy.sparse.random(40, columns, 0.001, "lil", np.float32, random_state=0)
        x[::2, columns - 1] = np.arange(50, 70)[:, None]
        run = cosift.fit(as_anndata(x.tocsr(), ["a", "b"] * 20), "--top", 1, "--transform", "none")
        assert list(run.weights.index) == [f"g{columns - 1}"]


def many_cells(marked, rows=60_000):
    """18 classes, which differ in the first `marked` of 60 genes."""
    random = np.random.default_rng(0)
    labels = random.integers(18, size=rows)
    x = random.normal(size=(rows, 60)).astype(np.float32)
    x[:, :marked] += random.normal(size=(18, marked))[labels] * 3 / np.sqrt(marked)
    return x, labels


def fitted_beside_an_exact_solver(cosift, x, labels, marked):
    """The run, its test loss, and that of a peer that is told the true genes."""
    train, test = (cosift.save(as_anndata(x[rows], labels[rows].astype(str)))
                   for rows in (slice(50_000), slice(50_000, None)))
    run = cosift.fit(train)
    assert_same_results(cosift.fit(train, ranks=3), run)
    exact = LogisticRegression(max_iter=1000).fit(x[:50_000, :marked], labels[:50_000])
    best = log_loss(labels[50_000:], exact.predict_proba(x[50_000:, :marked]))
    loss = cosift.results("predict", run.folder, test, "--label", "label").metrics["log_loss"]
    return run, loss, best


@pytest.mark.parametrize("marked, sampled", [(60, 20), (5, 1)])
def test_only_rungs_without_a_chance_are_fitted_on_a_sample(cosift, marked, sampled):
    run, loss, best = fitted_beside_an_exact_solver(cosift, *many_cells(marked), marked)
    assert f"The rungs of {sampled} genes and fewer" in run.stdout
    assert loss < 1.01 * best


def test_sampled_rungs_that_catch_up_are_solved_again_on_the_whole_fold(cosift):
    """Ten genes share one factor that tells the classes apart. The strongest penalty suits that,
    so the weaker ones fall far behind, and the rung of those ten genes then overtakes it."""
    random = np.random.default_rng(0)
    labels = random.integers(18, size=60_000)
    x = random.normal(size=(60_000, 100)).astype(np.float32)
    x[:, :10] += (2 * random.normal(size=60_000) + random.normal(size=18)[labels])[:, None]
    run, loss, best = fitted_beside_an_exact_solver(cosift, x, labels, 10)
    rungs = run.table("ladder").set_index("size")
    assert rungs.level[100] < 1 and rungs.weight.idxmax() == 10
    assert "The rungs of" not in run.stdout
    assert loss - best < 0.01 * (np.log(18) - best)
