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
            if (ours != theirs).any() and not any(map(_are_numbers, (ours, theirs))):
                row = (ours != theirs).argmax()
                doubts.append(
                    f"at position {row} the index of `{second}` has '{theirs[row]}', and that of "
                    f"`{first}` has '{ours[row]}'. Give them the same names, or drop an index with "
                    "`.to_numpy()` if the positions are right."
                )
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


def _are_numbers(index: pd.Index) -> bool:
    return bool(index.str.isdecimal().all())


def _may_be_renumbered(ours: pd.Index, theirs: pd.Index) -> bool:
    """Whether one may be pandas' own numbering, or the part of it that a splitter has taken."""
    if not all(map(_are_numbers, (ours, theirs))):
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
