import os
import re
import select
import subprocess
from pathlib import Path

from support import PROGRAM, ROOT


def commands(cosift):
    listing = cosift.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_and_every_option_is_documented(cosift):
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert {"fit", "predict", "cv", "inspect", "simulate", "methods"} <= set(commands(cosift))
    for command in commands(cosift):
        text = cosift.run(command, "--help", env={}).stdout
        assert f"cosift {command}" in text.split("Examples:")[1]
        for option in re.findall(r"--[a-z][a-z-]+", text):
            assert option in manual, option


def test_version_and_methods_are_printed_once(cosift):
    assert re.fullmatch(r"cosift \d+\.\d+\.\d+\n", cosift.run("--version", ranks=2).stdout)
    listing = cosift.run("methods", ranks=2).stdout
    assert listing.count("sbl-plain:") == 1 and "iterations=10" in listing


def test_a_quiet_run_in_an_empty_environment_prints_nothing(cosift, small):
    fit = cosift.fit(small, "--quiet", env={})
    assert fit.stdout == fit.stderr == ""
    assert {
        "format_version", "version", "command", "options", "samples", "features", "ranks",
        "classes", "positive", "warnings", "seconds", "peak_bytes", "results"
    } <= set(fit.summary)
    assert list(fit.summary["seconds"]) == ["read", "compute", "write"]


def test_blas_starts_no_threads_and_the_process_keeps_its_cpus(cosift, small):
    def state_while_running(threads):
        process = subprocess.Popen([
            PROGRAM, "cv", small, "--label", "label", "--repeats", "10000", "-o",
            cosift.new_path()
        ], stdout=subprocess.PIPE, env={
            **os.environ, "OPENBLAS_NUM_THREADS": threads
        }, start_new_session=True)
        with process:
            process.stdout.readline()
            state = len(list(Path(f"/proc/{process.pid}/task").iterdir())), os.sched_getaffinity(
                process.pid)
            process.kill()
        return state

    assert state_while_running("8") == (state_while_running("1")[0], os.sched_getaffinity(0))
    assert cosift.fit(small).summary["blas"].endswith(", 1 thread")


def first_progress(cosift, small, ranks, terminal):
    """Starts a run that would take hours, and ends it once it has shown its progress."""
    reader, writer = os.openpty() if terminal else os.pipe()
    command = cosift.command("cv", small, "--label", "label", "--repeats", 10_000, "--folds", 20,
                             "-o", cosift.new_path(), ranks=ranks)
    # A rank looks for the terminal at its parent, so no agent may stay between it and mpirun.
    env = {**os.environ, "TERM": "xterm", "OMPI_MCA_orte_fork_agent": "env"}
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=writer, env=env, start_new_session=True) as process:
        os.close(writer)
        text = os.read(reader, 200).decode() if select.select([reader], [], [], 60)[0] else ""
        process.terminate()
    os.close(reader)
    return text


def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(cosift, small):
    for ranks in [0, 2]:
        assert re.match(r"\rcross-validating \[[#-]+\] \d+%, about .* left",
                        first_progress(cosift, small, ranks, terminal=True))
    assert re.fullmatch(r"cosift: cross-validating: \d+%, about .* left\n",
                        first_progress(cosift, small, 2, terminal=False))
