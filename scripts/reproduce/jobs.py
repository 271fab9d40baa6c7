"""Runs many small jobs at once, each in a scratch folder."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable, TypeVar

from common.program import ROOT

Item = TypeVar("Item")
Result = TypeVar("Result")


def preset(name: str) -> list[object]:
    return ["--config", ROOT / "configs" / f"{name}.ini"]


def for_each(items: Iterable[Item], work: Callable[[Item, Path], Result]) -> list[Result]:
    def in_scratch(item: Item) -> Result:
        with tempfile.TemporaryDirectory(prefix="cosift-reproduce-") as scratch:
            return work(item, Path(scratch))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(in_scratch, items))


def figures(values: Iterable[float], digits: int = 3) -> str:
    return " ".join(f"{value:.{digits}f}".removeprefix("0") for value in values)
