"""How time and memory go with the size of the data and the number of ranks."""

import json
import os
import statistics
from pathlib import Path

from benchmark.harness import Bench, Run, median_seconds, peak_text, planted_in_top, true_and_false
from common.program import BIN, ROOT, output_of, print_table

HEADER = ["Work", "Seconds", "Ratio", "Peak memory", "Result"]


def measure(bench: Bench, command: str, rows: int, columns: int, ranks: int = 1,
            repeats: int = 1) -> tuple[Run, list[object]]:
    if command == "fit":
        run = bench.fit(bench.simulated("cohort", rows, columns), ranks=ranks, repeats=repeats)
    else:
        run = bench.cosift("select", bench.simulated("clusters", rows, columns), ranks=ranks,
                           repeats=repeats)
    return run, [f"`{command}`, {rows:,} × {columns:,}, {ranks} rank{'s' * (ranks > 1)}",
                 f"{run.seconds:.1f}", "", peak_text(run, 4 * rows * columns),
                 true_and_false(run.features) if command == "fit" else planted_in_top(run)]


def bandwidth(_: Bench) -> None:
    rows = []
    for ranks in (1, 2):
        runs = [json.loads(output_of([BIN / "pass_bandwidth", 100_000, 5_000], ranks))
                for _ in range(3)]
        read, *fused = (statistics.median(run[key] for run in runs)
                        for key in ("read", "single", "double"))
        rows.append([ranks, f"{read:.1f}", *(f"{rate:.1f} ({rate / read:.0%})" for rate in fused)])
    print_table("The fused pass on 100,000 × 5,000 float32",
                ["Ranks", "Read, GB/s", "Single precision, GB/s", "Double, GB/s"], rows)


def growth(bench: Bench) -> None:
    table = []
    for command, shapes in [("fit", [(20_000, 2_000), (200_000, 2_000), (20_000, 20_000)]),
                            ("select", [(10_000, 2_000), (100_000, 2_000)])]:
        base, row = measure(bench, command, *shapes[0], repeats=5)
        table.append(row)
        for rows, columns in shapes[1:]:
            run, row = measure(bench, command, rows, columns, repeats=3 if command == "fit" else 1)
            row[2] = f"{run.seconds / base.seconds:.1f}× time, {run.peak / base.peak:.1f}× memory"
            table.append(row)
    print_table("Ten times the rows or the columns", HEADER, table)


def two_ranks(bench: Bench) -> None:
    table = []
    for command, repeats in [("fit", 3), ("select", 1)]:
        (one, first), (two, second) = (measure(bench, command, 100_000, 5_000, ranks, repeats)
                                       for ranks in (1, 2))
        second[2] = f"{one.seconds / two.seconds:.2f}× faster"
        table += [first, second]
    one, two = (bench.cosift("sweep", ROOT / "docs/example/golub.h5ad", "--label", "label",
                             "--grid", "prune=log:0.003:0.3:6", "--grid", "iterations=5,10,20",
                             "--repeats", 2, ranks=ranks, repeats=1) for ranks in (1, 2))
    for name, run in [("1 rank", one), ("2 ranks", two)]:
        table.append([f"`sweep` of the example, {name}", f"{run.seconds:.1f}",
                      f"{one.seconds / two.seconds:.2f}× faster" if run is two else "",
                      f"{run.peak / 1e9:.2f} GB",
                      f"nested AUC {run.summary['nested']['metrics']['auc']:.3f}"])
    print_table("Two ranks against one", HEADER, table)


def million(bench: Bench) -> None:
    table = []
    for command, design in [("fit", "cohort"), ("select", "clusters")]:
        table.append(measure(bench, command, 1_000_000, 3_000, ranks=2)[1])
        bench.simulated(design, 1_000_000, 3_000).unlink()
    print_table("A million samples", HEADER, table)


def literal(bench: Bench) -> None:
    public = os.environ.get("COSIFT_TEST_DATA")
    data = Path(public) / "cohorts/glioma.h5ad" if public else bench.simulated("clusters", 50, 4434)
    printed = []
    seconds = median_seconds(lambda: printed.append(output_of([BIN / "literal_ucmaufs", data])), 1)
    ours = bench.cosift("select", data, repeats=9)
    same = list(ours.table("features").feature[:50]) == printed[0].split()
    print_table(f"`select` on {data.stem}, one core",
                ["Work", "Seconds", "Against cosift", "Top 50"],
                [["**`select`**", f"{ours.seconds:.2f}", "", ""],
                 [
                     "The p×p system, by Cholesky", f"{seconds:.1f}",
                     f"{seconds / ours.seconds:.0f}×", "the same" if same else "different"
                 ]])
