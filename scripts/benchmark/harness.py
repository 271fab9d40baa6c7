"""Simulated files, and timed runs of cosift and its peers."""

import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray

from common.program import Results, cosift, output_of

HERE = Path(__file__).resolve().parent


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


@dataclass
class Run(Results):
    """A whole cosift process: its median time, and the results of the last repeat."""

    seconds: float

    @property
    def peak(self) -> float:
        return float(self.summary["peak_bytes"])


def in_turn(works: Sequence[Callable[[], Run]], rounds: int) -> list[Run]:
    """Median times of runs that alternate, so that a slow spell does not fall on one of them."""
    return [Run(runs[-1].folder, statistics.median(run.seconds for run in runs))
            for runs in zip(*([work() for work in works] for _ in range(rounds)))]


def has_survival(cohort: Path) -> bool:
    with h5py.File(cohort) as file:
        return "event" in file["obs"]


def outcome_words(cohort: Path) -> list[str]:
    if has_survival(cohort):
        return ["--time", "time", "--event", "event"]
    with h5py.File(cohort) as file:
        return ["--response", "y"] if "y" in file["obs"] else ["--label", "label"]


def outcome_of(cohort: Path) -> tuple[NDArray[Any], NDArray[Any]]:
    """The events and their times; or the labels, and zeros."""
    with h5py.File(cohort) as file:
        if has_survival(cohort):
            return file["obs/event"][:], file["obs/time"][:]
        labels = file["obs/label/codes"][:]
    return labels, np.zeros(len(labels))


@dataclass
class PeerFit:
    seconds: float
    log_loss: float
    penalty: float
    weights: dict[int, float]


class Bench:
    def __init__(self, scratch: Path, cohorts: Path | None = None) -> None:
        self.scratch = scratch
        self.cohorts = cohorts
        self.runs = 0

    def simulated(self, design: str, rows: int, columns: int, first_row: int = 0,
                  **params: object) -> Path:
        """Parameters that are empty keep their defaults."""
        settings = [f"{name}={value}" for name, value in params.items() if value != ""]
        path = self.scratch / f"{'-'.join([design, *settings])}-{rows}x{columns}-{first_row}.h5ad"
        words = [word for setting in settings for word in ("--param", setting)]
        if not path.exists():
            cosift("simulate", design, "--rows", rows, "--columns", columns, *words,
                   "--first-row", first_row, into=path, ranks=2)
        return path

    def cosift(self, *words: object, ranks: int = 1, repeats: int = 5) -> Run:
        self.runs += 1
        folder = self.scratch / f"run{self.runs}"
        return Run(folder, median_seconds(lambda: cosift(*words, into=folder, ranks=ranks),
                                          repeats))

    def fit(self, data: Path, *words: object, ranks: int = 1, repeats: int = 5) -> Run:
        return self.cosift("fit", data, *outcome_words(data), *words, ranks=ranks, repeats=repeats)

    def test_log_loss(self, fit: Run, test: Path) -> float:
        """For survival, the negative partial log-likelihood of an event."""
        scored = self.cosift("predict", fit.folder, test, *outcome_words(test), repeats=1)
        if not has_survival(test):
            return float(scored.metrics["log_loss"])
        events, times = outcome_of(test)
        latest_first = np.argsort(-times)
        risks = scored.table("predictions").risk.to_numpy()[latest_first]
        return float(np.mean((np.logaddexp.accumulate(risks) - risks)[events[latest_first] > 0]))

    def dump(self, cohort: Path) -> Path:
        """Rows of float32, each the label or event, the time, and then the features."""
        path = self.scratch / f"{cohort.stem}.f32"
        if not path.exists():
            with h5py.File(cohort) as file:
                table = np.column_stack([*outcome_of(cohort), file["X"][:]])
            table.astype(np.float32).tofile(path)
        return path

    def glmnet(self, mode: str, train: Path, test: Path, alpha: float = 1, repeats: int = 3,
               penalty: float = 0) -> PeerFit:
        with h5py.File(train) as file:
            columns = file["X"].shape[1]
        many = outcome_of(train)[0].max() > 1
        family = "cox" if has_survival(train) else "multinomial" if many else "binomial"
        figures, *weights = output_of(
            ["Rscript", HERE / "glmnet.R", mode, self.dump(train), self.dump(test), columns, alpha,
             repeats, penalty, family]).splitlines()
        seconds, log_loss, chosen = map(float, figures.split())
        return PeerFit(seconds, log_loss, chosen,
                       {int(j): float(weight) for j, weight in map(str.split, weights)})


def true_and_false(features: Sequence[int], planted: int = 40) -> str:
    found = sum(j < planted for j in features)
    return f"{found} of {planted}, {len(features) - found} false"


def planted_in_top(run: Run) -> str:
    return f"{sum(j < 100 for j in run.features[:50])} of the top 50 planted"


def peak_text(run: Run, matrix_bytes: float) -> str:
    return f"{run.peak / 1e9:.2f} GB ({run.peak / matrix_bytes:.2f}× the matrix)"
