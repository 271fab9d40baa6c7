"""Reading: sparse counts, large text, and the Gene Ontology."""

import os
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from benchmark.harness import Bench, median_seconds, peak_text, true_and_false
from common.program import cosift, print_table


def sparse_counts(bench: Bench) -> None:
    rows, columns, stride = 200_000, 20_000, 50
    random = np.random.default_rng(1)
    # One count in each stretch of 50 genes: 2% density.
    places = (np.arange(0, columns, stride, dtype=np.int32)
              + random.integers(0, stride, (rows, columns // stride), dtype=np.int32))
    values = random.integers(1, 9, places.shape, dtype=np.int8).astype(np.float32)
    x = sparse.csr_matrix((values.ravel(), places.ravel(), np.arange(rows + 1) * places.shape[1]))
    margins = np.where(places[:, 0] < 20, 1.5, np.where(places[:, 0] < 40, -1.5, 0))
    labels = np.where(random.logistic(size=rows) < margins, "a", "b")
    path = bench.scratch / "counts.h5ad"
    anndata.AnnData(x, pd.DataFrame({"label": labels}, [f"s{i}" for i in range(rows)]),
                    pd.DataFrame(index=[f"g{j}" for j in range(columns)])).write_h5ad(path)
    run = bench.fit(path, "--method", "sbl", "--transform", "log-cpm", ranks=2, repeats=1)
    print_table("Sparse counts", ["Work", "Seconds", "Peak memory", "Genes"], [[
        "`sbl` with `log-cpm`, 200,000 × 20,000 at 2%, 2 ranks", f"{run.seconds:.1f}",
        peak_text(run, x.data.nbytes + x.indices.nbytes),
        true_and_false(run.features)
    ]])


def text_import(bench: Bench) -> None:
    samples, genes = 3_600, 20_000
    random = np.random.default_rng(1)
    lines = ["\t".join(f"{value:.4f}" for value in random.uniform(0, 10, samples))
             for _ in range(200)]
    path = bench.scratch / "table.tsv"
    with path.open("w") as file:
        file.write("\t".join(["gene", *(f"s{i}" for i in range(samples))]) + "\n")
        file.writelines(f"g{j}\t{lines[j % 200]}\n" for j in range(genes))
    ours = median_seconds(lambda: cosift("import", path, into=bench.scratch / "table.h5ad"), 3)
    peer = median_seconds(lambda: pd.read_csv(path, sep="\t", index_col=0), 3)
    print_table(f"A TSV of {path.stat().st_size / 1e6:.0f} MB",
                ["Work", "Seconds", "Against cosift"],
                [["**`import`**: read, transpose and write", f"{ours:.1f}", ""],
                 ["`pandas.read_csv`: read", f"{peer:.1f}", f"{peer / ours:.1f}×"]])


def ontology(bench: Bench) -> None:
    if "COSIFT_TEST_DATA" not in os.environ:
        print("\nSkipped the ontology: COSIFT_TEST_DATA is not set.")
        return
    public = Path(os.environ["COSIFT_TEST_DATA"])
    fit = bench.cosift("fit", public / "formats/Leukemia_symbols.txt", "--label", "label",
                       "--samples", public / "formats/Leukemia.cls", "--duplicates", "max-mean",
                       repeats=1)
    run = bench.cosift("enrich", fit.folder, "--ontology", public / "gene-sets/go_process.obo.gz",
                       "--annotations", public / "gene-sets/human_process.gaf.gz")
    row = ["`enrich` with GO biological process", f"{run.seconds:.2f}", int(run.metrics["sets"])]
    print_table("Enrichment", ["Work", "Seconds", "Terms tested"], [row])
