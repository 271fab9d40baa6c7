"""No message of a package names a flag of the command line."""

import re
import warnings

import numpy as np
import pytest
from support import ROOT

import cosift

# These spell flags for the command line, for a stored key, or for SLURM.
SPELLING_FLAGS = {"wording.cpp", "run_key.cpp", "memory.cpp"}


def test_the_code_that_packages_run_marks_its_options():
    found = []
    for folder in ("engine", "io", "drivers/run", "drivers/results", "drivers/package"):
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".cpp", ".h") and file.name not in SPELLING_FLAGS:
                texts = re.findall(r'//.*|"(?:[^"\\\n]|\\.)*"', file.read_text())
                found += [(file.name, text) for text in texts
                          if text[0] == '"' and re.search(r"(?<![\w-])--[a-z]", text)]
    assert not found


def assert_in_pythons_words(text):
    assert not re.findall(r"(?<![\w-])(?:--[a-z].*|-o\b.*)|⟦.*", text)


@pytest.mark.parametrize("study, options", [
    (cosift.fit, {"label": "status", "top": 5, "threshold": "youden", "calibrate": True}),
    (cosift.fit, {"label": "grade", "method": "sbl", "exclude": "none such"}),
    (cosift.fit, {"response": "y", "method": "susie", "where": {"site": ["x", "y"]}}),
    (cosift.fit, {"time": "time", "event": "event", "top": 5, "covariates": ["age"]}),
    (cosift.cv, {"label": "status", "method": ["lasso", "t-test"], "folds": 3}),
    (cosift.cv, {"label": "site", "top": 5, "panel_sizes": "1:3", "folds": 3}),
    (cosift.cv, {"time": "time", "event": "event", "top": 5, "horizon": 1, "folds": 3}),
    (cosift.select, {"top": 10, "label": "site"}),
])
def test_no_result_names_a_flag(data, study, options):
    data.X = np.exp(2 * data.X).round()
    data.obs["donor"] = [f"d{i // 2}" for i in range(90)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", cosift.CosiftWarning)
        results = [study(data, **options)]
        if study is cosift.fit:
            results.append(results[0].predict(data))
    assert_in_pythons_words("\n".join(str(warning.message) for warning in caught))
    for result in results:
        for text in (repr(result), result._repr_html_(), result.methods_paragraph,
                     *result.checks.message):
            assert_in_pythons_words(text)
