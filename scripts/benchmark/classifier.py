"""The supervised methods beside glmnet and liblinear."""

from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from benchmark.harness import Bench, PeerFit, median_seconds, true_and_false
from common.program import ROOT, print_table

HEADER = ["Work", "Seconds", "Against cosift", "Test log loss", "Genes"]
SBL: list[object] = ["--method", "sbl"]


class Kind(NamedTuple):
    """A simulated outcome."""

    design: str
    params: dict[str, object]
    planted: int = 40

    def files(self, bench: Bench, rows: int, columns: int) -> tuple[Path, Path]:
        """Samples to learn from, and fresh ones."""
        fresh = 2000 if columns > rows else 20_000
        return (bench.simulated(self.design, rows, columns, 0, **self.params),
                bench.simulated(self.design, fresh, columns, rows, **self.params))


TWO_CLASSES = Kind("cohort", {})
SURVIVAL = Kind("cohort", {"outcome": "survival"})
FIVE_CLASSES = Kind("clusters", {"clusters": 5}, planted=100)


def liblinear(bench: Bench) -> PeerFit:
    def read(first_row: int) -> tuple[object, object]:
        with h5py.File(bench.simulated("cohort", 20_000, 2_000, first_row)) as file:
            return file["X"][:], file["obs/label/codes"][:]

    train, (x, labels) = read(0), read(20_000)
    model = LogisticRegression(penalty="l1", solver="liblinear", C=0.01, random_state=1)
    seconds = median_seconds(lambda: model.fit(*train), 3)
    return PeerFit(seconds, log_loss(labels, model.predict_proba(x)), 0,
                   {int(j): model.coef_[0, j] for j in np.flatnonzero(model.coef_)})


def compare(bench: Bench, rows: int, columns: int,
            groups: list[tuple[str, list[object], dict[str, PeerFit]]],
            kind: Kind = TWO_CLASSES) -> list[list[object]]:
    """For each group, a row for cosift's fit with those words and one for each peer."""
    table: list[list[object]] = []
    train, test = kind.files(bench, rows, columns)
    for name, words, peers in groups:
        repeats = 1 if "inner_folds=10" in words else 3 if rows > 200 else 9
        ours = bench.fit(train, *words, repeats=repeats)
        loss = bench.test_log_loss(ours, test)
        table.append([f"**{name}**", f"{ours.seconds:.2f}", "", f"{loss:.4f}",
                      true_and_false(list(set(ours.features)), kind.planted)])
        table += [[title, f"{peer.seconds:.2f}", f"{peer.seconds / ours.seconds:.1f}×",
                   f"{peer.log_loss:.4f}", true_and_false(list(peer.weights), kind.planted)]
                  for title, peer in peers.items()]
    return table


def tall(bench: Bench) -> None:
    files = [bench.simulated("cohort", 20_000, 2_000, first) for first in (0, 20_000)]
    lasso, net = (bench.glmnet("trimmed-path", files[0], files[1], alpha, repeats=1)
                  for alpha in (1, 0.5))
    tuned = bench.glmnet("trimmed-cv", files[0], files[1], repeats=1)
    print_table(
        "20,000 × 2,000, one core", HEADER,
        compare(bench, 20_000, 2_000,
                [("`fit`", [], {"`cv.glmnet`, trimmed": tuned}),
                 ("`sbl`", SBL, {
                     "`cv.glmnet`, trimmed": tuned,
                     "One trimmed path": lasso,
                     "liblinear, C = 0.01": liblinear(bench)
                 }),
                 ("`lasso` at the path's last λ",
                  ["--method", "lasso", "--param", f"lambda={lasso.penalty}"], {
                      "One trimmed path": lasso
                  }),
                 ("`elastic-net` likewise",
                  ["--method", "elastic-net", "--param", f"lambda={net.penalty}"], {
                      "One trimmed path, α = 0.5": net
                  }),
                 ("`lasso`, 10 inner folds on that path", [
                     "--method", "lasso", "--param", "path_length=30", "--param", "path_ratio=0.01",
                     "--param", "inner_folds=10"
                 ], {
                     "`cv.glmnet`, trimmed": tuned
                 })]))


def wide(bench: Bench) -> None:
    def peers(kind: Kind) -> dict[str, PeerFit]:
        files = kind.files(bench, 200, 20_000)
        # Cox's takes a minute.
        return {"`cv.glmnet`, defaults":
                bench.glmnet("default-cv", *files, repeats=3 if kind is TWO_CLASSES else 1)}

    binomial = peers(TWO_CLASSES)
    table = compare(bench, 200, 20_000, [("`fit`", [], binomial), ("`sbl`", SBL, binomial)])
    for name, kind in [("`fit`, survival", SURVIVAL), ("`fit`, 5 classes", FIVE_CLASSES)]:
        table += compare(bench, 200, 20_000, [(name, [], peers(kind))], kind)
    print_table("200 × 20,000, one core", HEADER, table)
    print_table("`sbl` on either side of its exact route's limit, one core", HEADER,
                [row for rows in (1000, 1100)
                 for row in compare(bench, rows, 20_000,
                                    [(f"`sbl`, {rows:,} × 20,000", SBL, {})])])


def agreement(bench: Bench) -> None:
    rows = []
    for name, data, penalty in [("The example", ROOT / "docs/example/golub.h5ad", 0.02),
                                ("5,000 × 500", bench.simulated("cohort", 5000, 500), 0.002)]:
        with h5py.File(data) as file:
            genes = list(file["var"][file["var"].attrs["_index"]].asstr())
        for method, alpha in [("lasso", 1), ("elastic-net", 0.5)]:
            peer = bench.glmnet("tight", data, data, alpha, 1, penalty).weights
            ours = bench.fit(data, "--method", method, "--param", f"lambda={penalty}", repeats=1)
            weights = ours.table("features").set_index("feature").weight.to_dict()
            gap = max(abs(weights.get(gene, 0) - peer.get(j, 0)) for j, gene in enumerate(genes))
            rows.append(
                [name, f"`{method}`", penalty, f"{len(weights)}, {len(peer)}", f"{gap:.0e}"])
    print_table("Weights beside a tightly converged glmnet",
                ["Cohort", "Method", "λ", "Genes: cosift, glmnet", "Largest difference"], rows)
