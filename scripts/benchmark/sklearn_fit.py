"""Times one of scikit-learn's models, and prints its seconds and test loss as JSON.

Usage: sklearn_fit.py MODEL TRAIN.h5ad TEST.h5ad REPEATS. It runs in conda-forge's Python, whose
scikit-learn is several times as fast as Debian's. The clock leaves out reading and transforming.
"""

import json
import statistics
import sys
import time
import warnings
from typing import Any, Callable

import anndata
import numpy as np
import scipy.sparse
import sklearn
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeCV
from sklearn.metrics import log_loss, r2_score

MODELS: dict[str, Callable[[], Any]] = {
    "LogisticRegression": lambda: LogisticRegression(max_iter=1000),
    "LogisticRegressionCV": lambda: LogisticRegressionCV(max_iter=1000),
    "RidgeCV": lambda: RidgeCV(np.logspace(0, 6, 13))}


def read(path: str) -> tuple[Any, Any]:
    """Sparse counts become ln(1 + counts per 10,000), as in scanpy and CellTypist."""
    data = anndata.read_h5ad(path)
    x = data.X
    if scipy.sparse.issparse(x):
        totals = np.asarray(x.sum(axis=1)).ravel()
        x.data = np.log1p(x.data * 1e4 / np.repeat(totals, np.diff(x.indptr)))
    return x, np.asarray(data.obs["y" if "y" in data.obs else "label"])


def main(name: str, train: str, test: str, repeats: str) -> None:
    warnings.simplefilter("ignore")
    training, (x, truth) = read(train), read(test)
    times = []
    for _ in range(int(repeats)):
        began = time.perf_counter()
        model = MODELS[name]().fit(*training)
        times.append(time.perf_counter() - began)
    score = (r2_score(truth, model.predict(x)) if name == "RidgeCV"
             else log_loss(truth, model.predict_proba(x), labels=model.classes_))
    print(json.dumps({"seconds": statistics.median(times), "score": float(score),
                      "version": sklearn.__version__}))


if __name__ == "__main__":
    main(*sys.argv[1:])
