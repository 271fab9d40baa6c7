import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support import EXAMPLE, PROGRAM, Results, assert_same_results, make_cohort, read_anndata

pytestmark = pytest.mark.with_sbl

SWEEP = ("sweep", EXAMPLE, "--label", "label", "--grid", "prune=0.01,0.03,0.1", "--folds", 8,
         "--inner-folds", 2)
# Open MPI's shared memory is a file, which a limit on file sizes would also stop.
WITHOUT_SHARED_MEMORY = {**os.environ, "OMPI_MCA_btl": "self,tcp", "PMIX_MCA_gds": "hash",
                         "OMPI_MCA_btl_tcp_if_include": "lo"}


def saved_tasks(folder):
    return sorted((folder / "checkpoints").glob("*.task"))


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.002)


@contextmanager
def running(cosift, *words, ranks=0):
    with subprocess.Popen(cosift.command(*words, ranks=ranks), cwd=cosift.folder, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def ranks_of(pid):
    """The processes of cosift among those that descend from a launcher."""
    if Path(f"/proc/{pid}/exe").resolve() == PROGRAM.resolve():
        return [pid]
    return [rank for file in Path(f"/proc/{pid}/task").glob("*/children")
            for child in file.read_text().split() for rank in ranks_of(int(child))]


def stopped_sweep(cosift, ranks=0):
    folder = cosift.new_path()
    with running(cosift, *SWEEP, "-o", folder, ranks=ranks) as process:
        wait_until(lambda: len(saved_tasks(folder)) >= 3, process)
        process.send_signal(signal.SIGUSR1)
        assert process.wait(30) == 75
        assert process.stderr.read().count("--resume") == 1
    return folder


def resumed(cosift, folder, words=SWEEP, ranks=0):
    return Results(folder, cosift.run(*words, "--resume", "-o", folder, ranks=ranks))


def test_a_killed_rank_loses_nothing(cosift):
    whole = cosift.results(*SWEEP)
    chance = random.Random(1)
    for _ in range(20):
        folder = cosift.new_path()
        ranks, later_ranks = chance.sample([1, 2, 3], 2)
        moment = chance.randrange(23)
        with running(cosift, *SWEEP, "--teams", chance.randint(1, ranks), "-o", folder,
                     ranks=ranks) as process:
            wait_until(lambda: (folder / "checkpoints").exists()
                       and len(saved_tasks(folder)) >= moment or (folder / "run.h5").exists(),
                       process)
            time.sleep(chance.uniform(0, 0.02))
            with suppress(IndexError, OSError):  # The run may just have ended.
                os.kill(chance.choice(ranks_of(process.pid)), signal.SIGKILL)
            process.wait(60)
        assert_same_results(resumed(cosift, folder, ranks=later_ranks), whole)
        assert not (folder / "checkpoints").exists()


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_stopped_run_goes_on_and_repeats_only_damaged_tasks(cosift, ranks):
    folder = stopped_sweep(cosift, ranks)
    first, second, *sound = saved_tasks(folder)
    first.write_bytes(first.read_bytes()[:-9])
    content = bytearray(second.read_bytes())
    content[len(content) // 2] ^= 1
    second.write_bytes(content)
    (folder / "checkpoints" / "run.key").write_text("spoilt")
    run = resumed(cosift, folder, ranks=3)
    assert f"{len(sound)} of 24 tasks are done" in run.stdout
    assert first.stem in run.stderr and second.stem in run.stderr
    assert_same_results(run, cosift.results(*SWEEP))


@pytest.mark.parametrize("ranks", [0, 3])
def test_a_full_disk_loses_no_finished_task(cosift, ranks):
    folder = stopped_sweep(cosift)
    done = saved_tasks(folder)
    message = cosift.error(*SWEEP, "--resume", "-o", folder, code=1, ranks=ranks,
                           wrapper=["prlimit", "--fsize=500"], env=WITHOUT_SHARED_MEMORY)
    assert "cannot write" in message
    assert saved_tasks(folder) == done
    assert f"{len(done)} of 24" in resumed(cosift, folder).stdout


def test_only_the_same_run_may_resume(cosift):
    folder = stopped_sweep(cosift)
    changed = read_anndata(EXAMPLE)
    changed.X[37, 3000] += 1
    other_data = "sweep", cosift.save(changed), *SWEEP[2:]
    for is_finished in (False, True):
        assert "other data" in cosift.error(*other_data, "--resume", "-o", folder)
        assert "--seed was" in cosift.error(*SWEEP, "--seed", 2, "--resume", "-o", folder)
        assert "--force" in cosift.error(*SWEEP, "-o", folder)
        assert ("already finished" in resumed(cosift, folder).stdout) == is_finished


def test_a_folder_in_use_is_refused(cosift):
    folder = cosift.new_path()
    with running(cosift, *SWEEP, "--repeats", 200, "-o", folder) as process:
        wait_until(lambda: saved_tasks(folder), process)
        for flag in ("--resume", "--force"):
            assert "in use" in cosift.error(*SWEEP, "--repeats", 200, flag, "-o", folder)


def test_one_long_fit_keeps_its_iterations(cosift):
    data = cosift.simulate("clusters", "--rows", 1500, "--columns", 300)
    words = "select", data, "--param", "iterations=200"
    folder = cosift.new_path()
    with running(cosift, *words, "-o", folder) as process:
        wait_until((folder / "checkpoints" / "ucmaufs.place").exists, process)
        process.send_signal(signal.SIGUSR1)
        assert process.wait(30) == 75
    ours, whole = resumed(cosift, folder, words, ranks=2), cosift.results(*words, ranks=2)
    assert ours.summary["collectives"]["calls"] < whole.summary["collectives"]["calls"]
    assert list(ours.table("features").feature[:20]) == list(whole.table("features").feature[:20])


@pytest.mark.measures_memory
@pytest.mark.parametrize("rows, columns", [(150, 100_000), (100_000, 300)])
@pytest.mark.parametrize("command", ["fit", "select"])
def test_the_memory_estimate_is_near_the_peak(cosift, command, rows, columns):
    data = cosift.simulate("cohort", "--rows", rows, "--columns", columns)
    words = ["--label", "label"] if command == "fit" else ["--param", "iterations=2"]
    # The search for neighbours takes minutes in many dimensions of noise.
    words += ["--param", "dimensions=5"] if command == "select" and rows > columns else []
    summary = cosift.results(command, data, *words, ranks=2).summary
    assert summary["estimated_bytes"] == pytest.approx(summary["peak_bytes"], rel=0.3)


@pytest.mark.parametrize("rows, columns", [(150, 60_000), (60_000, 300)])
def test_the_memory_estimate_is_near_a_survival_ladders_peak(cosift, rows, columns):
    if os.environ.get("COSIFT_SANITIZED"):
        pytest.skip("the sanitizers take memory of their own")
    data = cosift.simulate("cohort", "--rows", rows, "--columns", columns, "--param",
                           "outcome=survival")
    summary = cosift.results("fit", data, "--time", "time", "--event", "event", ranks=2).summary
    assert summary["estimated_bytes"] == pytest.approx(summary["peak_bytes"], rel=0.3)


def test_teams_follow_the_memory_and_a_run_that_cannot_fit_is_refused(cosift):
    words = "cv", cosift.save(make_cohort(100, 300_000)), "--label", "label"

    def allowed(megabytes):
        return {"env": {**os.environ, "SLURM_MEM_PER_NODE": str(megabytes)}, "ranks": 4}

    plans = [cosift.run(*words, "--dry-run", **allowed(size)).stdout for size in (4000, 900)]
    assert "10 tasks for 4 teams" in plans[0]
    assert "4 teams" not in plans[1]
    message = cosift.error(*words, "-o", "out", **allowed(100))
    assert "SLURM's --mem" in message and "nodes" in message
    assert not (cosift.folder / "out").exists()


def test_unconnected_copies_are_refused(cosift, small):
    step = {**os.environ, "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert "--mpi=pmix" in cosift.error("inspect", small, env=step)
    cosift.run("inspect", small, env={**os.environ, "SLURM_NTASKS": "4", "SLURM_PROCID": "0"})
