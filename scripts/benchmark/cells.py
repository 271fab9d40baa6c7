"""`sbl` and `select` on sparse counts of cells of many types."""

from benchmark.harness import Bench
from common.program import print_table


def sbl_cells(bench: Bench) -> None:
    run = bench.fit(bench.simulated("cells", 20_000, 20_000), "--method", "sbl", repeats=1)
    loss = bench.test_log_loss(run, bench.simulated("cells", 5_000, 20_000, 20_000))
    print_table("20,000 × 20,000 sparse cells of 30 types, one core",
                ["Method", "Seconds", "Test log loss", "Peak memory"],
                [["`sbl`", f"{run.seconds:.1f}", f"{loss:.3f}", f"{run.peak / 1e9:.2f} GB"]])


def select_cells(bench: Bench) -> None:
    run = bench.cosift("select", bench.simulated("cells", 20_000, 20_000), "--transform", "log-cpm",
                       repeats=3)
    print_table("`select` on 20,000 × 20,000 sparse cells of 30 types, one core",
                ["Seconds", "Peak memory"], [[f"{run.seconds:.1f}", f"{run.peak / 1e9:.2f} GB"]])
