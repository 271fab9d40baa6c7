"""What tests/isolation promises to the other tests."""

import os
import signal
import subprocess

import pytest

from support import ROOT

ISOLATION = ROOT / "tests" / "isolation"


def test_a_script_loses_what_it_inherited(tmp_path):
    script = tmp_path / "script.sh"
    script.write_text(f"""source '{ISOLATION}/enter.sh'
        echo "$1" "$(umask)" "$(locale charmap)" "$(cat)"
        env | grep =kept
        sh -c 'kill -USR1 $$'; echo $?
        sh -c 'kill -INT $$'; echo $?""")

    def spoil_signals():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    names = "SLURM_PROCID", "OMP_NUM_THREADS", "COSIFT_STOP_FILE", "COSIFT_TEST_DATA"
    done = subprocess.run(["bash", script, "two words"], input="typed", capture_output=True,
                          text=True, umask=0o077, preexec_fn=spoil_signals, timeout=60,
                          env={**os.environ, **dict.fromkeys(names, "kept"), "LC_ALL": "C"})
    assert done.stdout == "two words 0022 UTF-8 \nCOSIFT_TEST_DATA=kept\n138\n130\n"


def test_a_hung_mpirun_gives_the_code_of_its_ranks_and_a_hung_rank_is_waited_for(tmp_path):
    def start(ending):
        # The rank's grandparent is mpirun.
        hang = "mpirun=$(awk '/^PPid/ { print $2 }' /proc/$PPID/status); kill -STOP $mpirun"
        return subprocess.Popen([ISOLATION / "mpirun", "-n", "1", "sh", "-c", f"{hang}; {ending}"],
                                stdin=subprocess.DEVNULL, env={**os.environ, "TMPDIR": tmp_path})

    stuck = start("exec tail --pid=$mpirun -f /dev/null")
    try:
        ended = [start(ending) for ending in ("exit 0", "exit 75", "kill -KILL 0")]
        assert [process.wait(120) for process in ended] == [0, 75, 137]
        with pytest.raises(subprocess.TimeoutExpired):
            stuck.wait(2)
    finally:
        stuck.kill()
        stuck.wait()
