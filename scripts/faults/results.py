"""Tells whose files a folder shows."""

import json
import math
from pathlib import Path
from typing import Any

import h5py

from faults.processes import Failure

# Those keys of summary.json that do not depend on the ranks or the clock.
LASTING_KEYS = ("command", "settings", "fingerprint", "conclusion", "warnings", "results",
                "controls", "best", "nested")


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def number_or_text(cell: str) -> float | str:
    try:
        return float(cell)
    except ValueError:
        return cell


def content_of(file: Path) -> Any:
    if file.suffix == ".tsv":
        return [[number_or_text(cell) for cell in line.split("\t")]
                for line in file.read_text().split("\n")]
    if file.suffix == ".json":
        summary = json.loads(file.read_text())
        return {key: summary.get(key) for key in LASTING_KEYS}
    if file.suffix == ".html":
        # The page shows the command's options and rounded figures.
        return file.read_text().rstrip().endswith("</html>")
    if file.suffix in (".h5", ".h5ad"):
        datasets = {}

        def add(name: str, node: Any) -> None:
            if isinstance(node, h5py.Dataset):
                datasets[name] = node[...].tolist()

        with h5py.File(file, "r", locking=False) as root:
            root.visititems(add)
        return datasets
    return file.read_text()


def difference(ours: Any, theirs: Any) -> str | None:
    """Where two values first differ by more than the rounding of another rank count."""
    if ours == theirs:
        return None
    if isinstance(ours, list) and isinstance(theirs, list):
        ours, theirs = dict(enumerate(ours)), dict(enumerate(theirs))
    if isinstance(ours, dict) and isinstance(theirs, dict):
        if ours.keys() != theirs.keys():
            return f": only one has {sorted(ours.keys() ^ theirs.keys())[:5]}"
        return next((f"/{key}{found}" for key in ours
                     if (found := difference(ours[key], theirs[key]))), None)
    if isinstance(ours, (int, float)) and isinstance(theirs, (int, float)) and (
            math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-7)
            or math.isnan(ours) and math.isnan(theirs)):
        return None
    return f": {ours!r:.200} is not {theirs!r:.200}"


def contents_of(folder: Path) -> dict[str, Any]:
    try:
        return {name: content_of(folder / name) for name in files_in(folder)}
    except (OSError, ValueError) as error:
        raise Failure(f"a file is damaged: {error}") from error


def state_of(folder: Path, old: dict[str, bytes], new: dict[str, Any]) -> str:
    """'old' or 'new' for whole results, and 'between' for a part of either that no reader would
    take for a run. No file of `old` may be the same as its namesake in `new`."""
    shown = files_in(folder)
    if shown == old:
        return "old"
    kept = [name for name in shown if shown[name] == old.get(name)]
    if kept and len(kept) < len(shown):
        raise Failure(f"mixed: of {sorted(shown)}, {sorted(kept)} are the earlier run's")
    if not kept:
        if found := difference(contents_of(folder),
                               {name: new[name] for name in shown if name in new}):
            raise Failure(f"unlike an undisturbed run at {found}")
        if shown.keys() == new.keys():
            return "new"
    if "summary.json" in shown:
        raise Failure(f"summary.json is there with only {sorted(shown)}")
    return "between"
