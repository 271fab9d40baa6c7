"""What the benchmarks and the reproduction share: running cosift, and printing tables."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Sequence

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"


def output_of(command: Sequence[object], ranks: int = 1) -> str:
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    words = launcher + [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


@dataclass
class Results:
    folder: Path

    @property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def metrics(self) -> Any:
        return self.summary["results"][0]["metrics"]

    def table(self, name: str) -> Any:
        return pd.read_csv(self.folder / f"{name}.tsv", sep="\t")

    @property
    def features(self) -> list[int]:
        """The column numbers of features.tsv, which simulated genes carry in their names."""
        table = self.table("features")
        # susie also lists likely genes that are in no set.
        chosen = table.dropna(subset="set") if "set" in table else table
        return [int(name[1:]) for name in chosen.feature]


def cosift(*words: object, into: Path, ranks: int = 1) -> Results:
    output_of([BIN / "cosift", *words, "--quiet", "--force", "-o", into], ranks)
    return Results(into)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
