"""Values go with samples by position, so pandas indexes that say otherwise are refused."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ._cohort import is_anndata
from ._errors import InputError, warn
from ._frames import as_pandas
from ._text import texts_of


def require_same_order(**arguments: Any) -> None:
    """A join would not do: scikit-learn's splitters and metrics go by position."""
    indexes = [item for name, value in arguments.items() for item in _indexes(name, value)]
    doubts = []
    for (first, ours), (second, theirs) in combinations(indexes, 2):
        if len(ours) != len(theirs) or ours.equals(theirs):
            continue
        ours, theirs = (pd.Index(texts_of(index), dtype=object) for index in (ours, theirs))
        misplaced = (ours != theirs) & theirs.isin(ours)
        if not misplaced.any():
            continue
        row = misplaced.argmax()
        message = (
            f"the index of `{second}` has the samples of `{first}` in another order: at position "
            f"{row} it has '{theirs[row]}', and `{first}` has '{ours[row]}'. Put them in the same "
            "order with `.loc`, or drop an index with `.to_numpy()` to go by position."
        )
        if not _may_be_renumbered(ours, theirs):
            raise InputError(message)
        if not _shared(ours, theirs).equals(_shared(theirs, ours)):
            doubts.append(message)
    if doubts:
        warn(f"paired the samples by position, though {doubts[0]}")


def _indexes(name: str, value: Any) -> list[tuple[str, pd.Index]]:
    if isinstance(value, (pd.Series, pd.DataFrame)):
        return [(name, value.index)]
    if isinstance(value, Mapping):
        return [item for key, part in value.items() for item in _indexes(f"{name}[{key!r}]", part)]
    return [(name, value.obs_names)] if is_anndata(value) else []


def _may_be_renumbered(ours: pd.Index, theirs: pd.Index) -> bool:
    """Whether one may be pandas' own numbering, or the part of it that a splitter has taken."""
    if not all(index.str.isdecimal().all() for index in (ours, theirs)):
        return False
    numbering = np.arange(len(ours)).astype(str)
    return set(ours) != set(theirs) or any((index == numbering).all() for index in (ours, theirs))


def _shared(index: pd.Index, other: pd.Index) -> pd.Index:
    return index[index.isin(other)]


def by_position(table: Any) -> pd.DataFrame:
    """pandas would join, and sort, the Series of a dict."""
    if isinstance(table, Mapping):
        table = {key: getattr(part, "array", part) for key, part in table.items()}
    return pd.DataFrame(as_pandas(table)).infer_objects()
