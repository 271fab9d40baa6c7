"""Zheng, Zhang, Fu and Jin, Mathematical Biosciences and Engineering 20(4), 2023."""

from pathlib import Path
from typing import Any

from common.program import cosift, print_table
from reproduce.jobs import figures, for_each, preset

METHODS = ["urafs", "udfs", "ndfs", "jelsr", "mds-aufs", "ucmaufs"]
TABLE_2 = {
    "colon": [.7097, .7581, .6774, .7581, .8065, .8387],
    "glioma": [.5400, .6200, .5600, .6400, .6400, .6400],
    "lung": [.5172, .7044, .5369, .5665, .7192, .7438],
    "lymphoma": [.4792, .4375, .5833, .6146, .6563, .6979],
}
# Of its top ten genes: how many have p < 0.05, and the range of |t| or F.
TABLE_4 = {"colon": "7; 1.5 to 4.6", "glioma": "10; 3.1 to 13.5", "lung": "10; 3.8 to 56.4",
           "lymphoma": "10; 2.8 to 9.7"}


def one_cohort(data: Path, scratch: Path) -> Any:
    run = cosift("select", data, *preset("zheng-methods"), into=scratch / "select")
    top = run.table("features").query("method == 'ucmaufs' and rank <= 10")
    sizes = top.statistic.abs()
    grids = {method: cosift("sweep", data, *preset("zheng-grid"), "--method", method,
                            into=scratch / "sweep").table("sweep") for method in METHODS[4:]}
    return {"metrics": {entry["method"]: entry["metrics"]
                        for entry in run.summary["results"] + run.summary["controls"]},
            "genes": f"{(top.p < 0.05).sum()}; {sizes.min():.1f} to {sizes.max():.1f}",
            "grids": grids}


def studies(cohorts: Path) -> None:
    found = dict(zip(TABLE_2, for_each([cohorts / f"{name}.h5ad" for name in TABLE_2], one_cohort)))

    def mean_and_best(name: str, method: str) -> str:
        metrics = found[name]["metrics"][method]
        paper = f" ({figures([TABLE_2[name][METHODS.index(method)]])})" if method in METHODS else ""
        return figures([metrics["accuracy"], metrics["best_accuracy"]]) + paper

    def over_grid(name: str, method: str, prefix: str = "") -> str:
        grid = found[name]["grids"][method]
        return figures([grid[f"{prefix}accuracy"].max(), grid[f"{prefix}best_accuracy"].max()])

    print_table("Table 2 at the defaults: mean accuracy, best run (the paper's figure)",
                ["Method", *TABLE_2],
                [[f"`{method}`", *(mean_and_best(name, method) for name in TABLE_2)]
                 for method in found["colon"]["metrics"]])
    print_table("The best of 49 settings of α and β: mean accuracy, best run", ["Method", *TABLE_2],
                [*([f"`{method}`", *(over_grid(name, method) for name in TABLE_2)]
                   for method in METHODS[4:]),
                 ["Random genes, 49 tries",
                  *(over_grid(name, "ucmaufs", "random_") for name in TABLE_2)]])
    print_table("Table 4: of the top ten genes, those with p < 0.05; the range of t or F",
                ["", *TABLE_2], [["Paper", *TABLE_4.values()],
                                 ["`ucmaufs`", *(found[name]["genes"] for name in TABLE_2)]])
