"""Benchmarks of sbl."""

import json

from harness import BIN, Bench, output_of, print_table, true_and_false


def against_glmnet(bench: Bench) -> None:
    train = bench.simulated("cohort", 20_000, 2_000)
    test = bench.simulated("cohort", 20_000, 2_000, first_row=20_000)
    ours = bench.cosift("fit", train, "--label", "label")
    peer = bench.glmnet("trimmed-cv", train, test)
    print_table(
        "A finished model on the 20,000 × 2,000 cohort, one core",
        ["Program", "Seconds", "Against cosift", "Test log loss", "Genes"],
        [["cosift fit", f"{ours.seconds:.2f}", "1×", f"{bench.test_log_loss(ours, test):.4f}",
          true_and_false(ours.features, 40)],
         ["cv.glmnet, trimmed", f"{peer.seconds:.1f}", f"{peer.seconds / ours.seconds:.1f}×",
          f"{peer.log_loss:.4f}", true_and_false(peer.features, 40)]])


def large_matrix(bench: Bench) -> None:
    rows, columns = 100_000, 5_000
    cohort = bench.simulated("cohort", rows, columns)
    table = []
    for ranks in (1, 2):
        speed = json.loads(output_of([BIN / "pass_bandwidth", rows, columns], ranks))
        fit = bench.cosift("fit", cohort, "--label", "label", ranks=ranks, repeats=3)
        peak = fit.summary["peak_bytes"]
        table.append([ranks, f"{speed['read']:.1f}",
                      f"{speed['fused']:.1f} ({speed['fused'] / speed['read']:.0%})",
                      f"{fit.seconds:.1f}", f"{peak / 1e9:.2f} ({peak / (4 * rows * columns):.2f}×)",
                      true_and_false(fit.features, 40)])
    print_table("The 100,000 × 5,000 cohort, a 2 GB matrix",
                ["Ranks", "Read GB/s", "Fused pass GB/s", "fit seconds", "Peak GB", "Genes"], table)
