"""What the package does to the process that it runs in."""

import ctypes
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


def run(code, **variables):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True, text=True,
                          timeout=300, env={**os.environ, **variables})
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


def test_a_hangup_still_ends_the_process():
    code = """
import os, signal
signal.signal(signal.SIGHUP, signal.SIG_DFL)
import cosift
os.kill(os.getpid(), signal.SIGHUP)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGHUP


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


def test_a_fit_may_run_inside_a_visit_of_h5py(program, data):
    run(f"""
import h5py
file = {str(program.save(data))!r}
def genes(name):
    return list(cosift.fit(file, 'status', top=3, n_jobs=2).genes.feature)
with h5py.File(file) as held:
    assert held.visit(genes) == genes(None) != []
""")


def test_a_child_that_is_forked_during_a_fit_can_fit():
    assert run("""
import os, signal, threading, time
x = random.normal(size=(40, 30))
def fit():
    return cosift.Regressor('ridge').fit(x, x[:, 0]).predict(x)
expected = fit()
done = threading.Event()
def keep_fitting():
    while not done.is_set():
        fit()
thread = threading.Thread(target=keep_fitting)
thread.start()
for _ in range(24):
    time.sleep(random.uniform(0, 0.03))
    if (child := os.fork()) == 0:
        signal.alarm(60)
        os._exit(int((fit() != expected).any()))
    if os.waitpid(child, 0)[1] != 0:
        print('a child hung or failed')
        break
done.set()
thread.join()
""") == ""


def debians(folder, name):
    found = sorted(Path("/usr/lib").glob(f"*/{folder}/{name}"))
    if not found:
        pytest.skip(f"needs Debian's {folder}/{name}")
    return str(found[0])


def test_an_openmp_blas_starts_no_threads_and_is_left_as_found():
    run("""
import ctypes, os, threading
x = random.normal(size=(400, 600))
def threads():
    return len(os.listdir('/proc/self/task'))
for n_jobs in (1, 2):
    model = cosift.Classifier('sbl', n_jobs=n_jobs)
    before, most = threads(), 0
    fitting = threading.Thread(target=model.fit, args=(x, x[:, :9].sum(axis=1) > 0))
    fitting.start()
    while fitting.is_alive():
        most = max(most, threads())
        fitting.join(0.001)
    assert most - before <= 2 + n_jobs, (before, most)
    assert model.result_.summary['blas'].endswith(' 1 thread')
blas = ctypes.CDLL(os.environ['LD_PRELOAD'])
assert blas.openblas_get_parallel() == 2 and blas.omp_get_max_threads() == 8
""", LD_PRELOAD=debians("openblas-openmp", "libopenblas.so.0"), OMP_NUM_THREADS="8")


BLAS_WARNINGS = """
import warnings
x = random.normal(size=(50, 21_000))
for genes in (x[:, :100], x, x):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter('always')
        cosift.Regressor('ridge').fit(genes, x[:, 0])
    print(sum('reference BLAS' in str(warning.message) for warning in caught), end='')
"""


def test_the_reference_blas_is_named_once_where_it_matters():
    assert run(BLAS_WARNINGS, LD_PRELOAD=debians("blas", "libblas.so.3")) == "010"
    assert run(BLAS_WARNINGS, LD_PRELOAD=debians("openblas-pthread", "libblas.so.3")) == "000"


def test_the_kernels_of_the_callers_blas_are_left_alone():
    code = """
import ctypes
blas = ctypes.CDLL('libopenblas.so.0')
blas.openblas_get_corename.restype = ctypes.c_char_p
before = blas.openblas_get_corename()
import cosift
assert blas.openblas_get_corename() == before
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_panel_stays_loaded(data, tmp_path):
    hdf5 = ctypes.CDLL(cosift._engine.__file__)
    hdf5.H5Screate.restype = ctypes.c_int64

    def arrays_opened_by(work):
        """HDF5 numbers its dataspaces in turn."""
        before = hdf5.H5Screate(0)
        work()
        return hdf5.H5Screate(0) - before - 1

    model = cosift.Classifier(top=20).fit(data.X, data.obs.status)
    other = cosift.Classifier("ridge", top=20).fit(data.X, data.obs.status)
    row = data.X[:1] + 0.5
    assert model.predict_proba(row)[0, 0] != other.predict_proba(row)[0, 0]
    assert arrays_opened_by(lambda: model.predict_proba(row)) == 0
    file = tmp_path / "unread.h5"
    file.write_bytes(model._image + bytes(8))
    assert arrays_opened_by(lambda: cosift.load(file)) > 0
