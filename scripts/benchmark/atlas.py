"""The default fit on very many cells: beside scikit-learn, on two ranks, and from scratch files."""

import json
import os
from pathlib import Path

import h5py

from benchmark.harness import HERE, Bench, Run
from common.program import output_of, print_table

GENES = 20_000
TYPES = 50
HEADER = ["Fit", "Seconds", "Against the first", "Test log loss", "Peak memory",
          "Read from scratch"]


def cells(bench: Bench, rows: int, first_row: int = 0) -> Path:
    return bench.simulated("cells", rows, GENES, first_row, types=TYPES)


def new_cells(bench: Bench) -> Path:
    return cells(bench, 20_000, 2_000_000)


def fit(bench: Bench, files: list[Path], *words: object, ranks: int) -> Run:
    return bench.cosift("fit", *files, "--label", "label", *words, ranks=ranks, repeats=1)


def row(bench: Bench, name: str, run: Run, against: Run) -> list[object]:
    read = run.summary.get("scratch", {}).get("bytes_read", 0)
    return [name, f"{run.seconds:.0f}", f"{run.seconds / against.seconds:.2f}×",
            f"{bench.test_log_loss(run, new_cells(bench)):.3f}", f"{run.peak / 1e9:.2f} GB",
            f"{read / 1e9:.0f} GB" if read else ""]


def many_cells(bench: Bench) -> None:
    train = cells(bench, 100_000)
    one, two = (fit(bench, [train], ranks=ranks) for ranks in (1, 2))
    streamed = fit(bench, [train], "--memory", "950M", "--scratch", bench.scratch, ranks=1)
    peer = json.loads(output_of([os.environ["COSIFT_PEER_PYTHON"], HERE / "sklearn_fit.py",
                                 "LogisticRegression", train, new_cells(bench), 1]))
    print_table(f"100,000 cells of {TYPES} types", HEADER,
                [row(bench, "One rank", one, one), row(bench, "Two ranks", two, one),
                 row(bench, "One rank, `--memory 950M`", streamed, one),
                 [f"`LogisticRegression` {peer['version']}", f"{peer['seconds']:.0f}",
                  f"{peer['seconds'] / one.seconds:.2f}×", f"{peer['score']:.3f}", "", ""]])


def million_cells(bench: Bench) -> None:
    """The limit is a quarter of the matrix as its files and SciPy hold it, at 8 bytes a value."""
    files = [cells(bench, 50_000, first) for first in range(0, 1_000_000, 50_000)]
    matrix_bytes = 0
    for path in files:
        with h5py.File(path) as file:
            matrix_bytes += 8 * file["X/data"].size
    limit = matrix_bytes // 4
    streamed = fit(bench, files, "--memory", f"{limit // 1024}K", "--scratch", bench.scratch,
                   ranks=1)
    held, tenth = fit(bench, files, ranks=1), fit(bench, files[:2], ranks=1)
    print_table(f"1,000,000 cells of {TYPES} types in 20 files, {matrix_bytes / 1e9:.1f} GB",
                HEADER,
                [row(bench, "In memory", held, held),
                 row(bench, f"`--memory` of {limit / 1e9:.2f} GB", streamed, held),
                 row(bench, "The first 100,000", tenth, held)])
