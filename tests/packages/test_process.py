"""What the package does to the process that it runs in."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse

import cosift

PRELUDE = """
import numpy as np, cosift
def status(key):
    return next(line.split()[1] for line in open('/proc/self/status') if line.startswith(key))
random = np.random.default_rng(0)
"""


def run(code):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True, text=True,
                          timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("make", [
    "x = random.standard_normal((10_000, 10_000), dtype=np.float32); size = x.nbytes",
    """import scipy.sparse
x = scipy.sparse.csr_matrix((random.standard_normal(50_000_000, dtype=np.float32),
    np.tile(np.arange(5000, dtype=np.int32), 10_000), np.arange(10_001, dtype=np.int32) * 5000))
size = x.data.nbytes + x.indices.nbytes""",
], ids=["dense", "csr"])
def test_the_matrix_is_not_copied(make):
    added, size = map(float, run(make + """
y = x @ np.eye(1, x.shape[1], dtype=np.float32)[0] + random.normal(size=10_000) > 0
before = int(status('VmRSS'))
cosift.Classifier('sbl').fit(x, y).predict(x)
print(1024 * (int(status('VmHWM')) - before), size)""").split())
    assert added <= 0.3 * size + 150e6


def test_the_callers_array_is_never_written(data):
    counts = np.exp(3 * data.X).round()
    counts[3, 4], counts[5, 6] = np.inf, np.nan
    for x, values in [(counts, counts), (sparse := scipy.sparse.csr_matrix(counts), sparse.data)]:
        before = values.copy()
        for options in ({}, {"log_transform": "log-cpm"}, {"method": "sbl", "n_jobs": 2}):
            cosift.Classifier(impute="mean", **options).fit(x, data.obs.status).predict(x)
            np.testing.assert_array_equal(values, before)


def test_threads_signals_mpi_and_hdf5_are_left_as_found(tmp_path):
    run(f"""
import ctypes, os, sys, h5py, threadpoolctl
def state():
    return ([pool['num_threads'] for pool in threadpoolctl.threadpool_info()], status('SigCgt'),
            status('SigIgn'), dict(os.environ), os.sched_getaffinity(0))
x = random.normal(size=(40, 30))
with threadpoolctl.threadpool_limits(2):
    cosift.Regressor().fit(x, x[:, 0])  # glibc takes a signal of its own with the first thread.
with threadpoolctl.threadpool_limits(2):
    before = state()
    cosift.Regressor(n_jobs=2).fit(x, x[:, 0]).predict(x)
    assert state() == before and 2 in before[0]
started = ctypes.c_int()
ctypes.CDLL(cosift._engine.__file__).MPI_Initialized(ctypes.byref(started))
assert started.value == 0 and 'mpi4py.MPI' not in sys.modules or h5py.get_config().mpi
with h5py.File({str(tmp_path / 'packed.h5')!r}, 'w') as file:
    assert file.create_dataset('x', data=np.zeros(9999), compression='lzf')[:].sum() == 0
    assert file['x'].id.get_storage_size() < 9999
""")


def test_long_work_shows_progress_frees_the_gil_and_stops_on_ctrl_c():
    code = PRELUDE + """
import pandas as pd, sys
sys.stderr.isatty = lambda: True
frame = pd.DataFrame(random.normal(size=(100, 2000))).add_prefix('g')
try:
    cosift.cv(frame, response='g0', permutations=9999, n_jobs=2)
except KeyboardInterrupt:
    print(len(cosift.fit(frame, response='g0', top=1, progress=False).genes) <= 1)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        shown = b""
        while b"cross-validating [" not in shown:  # Only a thread that has the GIL can print this.
            shown += process.stderr.read1()
            assert process.poll() is None, shown
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[0] == b"True\n"


def test_calls_from_several_threads_do_not_meet(data):
    def fit(top):
        return cosift.Regressor(top=top).fit(data.X, data.obs.y).predict(data.X)

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(fit, range(1, 9))), list(map(fit, range(1, 9))))


def test_h5py_may_be_at_work_on_the_same_file(program, data):
    run(f"""
import threading, h5py
file = {str(program.save(data))!r}
done = threading.Event()
def visit():
    with h5py.File(file) as held:
        while not done.is_set():
            held.visit(lambda name: None)
threading.Thread(target=visit, daemon=True).start()
with h5py.File(file):
    fitted = cosift.fit(file, 'status', top=3)
    fitted.model, fitted.report(file + '.html'), fitted.save(file + '.run')
done.set()
[thread.join() for thread in threading.enumerate() if thread.daemon]
""")
