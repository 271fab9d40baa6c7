"""What a second thread gives, and what Python's calls cost in memory and time."""

import json
import sys
from functools import partial
from pathlib import Path

from benchmark.harness import HERE, Bench, in_turn, peak_text
from benchmark.scale import HEADER, speed_up
from common.program import ROOT, output_of, print_table


def two_threads(bench: Bench) -> None:
    table = []
    for command, method, rows, columns in [("cv", "ladder", 200, 20_000),
                                           ("cv", "sbl", 200, 20_000),
                                           ("fit", "sbl", 100_000, 5_000)]:
        work = partial(bench.cosift, command, bench.simulated("cohort", rows, columns),
                       "--label", "label", "--method", method, repeats=1)
        one, two = in_turn([partial(work, "--threads", count) for count in (1, 2)], 5)
        test = bench.simulated("cohort", 2_000, columns, first_row=rows)
        for count, run in enumerate([one, two], 1):
            loss = run.metrics["log_loss"] if command == "cv" else bench.test_log_loss(run, test)
            table.append([
                f"`{command} --method {method} --threads {count}`, {rows:,} × {columns:,}",
                f"{run.seconds:.1f}", speed_up(one, two) if count == 2 else "",
                peak_text(run, 4 * rows * columns), f"Log loss {loss:.4f}"])
    print_table("Two threads against one", HEADER, table)


def installed_package(folder: Path) -> Path:
    output_of([sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-deps",
               "--target", folder, ROOT / "drivers/python"])
    return folder


def python_memory(bench: Bench) -> None:
    package = installed_package(bench.scratch / "package")
    data = bench.simulated("cohort", 100_000, 5_000)
    size = 4 * 100_000 * 5_000
    table = []
    for method in ("ladder", "sbl"):
        added = json.loads(output_of(
            ["env", f"PYTHONPATH={package}", sys.executable, HERE / "python_fit.py", data, method]))
        table.append([f"`Classifier('{method}')`", f"{added / 1e9:.2f}", f"{added / size:.2f}×"])
    print_table("Python on a 2 GB float32 array", ["Work", "Added, GB", "Of the array"], table)


def python_row(bench: Bench) -> None:
    package = installed_package(bench.scratch / "row_package")
    data = bench.simulated("cohort", 200, 20_000)
    table = []
    for genes in (20, 20_000):
        ours, peer = json.loads(output_of(
            ["env", f"PYTHONPATH={package}", sys.executable, HERE / "python_row.py", data, genes]))
        table.append([f"{genes:,}", f"{1e3 * ours:.2f}", f"{1e3 * peer:.2f}"])
    print_table("One row in Python, ms", ["Genes", "cosift", "LogisticRegression"], table)
