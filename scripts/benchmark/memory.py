"""Peak memory against the plan, for every method and outcome."""

from pathlib import Path
from typing import Any, NamedTuple

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from benchmark.harness import Bench
from common.program import print_table

OUTCOMES = {"2 classes": ["--label", "two"], "4 classes": ["--label", "four"],
            "survival": ["--time", "time", "--event", "event"], "continuous": ["--response", "y"]}
FOR_CLASSES = ["sbl", "sbl-plain", "ard"]
FOR_ANY = ["ladder", "susie", "lasso", "elastic-net", "ridge", "t-test"]
PROJECTIONS = ["ucmaufs", "mds-aufs"]
FOR_FEW_SAMPLES = ["urafs", "udfs", "ndfs", "jelsr"]
CONTROLS = ["variance", "laplacian", "random"]
# Later rounds hold no more than the first ones.
SHORTER = {"ard": "iterations=5", **dict.fromkeys(PROJECTIONS + FOR_FEW_SAMPLES, "iterations=2")}
FOLDS = {"cv": ["--folds", "3"],
         "sweep": ["--folds", "2", "--inner-folds", "2", "--grid", "variance=0.01,0.1"]}


class Shape(NamedTuple):
    name: str
    rows: int
    columns: int
    density: float = 1

    def write(self, folder: Path) -> Path:
        """Each outcome follows the first genes."""
        random = np.random.default_rng(1)
        x: Any = random.standard_normal((self.rows, self.columns), dtype=np.float32)
        if self.density < 1:
            x[random.random(x.shape, dtype=np.float32) > self.density] = 0
        scores = x[:, :40].reshape(self.rows, 4, 10).sum(axis=2) / np.sqrt(5 * self.density)
        noisy = scores + random.gumbel(size=scores.shape)
        obs = pd.DataFrame({"two": np.where(noisy[:, 0] > noisy[:, 1], "a", "b"),
                            "four": np.array(list("abcd"))[noisy.argmax(axis=1)],
                            "time": np.exp(-noisy[:, 0]), "y": noisy[:, 0],
                            "event": (random.random(self.rows) < 0.7).astype(int)},
                           [f"s{i}" for i in range(self.rows)])
        path = folder / f"{self.name}.h5ad"
        anndata.AnnData(sparse.csr_matrix(x) if self.density < 1 else x, obs,
                        pd.DataFrame(index=[f"g{j}" for j in range(self.columns)])).write_h5ad(path)
        return path


SHAPES = [Shape("tall", 40_000, 500), Shape("wide", 100, 60_000),
          Shape("sparse", 6_000, 8_000, 0.05)]


def cases(shape: Shape) -> list[tuple[str, str, str]]:
    """Commands, with a method and an outcome."""
    unlabelled = PROJECTIONS + CONTROLS + (FOR_FEW_SAMPLES if shape.rows <= 1024 else [])
    return ([("fit", method, outcome) for method in FOR_CLASSES for outcome in list(OUTCOMES)[:2]]
            + [("fit", method, outcome) for method in FOR_ANY for outcome in OUTCOMES]
            + [("select", method, "") for method in unlabelled]
            + [("select", "variance", "4 classes"), ("cv", "ridge", "4 classes"),
               ("cv", "ladder", "survival"), ("sweep", "ridge", "2 classes")])


def peak_and_plan(bench: Bench, data: Path, command: str, method: str,
                  outcome: str) -> tuple[float, float]:
    """In MB."""
    words = OUTCOMES.get(outcome, []) + FOLDS.get(command, [])
    if method in SHORTER:
        words += ["--param", SHORTER[method]]
    run = bench.cosift(command, data, "--method", method, *words, repeats=1)
    return run.peak / 1e6, run.summary["estimated_bytes"] / 1e6


def memory(bench: Bench) -> None:
    cells: dict[tuple[str, str, str], dict[Shape, str]] = {}
    over = 0
    for shape in SHAPES:
        data = shape.write(bench.scratch)
        for case in cases(shape):
            peak, plan = peak_and_plan(bench, data, *case)
            is_over = peak > 1.1 * plan + 50
            over += is_over
            cells.setdefault(case, {})[shape] = f"{peak:.0f} / {plan:.0f}{' **over**' * is_over}"
    print_table("Peak / plan in MB, on one rank",
                ["Work", "Outcome", *(f"{s.name}, {s.rows:,} × {s.columns:,}" for s in SHAPES)],
                [[f"`{command} --method {method}`", outcome, *(row.get(s, "") for s in SHAPES)]
                 for (command, method, outcome), row in cells.items()])
    print(f"\n{over} of {sum(map(len, cells.values()))} are over 1.1 × the plan + 50 MB.")
