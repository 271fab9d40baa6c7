"""How often susie's credible sets hold a true gene, for effects planted in a real matrix."""

from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd

from benchmark.harness import Bench
from common.program import print_table

RUNS = 40
OUTCOMES = {"Continuous": ["--response", "y"], "Classes": ["--label", "ill"],
            "Survival": ["--time", "time", "--event", "dead"]}


def outcomes_of(signal: Any, random: np.random.Generator) -> dict[str, Any]:
    count = len(signal)
    end, censoring = random.exponential(np.exp(-signal)), random.exponential(3, count)
    return {"y": signal + random.normal(size=count),
            "ill": (signal + random.logistic(size=count) > 0).astype(int),
            "time": np.minimum(end, censoring), "dead": (end < censoring).astype(int)}


def sets_that_hold(bench: Bench, path: Path, genes: pd.DataFrame, count: int) -> list[str]:
    standard = (genes - genes.mean()) / genes.std()
    sheet = bench.scratch / "planted.csv"
    held: dict[str, list[bool]] = {name: [] for name in OUTCOMES}
    for seed in range(RUNS):
        random = np.random.default_rng([count, seed])
        planted = random.choice(genes.columns, count, replace=False)
        signal = standard[planted].to_numpy() @ random.choice([-1.0, 1.0], count)
        pd.DataFrame(outcomes_of(signal, random), index=genes.index).to_csv(sheet, index_label="id")
        for name, words in OUTCOMES.items():
            run = bench.cosift("fit", path, "--samples", sheet, *words, "--method", "susie",
                               repeats=1)
            sets = pd.read_csv(run.folder / "sets.tsv", sep="\t", dtype=str).genes
            held[name] += [not set(planted).isdisjoint(names.split(",")) for names in sets]
    return [f"{sum(hits)} of {len(hits)}" for hits in held.values()]


def coverage(bench: Bench) -> None:
    if bench.cohorts is None or not (bench.cohorts / "lung.h5ad").exists():
        print("\nSkipped susie's coverage: it needs lung.h5ad among the cohorts.")
        return
    data = anndata.read_h5ad(bench.cohorts / "lung.h5ad")
    genes = data.to_df().astype(float).set_axis([f"g{j}" for j in range(data.n_vars)], axis=1)
    path = bench.scratch / "lung.h5ad"
    anndata.AnnData(genes, dtype=float).write_h5ad(path)
    print_table(f"Credible sets that hold a planted gene, in {RUNS} runs on lung",
                ["Planted genes", *OUTCOMES],
                [[count, *sets_that_hold(bench, path, genes, count)] for count in (0, 3, 10)])
