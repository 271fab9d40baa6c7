"""Yang, Pan and Guo, PLOS ONE 12(12), 2017."""

from itertools import product
from pathlib import Path
from typing import Sequence

import numpy as np

from common.program import cosift, print_table
from reproduce.jobs import figures, for_each, preset

METHODS = {
    "`sbl`": ["--method", "sbl"],
    "`sbl-plain`": ["--method", "sbl-plain"],
    "at `lbfgs`": ["--method", "sbl-plain", "--param", "curvature=lbfgs"],
    "`lasso`": ["--method", "lasso", "--param", "path_length=30", "--param", "path_ratio=0.01"],
    "`ard`": ["--method", "ard"],
}
SEEDS = range(1, 6)

# The paper's accuracy, false positives and false negatives: of its method, RLR and SBL.
TABLE_1 = {
    0: [".996 0 0", ".982 0 .5", ".998 .024 .5"],
    0.1: [".986 0 0", ".986 .143 .5", ".992 0 .5"],
    0.5: [".980 0 0", ".972 0 .5", ".980 0 .5"],
    1: [".972 .024 .125", ".964 0 .5", ".972 0 .5"],
}
# Of its method at sparsity 0.1, in the order of size_study's rows.
TABLE_2 = [
    ".84 .02 .17", ".69 .11 .40", ".53 .16 .75", ".97 0 0", ".81 .03 .14", ".60 .14 .63",
    ".99 0 0", ".99 0 0", ".79 .04 .12", ".95 .00 .04", ".81 .06 .12", ".55 .15 .63",
    ".99 0 0", ".96 0 0", ".63 .14 .45", "1.00 0 0", "1.00 0 0", ".94 .00 .02",
]


def error_rates(chosen: Sequence[int], true: int, columns: int) -> list[float]:
    found = sum(j < true for j in chosen)
    return [(len(chosen) - found) / (columns - true), 1 - found / true]


def one_panel(case: tuple[float, int], scratch: Path) -> list[list[float]]:
    """For each method: accuracy, the two error rates, the panel's size, then P_q."""
    noise, seed = case
    data = cosift("simulate", "pairs", "--param", f"noise={noise}", "--seed", seed,
                  into=scratch / "data.h5ad").folder
    rows = []
    for words in METHODS.values():
        panel = cosift("cv", data, *preset("yang-panels"), *words,
                       into=scratch / "cv").summary["results"][0]["panel"]
        rows.append([panel["optimistic_accuracy"],
                     *error_rates([int(name[1:]) for name in panel["features"]], 8, 50),
                     panel["size"], *(point["score"] for point in panel["curve"])])
    return rows


def noise_study() -> None:
    means = {noise: np.mean(for_each(product([noise], SEEDS), one_panel), axis=0)
             for noise in TABLE_1}
    print_table("Table 1: accuracy, false positives and false negatives of the chosen panel",
                ["Noise", "Paper", *METHODS, "Paper's RLR", "Paper's SBL"],
                [[noise, paper[0], *(figures(row[:3]) for row in means[noise]), *paper[1:]]
                 for noise, paper in TABLE_1.items()])
    print_table("Figure 2: P_q for q from 1 to 10", ["Noise", "Method", "P_q", "Mean chosen q"],
                [[noise, name, figures(row[4:], 2), f"{row[3]:.1f}"]
                 for noise, rows in means.items() for name, row in zip(METHODS, rows)])


def one_fit(case: tuple[int, int, int, int, int], scratch: Path) -> list[list[float]]:
    rows, columns, true, pairs, seed = case
    design = ["simulate", "pairs", "--columns", columns, "--param", f"true={true}", "--param",
              f"pairs={pairs}", "--seed", seed]
    train = cosift(*design, "--rows", rows, into=scratch / "train.h5ad").folder
    test = cosift(*design, "--rows", 1000, "--first-row", rows, into=scratch / "test.h5ad").folder
    scores = []
    for words in METHODS.values():
        fit = cosift("fit", train, "--label", "label", "--transform", "none", *words,
                     into=scratch / "fit")
        scored = cosift("predict", fit.folder, test, "--label", "label", into=scratch / "test")
        scores.append([scored.metrics["accuracy"], *error_rates(fit.features, true, columns)])
    return scores


def size_study() -> None:
    sizes = (50, 100, 500)
    for sparsity in (0.1, 0.2):
        table = []
        for k, (paired, rows, columns) in enumerate(product((False, True), sizes, sizes)):
            true = round(sparsity * columns)
            cases = [(rows, columns, true, true // 2 * paired, seed) for seed in SEEDS]
            table.append(["yes" if paired else "no", rows, columns,
                          *([TABLE_2[k]] if sparsity == 0.1 else []),
                          *(figures(row, 2) for row in np.mean(for_each(cases, one_fit), axis=0))])
        print_table(
            f"Table 2 at sparsity {sparsity}: accuracy, false positives and false negatives",
            ["Pairs", "Samples", "Genes", *(["Paper"] if sparsity == 0.1 else []), *METHODS], table)


def tumour_study(data: Path) -> None:
    def one_method(name: str, scratch: Path) -> list[object]:
        words = [data, *preset("yang-tumours")]
        tested = cosift("fit", *words, "--method", "t-test", "--top", 20, into=scratch / "t")
        genes = cosift("fit", *words, *METHODS[name], into=scratch / "fit").table("features")
        cv = cosift("cv", *words, *METHODS[name], into=scratch / "cv").metrics
        return [name, figures([cv["accuracy"]], 2), len(genes), (genes.weight > 0).sum(),
                genes.feature.isin(tested.table("features").feature).sum(),
                (genes.weight * genes.difference > 0).sum(), (genes.group.duplicated(False)).sum()]

    print_table("MD against MGlio",
                ["Method", "Accuracy", "Genes", "Up in MD", "Of the t-test's top 20",
                 "Sign as the fold change", "In a correlated group"],
                [["Paper", "near 1", 98, 53, "most", "", "many"], *for_each(METHODS, one_method)])
