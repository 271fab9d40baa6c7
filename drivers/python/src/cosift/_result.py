"""What a run gives back."""

from __future__ import annotations

import html
import json
import os
from pathlib import Path
from typing import Any

import pandas as pd

from . import _engine
from ._labels import Labels

PathLike = str | os.PathLike[str]


def frame_of(columns: _engine._Columns) -> pd.DataFrame:
    def series(values: Any, is_whole: bool) -> pd.Series:
        column = pd.Series(values, dtype=object if isinstance(values, list) else float)
        return column.astype("Int64" if column.hasnans else "int64") if is_whole else column

    return pd.DataFrame({name: series(values, is_whole) for name, values, is_whole in columns})


class Result:
    """A finished run.

    Each of the command line's tables is a DataFrame in `tables`, and an attribute:
    `result.predictions` is predictions.tsv. `summary` is summary.json. A table of samples or genes
    is indexed as they are in the data, so its columns can be assigned to `obs` or `var`.
    """

    _genes: pd.Index | None = None  # A pickle of an earlier release lacks it.

    def __init__(self, reply: _engine.Reply, labels: Labels = Labels()) -> None:
        self._genes = labels.genes
        self._files = reply["files"]
        self._printed = reply["printed"]
        self.summary: dict[str, Any] = json.loads(self._files["summary.json"])
        self.tables: dict[str, pd.DataFrame] = {
            name: labels.put_on(frame_of(table)) for name, table in reply["tables"].items()
        }

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(
                f"this result has no '{name}'. Its tables are: {', '.join(tables)}."
            )
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def genes(self) -> pd.DataFrame:
        """The table `features`."""
        return self.features

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each method."""
        results = self.summary["results"]
        return pd.DataFrame(
            [entry["metrics"] for entry in results],
            index=pd.Index([entry["method"] for entry in results], name="method"),
        )

    @property
    def checks(self) -> pd.DataFrame:
        """A row for each finding about the data."""
        columns = ["kind", "subject", "action", "message"]
        return pd.DataFrame(self.summary["checks"], columns=columns)

    @property
    def methods_paragraph(self) -> str:
        """For a paper, with its references."""
        return self._files.get("methods.txt", b"").decode(errors="replace")

    def report(self, path: PathLike = "report.html") -> Path:
        """Writes the run as one page that opens offline."""
        file = Path(path)
        file.write_bytes(_engine.report(self._files))
        return file

    def save(self, path: PathLike, force: bool = False) -> None:
        """Writes the command line's folder. `force` replaces an earlier run's."""
        _engine.save(self._files, os.fsencode(path), force)

    def __repr__(self) -> str:
        warnings = "".join(f"Warning: {text}\n" for text in self.summary["warnings"])
        tables = ", ".join(self.tables)
        return f"cosift.{self.summary['command']}\n{self._printed}{warnings}Tables: {tables}"

    def _repr_html_(self) -> str:
        def paragraph(text: str, lead: str = "") -> str:
            return f"<p>{lead}{html.escape(text)}</p>"

        main = next(
            name for name in ("features", "enrichment", *self.tables) if name in self.tables
        )
        table = self.tables[main]
        return "".join(
            [
                paragraph(self.summary["conclusion"], f"<b>cosift.{self.summary['command']}</b>: "),
                *(paragraph(text) for text in self.summary["notes"]),
                *(paragraph(text, "<b>Warning:</b> ") for text in self.summary["warnings"]),
                self.metrics.to_html(),
                paragraph(
                    f"The first {min(len(table), 10)} of {len(table)} rows of {main}. "
                    f"Tables: {', '.join(self.tables)}."
                ),
                table.head(10).to_html(index=False),
            ]
        )
