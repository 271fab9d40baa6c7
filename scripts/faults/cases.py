"""The commands that are tried, on tiny cohorts, and what they give when left alone."""

import re
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py

from faults.processes import Changes, Run
from faults.results import contents_of

RESUMABLE = ("fit", "cv", "sweep", "select")
# How simulate makes an outcome, and how the other commands name it.
OUTCOMES = {
    "two classes": ("cohort --param true=4 --param pairs=0 --param factors=3", "--label label"),
    "three classes": ("clusters --param true=6 --param clusters=3", "--label label"),
    "survival": ("cohort --param true=4 --param pairs=0 --param factors=3 --param outcome=survival",
                 "--time time --event event"),
    "continuous": ("cohort --param true=4 --param pairs=0 --param factors=3 "
                   "--param outcome=continuous", "--response y")}
SIZE = "--rows", 60, "--columns", 24


@dataclass
class Case:
    outcome: str
    words: list[Any]
    # Of the undisturbed run:
    folder: Path = Path()
    contents: dict[str, Any] = field(default_factory=dict)
    stdout: str = ""
    changes: int = 0
    seconds: float = 0

    @property
    def command(self) -> str:
        return str(self.words[0])

    @property
    def writes_file(self) -> bool:
        return self.command in ("import", "simulate")

    @property
    def only_prints(self) -> bool:
        return self.command in ("inspect", "methods")

    def words_for(self, folder: Path) -> list[Any]:
        if self.only_prints:
            return self.words
        if self.command == "report":
            return ["report", folder]
        return [*self.words, "-o", folder / "cohort.h5ad" if self.writes_file else folder]


class Catalogue:
    """Runs every case once in `scratch`, and makes what a folder may hold before a trial."""

    def __init__(self, scratch: Path):
        self.scratch = scratch
        self.cases: list[Case] = []
        sets = scratch / "sets.gmt"
        sets.write_text("".join(f"set{k}\t\t" + "\t".join(f"g{j}" for j in range(k, 24, 3)) + "\n"
                                for k in range(3)))
        for outcome in OUTCOMES:
            self.add_outcome(outcome, sets)
        self.add_streamed()
        self.add("none", "methods")
        self.launch_seconds = self.add("none", "methods", ranks=2).seconds
        self.cases.pop()

        # Another cohort, method and sample count, so that no file is the same as a case's.
        self.earlier_file = scratch / "earlier-file"
        data = self.earlier_file / "cohort.h5ad"
        Run(["simulate", "pairs", "--rows", 50, "-o", data], 0).succeed()
        words = ["cv", data, "--label", "label", "--method", "t-test", "--top", 3, "--folds", 4,
                 "--panel-sizes", "1:2", "-o"]
        self.earlier_results = scratch / "earlier-results"
        Run([*words, self.earlier_results], 0).succeed()
        # There is room for its checkpoints, but not for its results.
        self.earlier_checkpoints = scratch / "earlier-checkpoints"
        Run([*words, self.earlier_checkpoints], 0, ["prlimit", "--fsize=8000"]).finish()
        assert list(self.earlier_checkpoints.glob("checkpoints/*.task"))

    def add_outcome(self, outcome: str, sets: Path) -> None:
        design, columns = (text.split() for text in OUTCOMES[outcome])
        data = self.add(outcome, "simulate", *design, *SIZE).folder / "cohort.h5ad"
        table = data.parent.with_suffix(".tsv")
        with h5py.File(data, "r") as file:
            rows = [["sample", *(f"g{j}" for j in range(file["X"].shape[1]))],
                    *([f"s{i}", *row] for i, row in enumerate(file["X"][...].tolist()))]
        table.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
        self.add(outcome, "import", data)
        self.add(outcome, "import", table, "--samples-in", "rows")
        self.add(outcome, "inspect", data)
        # sbl saves its place in its own way, and its short list suits enrich.
        method = ["--method", "sbl"] if "--label" in columns else []
        model = self.add(outcome, "fit", data, *columns, *method).folder
        self.add(outcome, "fit", data, *columns, "--method", "lasso", "--param", "path_length=10")
        self.add(outcome, "predict", model, data, *columns)
        self.add(outcome, "enrich", model, "--sets", sets)
        self.add(outcome, "report", model)
        self.add(outcome, "cv", data, *columns, *method, "--folds", 3, "--permutations", 2)
        self.add(outcome, "sweep", data, *columns, "--method", "ladder", "--grid", "top=2,4",
                 "--folds", 2, "--inner-folds", 2)
        if "--label" in columns:
            self.add(outcome, "select", data, *columns, "--top", 6, "--clusters", 3)
            self.add(outcome, "sweep", data, *columns, "--method", "ucmaufs", "--top", 6, "--grid",
                     "neighbours=3,5")

    def add_streamed(self) -> None:
        """With a little less memory than their rows need, on one rank."""
        data = self.scratch / "cells.h5ad"
        Run(["simulate", "cells", "--rows", 4000, "--columns", 2000, "--param", "types=2",
             "--param", "depth=30", "--param", "markers=0.002", "-o", data], 0).succeed()
        for command, *words in (["fit", "--top", 5], ["cv", "--top", 5, "--folds", 2]):
            words = [command, data, "--label", "label", "--scratch", self.scratch, *words]
            plan = Run([*words, "--dry-run"], 0).succeed()
            megabytes = int(re.findall(r"(\d+) MB in all", plan)[0]) - 5
            case = self.add("streamed cells", *words, "--memory", f"{megabytes * 1e6 // 1024:.0f}K")
            assert "streamed from scratch" in case.stdout

    def add(self, outcome: str, *words: Any, ranks: int = 0) -> Case:
        case = Case(outcome, list(words), self.scratch / f"case{len(self.cases)}")
        case.folder.mkdir()
        if case.command == "report":
            shutil.copytree(words[1], case.folder, dirs_exist_ok=True)
        changes = Changes(case.folder)
        began = time.monotonic()
        run = Run(case.words_for(case.folder), ranks)
        while run.is_going():
            changes.wait(0.002)
        case.stdout = run.succeed()
        case.seconds, case.changes = time.monotonic() - began, changes.count
        changes.close()
        case.contents = contents_of(case.folder)
        self.cases.append(case)
        return case
