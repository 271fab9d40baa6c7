"""Needs the private SLURM of slurm.sh."""
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import time
from contextlib import suppress

import pytest

from support import EXAMPLE, PROGRAM, ROOT

TEMPLATES = ROOT / "scripts" / "slurm"
FIT = ["fit", str(EXAMPLE), "--label", "label", "--quiet"]
# Long enough never to end before it is stopped.
ENDLESS = ["cv", str(EXAMPLE), "--label", "label", "--permutations", "9999"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    assert "cosift-slurm" in os.environ["SLURM_CONF"]
    monkeypatch.chdir(tmp_path)
    yield
    run("scancel", "--partition=test")


def run(*words, code=0, **options):
    done = subprocess.run([str(word) for word in words], text=True, timeout=120,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          **{"stdin": subprocess.DEVNULL, **options})
    assert done.returncode == code, done.stdout
    return done.stdout


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def shows(job, text):
    return text in run("scontrol", "show", "job", job)


def submit(*words, **options):
    return run("sbatch", "--parsable", "--output=job.out", *words, **options).split()[-1]


def output_of(job):
    wait_until(lambda: shows(job, "JobState=COMPLETED") or shows(job, "JobState=FAILED"))
    with open("job.out") as file:
        return file.read()


def fit(folder):
    return shlex.join([str(PROGRAM), *FIT, "-o", folder])


def ranks(folder):
    with open(f"{folder}/summary.json") as file:
        return json.load(file)["ranks"]


def script(path, text):
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)
    return path


def at_terminal(*words, typed=""):
    """srun disregards --pty unless it writes to a terminal."""
    user, terminal = pty.openpty()
    with subprocess.Popen(["timeout", "--foreground", "120", "srun", "--pty", "--ntasks=2", *words],
                          stdin=terminal, stdout=terminal, stderr=terminal) as srun:
        os.close(terminal)
        os.write(user, typed.encode())
        screen = b""
        with suppress(OSError):
            while text := os.read(user, 4096):
                screen += text
    os.close(user)
    assert srun.returncode == 0 and b"disregarding" not in screen, screen.decode()
    print(screen.decode())


@pytest.mark.parametrize("mpi", ["none", "pmi2", "pmix"])
def test_what_is_typed_in_an_interactive_shell_runs_alone(tmp_path, mpi):
    lines = [fit("plain"), f"said=$({fit('captured')})", f"mpirun -n 2 {fit('launched')}",
             f"srun --overlap --mpi=pmix {fit('step')}",
             f"srun --overlap --mpi=none {fit('copies')} 2> copies.out", "exit 0\n"]
    if mpi != "none":
        del lines[3:5]
    at_terminal(f"--mpi={mpi}", "bash", "--norc", typed="; ".join(lines))
    assert [ranks(folder) for folder in ("plain", "captured", "launched")] == [1, 1, 2]
    if mpi == "none":
        assert ranks("step") == 2
        assert "--mpi=pmix" in (tmp_path / "copies.out").read_text()


def test_a_shell_that_a_script_opens_is_interactive_too(tmp_path):
    at_terminal("--mpi=pmix", script(tmp_path / "enter", "bash --norc; true"),
                typed=fit("out") + "; exit\n")
    assert ranks("out") == 1


def test_a_terminal_does_not_part_the_tasks_that_all_run_cosift(tmp_path):
    at_terminal("--mpi=pmix", PROGRAM, *FIT, "-o", "direct")
    at_terminal("--mpi=pmix", script(tmp_path / "wrapper", f"timeout 99 {fit('wrapped')}; true"))
    assert ranks("direct") == ranks("wrapped") == 2


@pytest.mark.parametrize("mpi, start", [("none", ""), ("pmix", "exec ")])
def test_a_job_is_no_task_of_the_step_that_submitted_it(tmp_path, mpi, start):
    job = script(tmp_path / "job", start + fit("out"))
    outer = script(tmp_path / "outer",
                   f"((SLURM_PROCID == 0)) || sbatch --parsable --output=job.out {job}")
    assert output_of(run("srun", "--ntasks=2", f"--mpi={mpi}", outer).split()[-1]) == ""
    assert ranks("out") == 1


def test_a_job_that_runs_its_own_script_as_a_step_has_all_its_ranks(tmp_path):
    job = script(tmp_path / "job", f'if (($#)); then {fit("out")}; else srun --mpi=pmix "$0" 1; fi')
    output_of(submit("--ntasks=2", job))
    assert ranks("out") == 2


@pytest.mark.parametrize("launcher", [["srun", "--mpi=pmix"], ["mpirun"]])
def test_one_task_runs_cosift_again_and_again(tmp_path, launcher):
    run(*launcher, "-n", 1, script(tmp_path / "twice", f"{fit('first')} && {fit('second')}"))
    assert ranks("first") == ranks("second") == 1


@pytest.mark.parametrize("launcher", [["srun", "--mpi=pmix"], ["mpirun"]])
def test_several_tasks_are_told_why_they_cannot(tmp_path, launcher):
    twice = script(tmp_path / "twice", f"{fit('first')} && {fit('second')}")
    assert "can start MPI only once" in run(*launcher, "-n", 2, twice, code=2)
    assert ranks("first") == 2 and not (tmp_path / "second").exists()


@pytest.mark.parametrize("template", ["srun", "mpirun", None])
@pytest.mark.parametrize("asked, inherited, limit", [
    ("--mem-per-cpu=1000", {"SLURM_MEM_PER_NODE": "100"}, "2.1 GB (SLURM's --mem-per-cpu)"),
    ("--mem=2000", {"SLURM_MEM_PER_CPU": "4000"}, "2.1 GB (SLURM's --mem)")])
def test_the_memory_is_this_jobs_own(tmp_path, template, asked, inherited, limit):
    job = (TEMPLATES / f"{template}.sbatch" if template
           else script(tmp_path / "job", 'mpirun "$COSIFT" "$@"'))
    words = "fit", EXAMPLE, "--label", "label", "--dry-run"
    assert limit in output_of(submit("--ntasks=2", asked, job, *words,
                                     env={**os.environ, **inherited}))


def test_the_atlas_of_the_guide_is_fitted(tmp_path):
    guide = (ROOT / "docs" / "cells.md").read_text().split("## An atlas under SLURM")[1]
    for name in ("build", "scripts"):
        (tmp_path / name).symlink_to(PROGRAM.parents[1] if name == "build" else ROOT / name)
    env = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    files, job = (re.findall(f"```{kind}\n(.*?)```", guide, re.DOTALL)[0]
                  for kind in ("sh", "bash"))
    run("bash", "-ec", files, env=env)
    number = run("bash", "-ec", job, env=env).split()[-1]
    wait_until(lambda: shows(number, "JobState=COMPLETED") or shows(number, "JobState=FAILED"))
    assert ranks("results/atlas") == 2


def stop(job, template):
    run("scancel", "--signal=USR1", *(["--batch"] if template == "mpirun" else []), job)
    wait_until(lambda: shows(job, "JobState=PENDING"))
    assert shows(job, "Restarts=1")


@pytest.mark.parametrize("template", ["srun", "mpirun"])
def test_a_task_of_an_array_requeues_only_itself(tmp_path, template):
    # The last task is the one that has the array's own ID.
    each = script(tmp_path / "each", f"""((SLURM_ARRAY_TASK_ID == 1)) || exec sleep 600
                  exec {TEMPLATES}/{template}.sbatch "$@" -o out""")
    array = submit("--array=0-1", "--ntasks=1", "--requeue", each, *ENDLESS)
    wait_until(lambda: shows(f"{array}_0", "JobState=RUNNING"))
    wait_until(lambda: list(tmp_path.glob("out/checkpoints/*.task")))
    assert shows(f"{array}_1", f"JobId={array} ")
    stop(f"{array}_1", template)
    assert shows(f"{array}_0", "JobState=RUNNING") and shows(f"{array}_0", "Restarts=0")


def test_a_stop_needs_no_help_from_mpirun(tmp_path):
    (tmp_path / "bin").mkdir()
    # It passes on neither the signal nor the exit code.
    script(tmp_path / "bin" / "mpirun",
           f"""trap '' USR1; '{shutil.which("mpirun")}' "$@" || exit 255""")
    # As if an array's task had submitted it.
    inherited = {"SLURM_ARRAY_JOB_ID": "9999", "SLURM_ARRAY_TASK_ID": "3"}
    job = submit("--ntasks=2", TEMPLATES / "mpirun.sbatch", *ENDLESS, "-o", "out",
                 env={**os.environ, **inherited, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    wait_until(lambda: list(tmp_path.glob("out/checkpoints/*.task")))
    stop(job, "mpirun")
    assert "stopped on request" in (tmp_path / "job.out").read_text()
    assert not list(tmp_path.glob(".cosift-stop*"))


def test_a_failure_is_not_requeued():
    job = submit("--ntasks=2", TEMPLATES / "mpirun.sbatch", "fit", "missing.h5ad", "--label", "a",
                 "-o", "out")
    assert "missing.h5ad" in output_of(job)
    assert shows(job, "JobState=FAILED") and shows(job, "Restarts=0")
