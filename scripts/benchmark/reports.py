"""The size and the drawing time of large runs' reports."""

import statistics

import anndata
import numpy as np
import pandas as pd

from benchmark.harness import Bench
from common.browser import PROGRAMS, Browser
from common.program import print_table


def reports(bench: Bench) -> None:
    samples, genes, classes = 100_000, 300, 30
    random = np.random.default_rng(1)
    shares = 1 / np.arange(1, classes + 1)
    codes = random.choice(classes, samples, p=shares / shares.sum())
    x = random.standard_normal((samples, genes), dtype=np.float32)
    x += np.eye(classes, dtype=np.float32).repeat(genes // classes, axis=1)[codes]
    barcodes = ["".join(letters) + f"-{i}"
                for i, letters in enumerate(random.choice(list("ACGT"), (samples, 16)))]
    labels = pd.DataFrame({"label": [f"CD4+/CD45RA+/CD25- cell type {k}" for k in codes]}, barcodes)
    path = bench.scratch / "cells.h5ad"
    anndata.AnnData(x, labels, pd.DataFrame(index=[f"g{j}" for j in range(genes)])).write_h5ad(path)

    fit = bench.fit(path, "--method", "ridge", ranks=2, repeats=1)
    data = [path, "--label", "label"]
    others: dict[str, list[object]] = {
        "predict": [fit.folder, *data],
        "cv": [*data, "--method", "ridge,t-test", "--folds", 2],
        "select": [*data, "--clusters", classes]}
    runs = {"fit": fit} | {command: bench.cosift(command, *words, ranks=2, repeats=1)
                           for command, words in others.items()}
    pages = [run.folder / "report.html" for run in runs.values()]
    rows = [[f"`{command}`", f"{page.stat().st_size / 1e6:.1f}"]
            for command, page in zip(runs, pages)]
    for name in PROGRAMS:
        with Browser(name, bench.scratch) as browser:
            for row, page in zip(rows, pages):
                row.append(f"{statistics.median(browser.open(page, 1240) for _ in range(3)):.1f}")
    print_table("Reports of 100,000 samples in 30 classes",
                ["Run", "MB", *(f"Seconds in {name.title()}" for name in PROGRAMS)], rows)
