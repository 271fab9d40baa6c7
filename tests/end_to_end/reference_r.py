"""Runs R, whose glmnet, pROC, riskRegression and survival packages are references."""

import shutil
import subprocess
import tempfile

import pandas as pd
import pytest

MISSING_PACKAGE = 3
SCRIPT = """
for (name in c("glmnet", "pROC", "riskRegression", "survival"))
    if (system.file(package = name) == "") quit(status = {status})
for (file in dir(pattern = "csv$")) assign(sub(".csv", "", file, fixed = TRUE), read.csv(file))
write.csv(local({{ {code} }}), "answer", row.names = FALSE)
"""


def run_r(code, **tables):
    """The data frame that `code` ends with. Each table is a data frame of that name to it."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            pd.DataFrame(table).to_csv(f"{folder}/{name}.csv", index=False, float_format="%.17g")
        done = subprocess.run(["Rscript", "--vanilla", "-"], cwd=folder, text=True, timeout=300,
                              input=SCRIPT.format(status=MISSING_PACKAGE, code=code),
                              capture_output=True)
        if done.returncode == MISSING_PACKAGE:
            pytest.skip("R lacks glmnet, pROC, riskRegression or survival")
        assert done.returncode == 0, done.stderr
        return pd.read_csv(f"{folder}/answer")
