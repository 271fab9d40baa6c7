"""Sparse counts of cells of many types. `cosift simulate` writes dense values only."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from benchmark.before import earlier_run
from benchmark.harness import Bench, Run, in_turn
from common.program import print_table

MARKERS_A_TYPE = 50


def write_cells(path: Path, cells: int, genes: int, types: int, draw: int = 0) -> Path:
    """Genes differ widely in rate, and types in frequency. A type has four times the rate in its
    markers, which come first, and a little more or less in all genes. About 5% of the counts are
    above zero. Another `draw` gives fresh cells of the same types."""
    truth = np.random.default_rng(1)
    rates = truth.lognormal(0, 1.5, genes) * truth.lognormal(0, 0.1, (types, genes))
    for kind in range(types):
        rates[kind, kind * MARKERS_A_TYPE:(kind + 1) * MARKERS_A_TYPE] *= 4
    shares = truth.lognormal(0, 0.7, types)

    random = np.random.default_rng([2, draw])
    labels = random.choice(types, cells, p=shares / shares.sum())
    depths = np.ceil(0.06 * genes * random.lognormal(0, 0.4, cells)).astype(int)
    bounds = np.cumsum(rates / rates.sum(axis=1, keepdims=True), axis=1)[:, :-1]
    reads = np.concatenate([np.searchsorted(bounds[kind], np.sort(random.random(depth)))
                            for kind, depth in zip(labels, depths)])
    x = sparse.csr_matrix((np.ones(len(reads), np.float32), reads, np.r_[0, np.cumsum(depths)]),
                          (cells, genes))
    x.sum_duplicates()
    obs = pd.DataFrame({"label": [f"type{kind}" for kind in labels]},
                       [f"s{draw}-{i}" for i in range(cells)])
    anndata.AnnData(x, obs, pd.DataFrame(index=[f"g{j}" for j in range(genes)])).write_h5ad(path)
    return path


def cells_file(bench: Bench, cells: int = 20_000, draw: int = 0) -> Path:
    """Of 20,000 genes and 30 types."""
    return write_cells(bench.scratch / f"cells{draw}.h5ad", cells, 20_000, 30, draw)


def many_classes(bench: Bench) -> None:
    train, test = cells_file(bench), cells_file(bench, 5_000, draw=1)
    words = ("--transform", "log-cpm")
    before = earlier_run(bench, "fit", train, "--label", "label", *words)
    sbl, ladder = in_turn([lambda: bench.fit(train, *words, repeats=1),
                           lambda: bench.fit(train, *words, "--method", "ladder", repeats=1)], 3)

    def row(name: str, run: Run) -> list[object]:
        ratio = f"{before.seconds / run.seconds:.1f}×" if before else ""
        return [name, f"{run.seconds:.1f}", ratio, f"{bench.test_log_loss(run, test):.4f}",
                f"{run.peak / 1e9:.2f} GB"]

    print_table("`fit` of 20,000 × 20,000 sparse cells of 30 types, one core",
                ["Method", "Seconds", "Faster than before", "Test log loss", "Peak memory"],
                [*([row("`sbl`, before", before)] if before else []), row("`sbl`", sbl),
                 row("`ladder`", ladder)])


def select_cells(bench: Bench) -> None:
    words = ("select", cells_file(bench), "--transform", "log-cpm")
    before = earlier_run(bench, *words)
    now = bench.cosift(*words, repeats=3)

    def row(name: str, run: Run) -> list[object]:
        ratio = f"{before.seconds / run.seconds:.1f}×" if before else ""
        shared = len({*run.features[:50]} & {*before.features[:50]}) if before else ""
        return [name, f"{run.seconds:.1f}", ratio, f"{run.peak / 1e9:.2f} GB", shared]

    print_table("`select` on 20,000 × 20,000 sparse cells of 30 types, one core",
                ["Build", "Seconds", "Faster than before", "Peak memory", "Of its top 50"],
                [*([row("Before", before)] if before else []), row("Now", now)])
