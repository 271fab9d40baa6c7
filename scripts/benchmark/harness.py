"""What the benchmarks share: simulated files, timed runs of cosift and its peers, and tables."""

import csv
import json
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

import h5py
import numpy as np

HERE = Path(__file__).resolve().parent
BIN = HERE.parents[1] / "build" / "bin"
REPEATS = 5


def output_of(command: Sequence[object], ranks: int = 1) -> str:
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    words = launcher + [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def median_seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


@dataclass
class Run:
    """A whole cosift process: its median time, and the results of the last repeat."""

    seconds: float
    folder: Path

    @property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def features(self) -> list[int]:
        """The column numbers of features.tsv, which simulated genes carry in their names."""
        with open(self.folder / "features.tsv", newline="") as table:
            return [int(row["feature"][1:]) for row in csv.DictReader(table, delimiter="\t")]


@dataclass
class PeerFit:
    seconds: float
    log_loss: float
    features: list[int]


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.runs = 0

    def simulated(self, design: str, rows: int, columns: int, first_row: int = 0) -> Path:
        path = self.scratch / f"{design}-{rows}x{columns}-{first_row}.h5ad"
        if not path.exists():
            output_of([BIN / "cosift", "simulate", design, "--rows", rows, "--columns", columns,
                       "--first-row", first_row, "--quiet", "-o", path], ranks=2)
        return path

    def cosift(self, *words: object, ranks: int = 1, repeats: int = REPEATS) -> Run:
        self.runs += 1
        folder = self.scratch / f"run{self.runs}"
        command = [BIN / "cosift", *words, "--quiet", "--force", "-o", folder]
        return Run(median_seconds(lambda: output_of(command, ranks), repeats), folder)

    def test_log_loss(self, fit: Run, test: Path) -> float:
        scored = self.cosift("predict", fit.folder, test, "--label", "label", repeats=1)
        return float(scored.summary["results"][0]["metrics"]["log_loss"])

    def dump(self, cohort: Path) -> Path:
        """Rows of float32, each the label and then the features."""
        path = cohort.with_suffix(".f32")
        if not path.exists():
            with h5py.File(cohort) as file:
                table = np.column_stack([file["obs/label/codes"][:], file["X"][:]])
            table.astype(np.float32).tofile(path)
        return path

    def glmnet(self, mode: str, train: Path, test: Path) -> PeerFit:
        with h5py.File(train) as file:
            columns = file["X"].shape[1]
        seconds, log_loss, *features = output_of(
            ["Rscript", HERE / "glmnet.R", mode, self.dump(train), self.dump(test), columns]
        ).split()
        return PeerFit(float(seconds), float(log_loss), [int(j) for j in features])


def true_and_false(features: Sequence[int], planted: int) -> str:
    found = sum(j < planted for j in features)
    return f"{found} of {planted}, {len(features) - found} false"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
