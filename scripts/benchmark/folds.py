"""What a cross-validation costs, in fits."""

from benchmark.harness import Bench, Run, in_turn
from common.program import print_table


def ten_folds(bench: Bench) -> None:
    data, test = (bench.simulated("cohort", 20_000, 2_000, first) for first in (0, 20_000))
    words = ("cv", data, "--label", "label", "--method", "sbl", "--folds", 10)
    fit, cv = in_turn([lambda: bench.fit(data, "--method", "sbl", repeats=1),
                       lambda: bench.cosift(*words, repeats=1)], 5)

    def row(name: str, run: Run, loss: float) -> list[object]:
        return [name, f"{run.seconds:.2f}", f"{run.seconds / fit.seconds:.1f}", f"{loss:.4f}",
                f"{run.peak / 1e9:.2f} GB"]

    print_table("`sbl` on 20,000 × 2,000, one core",
                ["Work", "Seconds", "In fits", "Test or held-out log loss", "Peak memory"],
                [row("`fit`", fit, bench.test_log_loss(fit, test)),
                 row("`cv`, 10 folds", cv, cv.metrics["log_loss"])])
