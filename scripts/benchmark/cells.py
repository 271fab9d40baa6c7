"""`sbl` and `select` on sparse counts of cells of many types."""

from benchmark.before import earlier_run
from benchmark.harness import Bench, Run
from common.program import print_table


def sbl_cells(bench: Bench) -> None:
    run = bench.fit(bench.simulated("cells", 20_000, 20_000), "--method", "sbl", repeats=1)
    loss = bench.test_log_loss(run, bench.simulated("cells", 5_000, 20_000, 20_000))
    print_table("20,000 × 20,000 sparse cells of 30 types, one core",
                ["Method", "Seconds", "Test log loss", "Peak memory"],
                [["`sbl`", f"{run.seconds:.1f}", f"{loss:.3f}", f"{run.peak / 1e9:.2f} GB"]])


def select_cells(bench: Bench) -> None:
    words = ("select", bench.simulated("cells", 20_000, 20_000), "--transform", "log-cpm")
    before = earlier_run(bench, *words)
    now = bench.cosift(*words, repeats=3)

    def row(name: str, run: Run) -> list[object]:
        ratio = f"{before.seconds / run.seconds:.1f}×" if before else ""
        shared = len({*run.features[:50]} & {*before.features[:50]}) if before else ""
        return [name, f"{run.seconds:.1f}", ratio, f"{run.peak / 1e9:.2f} GB", shared]

    print_table("`select` on 20,000 × 20,000 sparse cells of 30 types, one core",
                ["Build", "Seconds", "Faster than before", "Peak memory", "Of its top 50"],
                [*([row("Before", before)] if before else []), row("Now", now)])
