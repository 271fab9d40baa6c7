"""The default fit beside scikit-learn, on real cohorts and on many classes."""

import json
import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anndata
import numpy as np

from benchmark.harness import HERE, Bench, in_turn, outcome_words
from common.program import output_of, print_table

HEADER = ["Data", "Fit", "Seconds", "Against cosift", "Test log loss or R²"]
LOGISTIC = "LogisticRegression"


class Case(NamedTuple):
    name: str
    train: Path
    test: Path
    peers: dict[str, int]  # Each with its number of repeats.


def rows_of(bench: Bench, case: Case, repeats: int) -> list[list[object]]:
    ours = bench.fit(case.train, repeats=repeats)

    def score(folder: Path) -> float:
        found = bench.cosift("predict", folder, case.test, *outcome_words(case.test), repeats=1)
        return float(found.metrics.get("log_loss") or found.metrics["r2"])

    def row(name: str, seconds: float, value: float) -> list[object]:
        return ["", name, f"{seconds:.2f}", f"{seconds / ours.seconds:.1f}×", f"{value:.3f}"]

    rows: list[list[object]] = [
        [case.name, "**cosift**", f"{ours.seconds:.2f}", "", f"{score(ours.folder):.3f}"]]
    for model, count in case.peers.items():
        peer = json.loads(output_of([os.environ["COSIFT_PEER_PYTHON"], HERE / "sklearn_fit.py",
                                     model, case.train, case.test, count]))
        rows.append(row(f"`{model}` {peer['version']}", peer["seconds"], peer["score"]))
    return rows


def split(bench: Bench, path: Path) -> tuple[Path, Path]:
    """Every fourth sample is held out."""
    data = anndata.read_h5ad(path)
    held_out = np.arange(data.n_obs) % 4 == 0
    train, test = (bench.scratch / f"{path.stem}-{part}.h5ad" for part in ("train", "test"))
    data[~held_out].copy().write_h5ad(train)
    data[held_out].copy().write_h5ad(test)
    return train, test


def real_data(bench: Bench) -> None:
    public = os.environ.get("COSIFT_TEST_DATA")
    if not public:
        print("\nSkipped the real data: set COSIFT_TEST_DATA.")
        return
    table = []
    for name, peers in [("cells/zheng_facs", {LOGISTIC: 3, "LogisticRegressionCV": 1}),
                        ("cells/pbmc3k", {LOGISTIC: 3}), ("cohorts/mice_hdl", {"RidgeCV": 5}),
                        ("cohorts/soy_yield", {"RidgeCV": 1})]:
        path = Path(public, f"{name}.h5ad")
        table += rows_of(bench, Case(f"`{path.stem}`", *split(bench, path), peers), 7)
    print_table("Real data, one core", HEADER, table)


def many_classes(bench: Bench) -> None:
    def case(name: str, design: str, rows: int, columns: int, **params: object) -> Case:
        train = bench.simulated(design, rows, columns, 0, **params)
        test = bench.simulated(design, max(rows // 4, 2000), columns, rows, **params)
        return Case(f"{name}, {rows:,} × {columns:,}", train, test, {LOGISTIC: 1})

    cases = [case("Cells of 30 types", "cells", 20_000, 20_000),
             case("Dense, 20 classes", "clusters", 3_000, 20_000, clusters=20),
             case("Cells of 100 types", "cells", 1_100, 1_000, types=100, markers=1, depth=0.3,
                  imbalance=0)]
    print_table("Many classes, one core", HEADER,
                [row for each in cases for row in rows_of(bench, each, 3)])


def steady_growth(bench: Bench) -> None:
    """On either side of the sizes at which `ladder` runs one inner fold fewer."""
    sizes = [500, 1_020, 1_240, 1_300, 2_400, 2_600, 4_900, 5_100, 10_000]
    files = [bench.simulated("clusters", rows, 2_000, clusters=8) for rows in sizes]
    runs = in_turn([partial(bench.fit, path, repeats=1) for path in files], 5)
    print_table("`fit` of 8 classes and 2,000 genes", ["Samples", *(f"{n:,}" for n in sizes)],
                [["Seconds", *(f"{run.seconds:.2f}" for run in runs)]])
