"""The caller's own labels for samples, genes and classes, which the engine knows only as text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ._cohort import are_paths, is_anndata
from ._text import name_of, text_of


def samples_of(data: Any, comm: Any = None) -> pd.Index | None:
    """The caller's own labels, which need not be text, for the samples of all ranks."""
    if are_paths(data):
        return None
    if is_anndata(data) or isinstance(data, pd.DataFrame):
        own = data.obs_names if is_anndata(data) else data.index
    else:
        own = pd.RangeIndex(data.shape[0])
    parts = [own] if comm is None else comm.allgather(own)
    if any(len(part) and part.equals(pd.RangeIndex(len(part))) for part in parts):
        return pd.RangeIndex(sum(map(len, parts)))
    return parts[0].append(parts[1:])


def genes_of(data: Any) -> pd.Index | None:
    """None where they are text, and so need no translation."""
    is_other = isinstance(data, pd.DataFrame) and data.columns.inferred_type != "string"
    return data.columns if is_other else None


@dataclass(frozen=True)
class Labels:
    samples: pd.Index | None = None
    genes: pd.Index | None = None
    class_type: str = ""  # NumPy's name for it; empty for text.

    def put_on(self, table: pd.DataFrame) -> pd.DataFrame:
        """pandas assigns by index, and would fill a column with NaN from a table of numbered rows.

        The index has no name, which would make that of the column ambiguous in a merge.
        """
        if "sample" in table:
            table.index = _index_of(table["sample"], self.samples)
        elif "feature" in table:
            table.index = _index_of(table["feature"], self.genes)
        for name in ("predicted", "label", "class"):
            if self.class_type and name in table:
                table[name] = _as_type(table[name], self.class_type)
        return table


def _index_of(names: pd.Series, own: pd.Index | None) -> pd.Index:
    labels = {} if own is None else {name_of(label): label for label in own}
    return pd.Index([labels.get(name, name) for name in names.tolist()])


def _as_type(texts: pd.Series, class_type: str) -> pd.Series:
    """New samples may be labelled in words that the model's type cannot hold. Those stay."""

    def value_of(text: str) -> Any:
        if class_type == "bool":
            return {text_of(False): False, text_of(True): True}.get(text, text)
        try:
            return np.dtype(class_type).type(text)
        except (ValueError, OverflowError):
            return text

    values = texts.map({text: value_of(text) for text in texts.unique() if text != ""})
    return values.convert_dtypes() if values.hasnans and class_type[0] != "f" else values
