"""The first trials of scripts/faults.sh."""

import importlib
import os
import subprocess
import sys

import pytest

from support import PROGRAM, ROOT, make_outcomes


@pytest.mark.measures_memory
def test_twenty_faults_do_no_harm():
    done = subprocess.run(
        [sys.executable, "-m", "faults", "--trials", "20", "--verbose"], capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(ROOT / "scripts"), "COSIFT_PROGRAM": str(PROGRAM)})
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(". passed") == 20


@pytest.fixture
def results(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("faults.results")


@pytest.mark.parametrize("files, verdict", [
    ({"a.tsv": "1", "summary.json": "{}"}, "old"),
    ({"a.tsv": "2.0000001", "b.tsv": "3", "summary.json": "{ }"}, "new"),
    ({"a.tsv": "1"}, "between"), ({"b.tsv": "3"}, "between"),
    ({"a.tsv": "1", "b.tsv": "3"}, "mixed"),
    ({"a.tsv": "2", "summary.json": "{ }"}, "summary.json is there with only"),
    ({"a.tsv": "2.001", "b.tsv": "3", "summary.json": "{ }"}, "unlike"),
    ({"summary.json": "{"}, "damaged")])
def test_the_trials_tell_whose_files_a_folder_shows(results, tmp_path, files, verdict):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    old = {"a.tsv": b"1", "summary.json": b"{}"}
    new = {"a.tsv": [[2]], "b.tsv": [[3]], "summary.json": dict.fromkeys(results.LASTING_KEYS)}
    if verdict in ("old", "new", "between"):
        assert results.state_of(tmp_path, old, new) == verdict
    else:
        with pytest.raises(results.Failure, match=verdict):
            results.state_of(tmp_path, old, new)


@pytest.mark.measures_memory
def test_predict_ends_under_any_limit_on_its_address_space(cosift):
    data, outcome = cosift.save(make_outcomes()), ("--time", "time", "--event", "event")
    model = cosift.results("fit", data, *outcome).folder
    codes = set()
    for megabytes in range(120, 520, 40):
        command = cosift.command("predict", model, data, *outcome, "-o", cosift.new_path(),
                                 wrapper=["prlimit", f"--as={megabytes << 20}"])
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode != 1 or "out of memory" in done.stderr
        codes.add(done.returncode)
    assert {0, 1} <= codes
