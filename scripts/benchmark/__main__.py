"""Runs the benchmarks and prints their tables as Markdown. Start it with scripts/benchmark.sh."""

import argparse
import os
import re
import tempfile
from pathlib import Path
from typing import Callable

import pandas as pd
import sklearn

from benchmark import (atlas, cells, classifier, cluster, cohorts, coverage, defaults, files,
                       folds, memory, reports, scale, threads)
from benchmark.harness import Bench
from common.program import BIN, output_of

BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    work.__name__: work
    for work in (defaults.real_data, defaults.many_classes, defaults.steady_growth,
                 classifier.tall, classifier.wide, classifier.agreement, cohorts.cohorts,
                 coverage.coverage, scale.literal, scale.bandwidth, scale.fit_growth,
                 scale.cox_growth, scale.susie, scale.select_growth, scale.two_ranks, scale.million,
                 files.sparse_counts, files.text_import, files.ontology, cluster.predicted,
                 memory.memory, threads.two_threads, threads.python_memory, threads.python_row,
                 cells.sbl_cells, cells.select_cells, folds.ten_folds, reports.reports,
                 atlas.many_cells, atlas.million_cells)}


def print_setting() -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    glmnet = output_of(["Rscript", "-e", "cat(format(packageVersion('glmnet')))"])
    print(f"{output_of([BIN / 'cosift', '--version']).strip()}, glmnet {glmnet}, "
          f"scikit-learn {sklearn.__version__}, pandas {pd.__version__}, "
          f"{os.cpu_count()} cores of {processor[0] if processor else 'an unnamed processor'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; default: all")
    public = os.environ.get("COSIFT_TEST_DATA")
    parser.add_argument("--cohorts", type=Path, default=Path(public, "cohorts") if public else None,
                        metavar="FOLDER", help="AnnData files to score, whose obs has label, time "
                        "and event, or y; default: $COSIFT_TEST_DATA/cohorts. A relative path "
                        "starts at the project's root")
    arguments = parser.parse_args()
    names = arguments.names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"unknown benchmark {unknown[0]}")
    print_setting()
    for name in names:
        with tempfile.TemporaryDirectory(prefix="cosift-benchmark-") as scratch:
            BENCHMARKS[name](Bench(Path(scratch), arguments.cohorts))


if __name__ == "__main__":
    main()
