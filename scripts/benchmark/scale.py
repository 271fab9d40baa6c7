"""How time and memory go with the size of the data and the number of ranks."""

import json
import os
import statistics
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmark.harness import (Bench, Run, in_turn, median_seconds, peak_text, planted_in_top,
                               true_and_false)
from common.program import BIN, ROOT, output_of, print_table

HEADER = ["Work", "Seconds", "Ratio", "Peak memory", "Result"]


class Case(NamedTuple):
    command: str
    rows: int
    columns: int
    ranks: int = 1
    survival: bool = False
    method: str = ""

    def data(self, bench: Bench) -> Path:
        design = "cohort" if self.command == "fit" else "clusters"
        return bench.simulated(design, self.rows, self.columns,
                               outcome="survival" if self.survival else "")

    def run(self, bench: Bench, repeats: int = 1) -> Run:
        if self.survival:
            return bench.cosift(self.command, self.data(bench), "--time", "time",
                                "--event", "event", ranks=self.ranks, repeats=repeats)
        if self.command == "fit":
            method = ["--method", self.method] if self.method else []
            return bench.fit(self.data(bench), *method, ranks=self.ranks, repeats=repeats)
        # Six clusters span five dimensions.
        return bench.cosift(self.command, self.data(bench), "--param", "dimensions=5",
                            ranks=self.ranks, repeats=repeats)

    def row(self, run: Run, ratio: str = "") -> list[object]:
        method = f" --method {self.method}" if self.method else ""
        work = f"`{self.command}{method}`{' of survival' * self.survival}"
        return [f"{work}, {self.rows:,} × {self.columns:,}, {on_ranks(self.ranks)}",
                f"{run.seconds:.1f}", ratio, peak_text(run, 4 * self.rows * self.columns),
                true_and_false(run.features) if self.command == "fit" else planted_in_top(run)]


def on_ranks(ranks: int) -> str:
    return f"{ranks} rank{'s' * (ranks > 1)}"


def speed_up(one: Run, two: Run) -> str:
    return f"{one.seconds / two.seconds:.2f}× faster"


def bandwidth(_: Bench) -> None:
    values = 200_000_000
    rows = []
    for columns, ranks in [(300, 1), (4_096, 1), (5_000, 1), (20_000, 1), (5_000, 2)]:
        runs = [json.loads(output_of([BIN / "pass_bandwidth", values // columns, columns], ranks))
                for _ in range(3)]
        read, *fused = (statistics.median(run[key] for run in runs)
                        for key in ("read", "single", "double"))
        rows.append([f"{columns:,}", ranks, f"{read:.1f}",
                     *(f"{rate:.1f} ({rate / read:.0%})" for rate in fused)])
    print_table("The fused pass on 0.8 GB of float32",
                ["Columns", "Ranks", "Read, GB/s", "Single precision, GB/s", "Double, GB/s"], rows)


def print_growth(cases: list[Case], runs: list[Run]) -> None:
    base = runs[0]
    ratios = [f"{run.seconds / base.seconds:.1f}× time, {run.peak / base.peak:.1f}× memory"
              for run in runs[1:]]
    print_table(f"`{cases[0].command}` on ten times the data", HEADER,
                map(Case.row, cases, runs, ["", *ratios]))


def fit_growth(bench: Bench) -> None:
    cases = [Case("fit", 20_000, 2_000), Case("fit", 200_000, 2_000), Case("fit", 20_000, 20_000)]
    print_growth(cases, in_turn([partial(case.run, bench) for case in cases], 5))


def cox_growth(bench: Bench) -> None:
    cases = [Case("fit", rows, 2_000, survival=True) for rows in (20_000, 200_000)]
    for case in cases:
        case.data(bench)
    print_growth(cases, in_turn([partial(case.run, bench) for case in cases], 3))


def susie(bench: Bench) -> None:
    cases = [Case("fit", 100_000, 5_000, ranks, method=method)
             for ranks, method in [(1, "sbl"), (1, "susie"), (2, "susie")]]
    sbl, one, two = in_turn([partial(case.run, bench) for case in cases], 3)
    print_table("`susie` beside `sbl`", HEADER, [
        cases[0].row(sbl), cases[1].row(one, f"{one.seconds / sbl.seconds:.1f}× time"),
        cases[2].row(two, speed_up(one, two))])


def select_growth(bench: Bench) -> None:
    small, large = Case("select", 10_000, 2_000), Case("select", 100_000, 2_000)
    print_growth([small, large], [small.run(bench, 5), large.run(bench)])


def two_ranks(bench: Bench) -> None:
    table = []
    # fit is short, and its reading can take three times as long from one run to the next.
    for command, method, rounds in [("fit", "", 5), ("fit", "sbl", 5), ("select", "", 1)]:
        cases = [Case(command, 100_000, 5_000, ranks, method=method) for ranks in (1, 2)]
        one, two = in_turn([partial(case.run, bench) for case in cases], rounds)
        table += [cases[0].row(one), cases[1].row(two, speed_up(one, two))]
    sweep = partial(bench.cosift, "sweep", ROOT / "docs/example/golub.h5ad", "--label", "label",
                    "--method", "sbl", "--grid", "prune=log:0.003:0.3:4",
                    "--grid", "iterations=5,10,20", repeats=1)
    one, two = in_turn([partial(sweep, ranks=ranks) for ranks in (1, 2)], 5)
    table += [[f"`sweep` of the example, {on_ranks(ranks)}", f"{run.seconds:.1f}", ratio,
               f"{run.peak / 1e9:.2f} GB",
               f"nested AUC {run.summary['nested']['metrics']['auc']:.3f}"]
              for ranks, run, ratio in [(1, one, ""), (2, two, speed_up(one, two))]]
    print_table("Two ranks against one", HEADER, table)


def million(bench: Bench) -> None:
    table = []
    for command in ("fit", "select"):
        case = Case(command, 1_000_000, 3_000, ranks=2, method="sbl" * (command == "fit"))
        table.append(case.row(case.run(bench)))
        case.data(bench).unlink()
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
