"""A DIR shows the files of one run, whatever ends a run and whoever else works there."""

import fcntl
import itertools
import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import h5py
import pytest

from support import PROGRAM, make_cohort, write_gene_sets
from test_resume import wait_until

pytestmark = pytest.mark.with_sbl

# Root without its leave to ignore permissions.
PLAIN_USER = (["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0
              else [])
RENAME, UNLINK = "/^rename", "/^(unlink|rmdir)"


def at_call(calls, number, action, path=None):
    """A wrapper that acts as the program enters a system call for the given time."""
    return ["strace", "-qq", "-o", os.devnull, *(["-P", path] if path else []),
            "-e", f"trace={calls}", "-e", f"inject={calls}:{action}:when={number}"]


def attempt(cosift, *words, wrapper):
    return subprocess.run(cosift.command(*words, wrapper=wrapper), capture_output=True, text=True,
                          cwd=cosift.folder, timeout=120)


def shown(folder):
    """The results, without what differs between two runs of one command."""
    found = {path.name: path.read_bytes() for path in folder.iterdir()
             if path.is_file() and not path.name.startswith(".")}
    if "summary.json" in found:
        found["summary.json"] = json.loads(found["summary.json"])["conclusion"]
    for name in {"run.h5", "model.h5", "report.html"} & set(found):
        found[name] = len(found[name]) > 0
    return found


def hidden(folder):
    return sorted(path.name for path in folder.glob(".*"))


class Replacement:
    """The results of a cv in `out`, and a fit that is to replace them."""

    def __init__(self, cosift, data):
        self.out = cosift.folder / "out"
        self.old_words = "cv", data, "--label", "label", "--folds", 2, "-o", self.out
        self.words = "fit", data, "--label", "label", "-o", self.out
        cosift.run(*self.words)
        self.new = shown(self.out)
        cosift.run(*self.old_words, "--force")
        self.old = shown(self.out)
        self.copy = shutil.copytree(self.out, cosift.new_path())

    def reset(self):
        shutil.rmtree(self.out)
        shutil.copytree(self.copy, self.out)


@pytest.fixture
def run(cosift, small):
    return Replacement(cosift, small)


@pytest.mark.parametrize("action", ["signal=KILL", "error=EIO"])
@pytest.mark.parametrize("calls", [RENAME, UNLINK])
def test_a_fault_at_any_step_leaves_one_runs_files(cosift, run, calls, action):
    # strace counts each call of the set on its own, so those in use are taken in turn.
    trace = subprocess.run(
        cosift.command(*run.words, "--force", "-q", wrapper=["strace", "-e", f"trace={calls}"]),
        capture_output=True, text=True, check=True).stderr
    made = [line.split("(")[0] for line in trace.splitlines() if "(" in line]
    cut_short = 0
    for k, call in enumerate(made):
        run.reset()
        attempt(cosift, *run.words, "--force",
                wrapper=at_call(call, made[:k + 1].count(call), action))
        left = shown(run.out)
        if left not in (run.old, run.new):
            cut_short += 1
            assert "summary.json" not in left
            assert left.items() <= run.old.items() or left.items() <= run.new.items()
            # Nothing is computed again, so the new results were whole.
            cosift.run("report", run.out)
            assert shown(run.out) == run.new and hidden(run.out) == []
        elif left == run.old and not list(run.out.glob("checkpoints/*.*[ytk]")):
            continue  # The run left no trace.
        cosift.run(*run.words, "--resume")
        assert shown(run.out) == run.new
    assert cut_short >= 4


def test_a_disk_that_is_full_for_a_moment_leaves_no_hole_in_a_model(cosift, small):
    def weights_in(folder):
        with h5py.File(folder / "model.h5") as model:
            return {name: list(values) for name, values in model["parts/0"].items()}

    whole = weights_in(cosift.fit(small).folder)
    codes = set()
    for number in range(1, 25):
        out = cosift.new_path()
        code = attempt(cosift, "fit", small, "--label", "label", "-o", out,
                       wrapper=at_call("pwrite64", number, "error=ENOSPC")).returncode
        assert code == 1 or weights_in(out) == whole, number
        codes.add(code)
    assert 1 in codes


def test_no_command_reads_results_that_are_not_all_in_place(cosift, small, run):
    sets = write_gene_sets(cosift.folder, {"first": range(8)})
    attempt(cosift, *run.words, "--force",
            wrapper=at_call(RENAME, 1, "signal=KILL", run.out / ".cosift-new" / "summary.json"))
    assert set(run.new) - set(shown(run.out)) == {"summary.json"}
    genes = "--features", run.out / "features.tsv"
    readers = [("predict", run.out, small), ("predict", run.out / "model.h5", small),
               ("enrich", run.out, "--sets", sets), ("import", small, *genes),
               ("fit", small, "--label", "label", *genes)]
    for words in readers:
        assert f"'cosift report {run.out}'" in cosift.error(*words, "-o", "unused", ranks=2)
    assert "already holds results" in cosift.error(*run.old_words)
    assert shown(run.out) == run.new
    for words in readers:
        cosift.run(*words, "-o", cosift.new_path(".h5ad"))


def test_ranks_that_read_different_models_do_not_predict(cosift, small):
    folders = [cosift.fit(make_cohort(seed=seed)).folder for seed in (1, 2)]
    words = "predict", "model.h5", small, "-o", cosift.folder / "out"
    message = cosift.error(*words, ":", "-n", 1, "-wdir", folders[1], PROGRAM, *words, ranks=1,
                           wrapper=["-wdir", folders[0]])
    assert "different models" in message


@pytest.mark.parametrize("mode, expected", [(0o444, "in use"), (0o000, "cannot lock")])
def test_a_lock_that_cannot_be_written_is_respected(cosift, run, mode, expected):
    lock = run.out / ".cosift-lock"
    with lock.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        lock.chmod(mode)
        for words in [(*run.words, "--force"), ("report", run.out)]:
            assert expected in cosift.error(*words, wrapper=PLAIN_USER)
        assert hidden(run.out) == [lock.name] and shown(run.out) == run.old
    lock.chmod(0o444)
    cosift.run(*run.words, "--force", wrapper=PLAIN_USER)
    assert hidden(run.out) == []


def test_whoever_may_write_in_a_folder_may_try_its_lock(cosift, run):
    run.out.chmod(0o770)
    subprocess.run(cosift.command(*run.words, "--force", wrapper=at_call(RENAME, 1, "signal=KILL")),
                   umask=0o077, timeout=120)
    assert (run.out / ".cosift-lock").stat().st_mode & 0o777 == 0o660


def test_a_file_system_without_locks_serves(cosift, run):
    theirs = [".cosift-lock", ".cosift-partial-1", ".cosift-partial-1.lock"]
    for name in theirs:
        (run.out / name).touch()
    cosift.run(*run.words, "--force", wrapper=at_call("flock", "1+", "error=ENOLCK"))
    assert shown(run.out) == run.new and hidden(run.out) == theirs


@contextmanager
def paused_at(cosift, file, *words):
    """Holds a command still as it opens a file, and lets it go on after the block."""
    log = cosift.new_path()
    log.touch()
    wrapper = [*at_call("openat", 1, "signal=STOP", file), "-o", log]
    with subprocess.Popen(cosift.command(*words, wrapper=wrapper), text=True,
                          stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_until(lambda: "stopped by SIGSTOP" in log.read_text(), process)
            yield process
        finally:
            os.killpg(process.pid, signal.SIGCONT)
            process.message = process.communicate(timeout=120)[1]


def test_an_import_that_is_still_reading_is_left_alone(cosift, small, run):
    target = run.out / "cohort.h5ad"
    with paused_at(cosift, small, "import", small, "-o", target) as process:
        its_own = hidden(run.out)
        cosift.run(*run.words, "--force")
        cosift.run("simulate", "pairs", "-o", run.out / "other.h5ad")
        assert its_own and hidden(run.out) == its_own
    assert process.returncode == 0 and target.exists() and hidden(run.out) == []


def test_a_name_that_was_taken_meanwhile_is_not_replaced(cosift, small):
    target = cosift.new_path(".h5ad")
    with paused_at(cosift, small, "import", small, "-o", target) as process:
        target.write_text("mine")
    assert process.returncode == 2 and "--force" in process.message
    assert target.read_text() == "mine"


def test_what_a_killed_import_left_is_cleared(cosift, small):
    words = "import", small, "-o", cosift.new_path(".h5ad")
    attempt(cosift, *words, wrapper=at_call(RENAME, 1, "signal=KILL"))
    assert list(cosift.folder.glob(".cosift-partial-*/*.h5ad"))
    cosift.run(*words)
    assert hidden(cosift.folder) == []


def test_no_run_replaces_results_while_their_report_is_written(cosift, run):
    with paused_at(cosift, run.out / "run.h5", "report", run.out) as process:
        assert "in use" in cosift.error(*run.words, "--force")
    assert process.returncode == 0


@pytest.mark.parametrize("earlier, name, moment", itertools.product(
    ["results", "checkpoints"], ["USR1", "KILL"], ["reading", "starting"]))
def test_a_forced_run_resumes_before_its_first_checkpoint(cosift, small, run, earlier, name,
                                                          moment):
    if earlier == "checkpoints":
        shutil.rmtree(run.out)
        attempt(cosift, *run.old_words, wrapper=at_call(RENAME, 3, "signal=KILL"))
        assert list(run.out.glob("checkpoints/*.task"))
    before = shown(run.out)
    # The runner clears the flag just before its first task.
    wrapper = (at_call("openat", 1, f"signal={name}", small) if moment == "reading" else
               at_call(UNLINK, 1, f"signal={name}", run.out / "checkpoints" / "stop.flag"))
    code = attempt(cosift, *run.words, "--force", wrapper=wrapper).returncode
    assert code == (75 if name == "USR1" else -signal.SIGKILL)
    assert shown(run.out) == before and not list(run.out.glob("checkpoints/fit.*"))
    if earlier == "results":
        assert "cannot resume" in cosift.error(*run.words, "--seed", 2, "--resume")
    cosift.run(*run.words, "--resume")
    assert shown(run.out) == run.new and not (run.out / "checkpoints").exists()


def test_a_forced_run_that_was_stopped_early_spares_its_own_saved_work(cosift, small, run):
    shutil.rmtree(run.out)
    attempt(cosift, *run.old_words, wrapper=at_call(RENAME, 3, "signal=KILL"))
    attempt(cosift, *run.old_words, "--force", wrapper=at_call("openat", 1, "signal=KILL", small))
    assert "Resuming: 1 of 2" in cosift.run(*run.old_words, "--resume").stdout


def test_a_stopped_forced_run_is_not_resumed_on_other_data(cosift, run):
    stop = at_call(UNLINK, 1, "signal=USR1", run.out / "checkpoints" / "stop.flag")
    assert attempt(cosift, *run.words, "--force", wrapper=stop).returncode == 75
    other = cosift.save(make_cohort(seed=1))
    assert "cannot resume" in cosift.error("fit", other, *run.words[2:], "--resume")
    assert shown(run.out) == run.old


def test_another_hosts_hidden_folder_is_left_until_it_is_old(cosift, run):
    theirs = run.out / ".cosift-partial-abc"
    theirs.mkdir()
    cosift.run(*run.words, "--force")
    assert theirs.exists()
    os.utime(theirs, (0, 0))
    cosift.run(*run.words, "--force")
    assert not hidden(run.out)


def test_a_forced_run_that_is_refused_gives_no_leave_to_replace(cosift, run):
    cosift.error("fit", "absent.h5ad", *run.words[2:], "--force")
    assert not (run.out / "checkpoints").exists()
    assert "cannot resume" in cosift.error(*run.words, "--resume")


def test_checkpoints_without_a_key_give_no_leave_to_replace(cosift, run):
    (run.out / "checkpoints").mkdir()
    (run.out / "checkpoints" / "stop.flag").touch()
    assert "the command was 'cv'" in cosift.error(*run.words, "--resume")
    assert "already finished" in cosift.run(*run.old_words, "--resume").stdout
    assert shown(run.out) == run.old


@pytest.mark.parametrize("option, now, then", [
    ("--seed", "1", "7"), ("--repeats", "1", "3"), ("--method", "sbl", "lasso"),
    ("--top", "50", "20"), ("--permutations", "0", "9")])
def test_work_begun_under_another_default_is_not_resumed(cosift, run, option, now, then):
    file = run.out / "summary.json"
    summary = json.loads(file.read_text())
    assert summary["settings"][option] == now
    assert "already finished" in cosift.run(*run.old_words, option, now, "--resume").stdout
    summary["settings"][option] = then
    file.write_text(json.dumps(summary))
    assert f"{option} was '{then}' and is now '{now}'" in cosift.error(*run.old_words, "--resume")


def test_a_solvers_error_does_not_decide_a_tie(cosift, small):
    """Equal classes and no gene give log-odds of 0, which a resumed fit misses by another hair."""
    model = cosift.fit(small).folder / "model.h5"
    calls = []
    for intercept in (-1e-7, 1e-7, 1e-4):
        with h5py.File(model, "r+") as file:
            file["parts/0/weight"][...] = 0
            file["parts/0/intercept"][...] = intercept
        calls.append(set(cosift.results("predict", model, small).table("predictions").predicted))
    assert calls == [{"normal"}, {"normal"}, {"tumour"}]
