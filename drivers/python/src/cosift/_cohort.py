"""Arrays, DataFrames and AnnData in the one form that the engine takes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from . import _engine
from ._durations import in_unit
from ._errors import InputError
from ._frames import as_pandas, with_zeros_unstored
from ._numbers import has_plain_numbers, matrix_of, numbers_of
from ._text import text_of, texts_of


@dataclass
class Cohort:
    """This process's samples."""

    kind: str
    values: Any
    genes: list[str]
    samples: list[str] | None = None
    sample_columns: dict[str, pd.Series] = field(default_factory=dict)
    gene_columns: dict[str, pd.Series] = field(default_factory=dict)
    layer: str | None = None
    text_columns: list[str] = field(default_factory=list)

    def annotate(self, name: str, values: Any) -> str:
        """Adds a value for each sample, and returns the free name that it got."""
        while name.lower() in map(str.lower, self.sample_columns):
            name += "_"
        if not isinstance(values, (pd.Series, pd.Categorical, pd.Index)):
            values = np.asarray(values)
        if values.shape != self.values.shape[:1]:
            raise InputError(
                f"`{name}` has the shape {values.shape}. Give one value for each of the "
                f"{self.values.shape[0]} samples."
            )
        self.sample_columns[name] = pd.Series(values)
        return name

    def keep_annotations(self, names: Sequence[str]) -> dict[str, pd.Series]:
        """Returns the others."""
        wanted = {name.lower() for name in names}
        return {
            name: self.sample_columns.pop(name)
            for name in list(self.sample_columns)
            if name.lower() not in wanted
        }

    def add_unused(self, columns: dict[str, pd.Series]) -> None:
        """For the checks, which look for donors and batches. A name in use keeps its values."""
        taken = {name.lower() for name in self.sample_columns}
        self.sample_columns.update(
            {name: column for name, column in columns.items() if name.lower() not in taken}
        )

    def class_type(self, label: str | None) -> str:
        """The NumPy type of a column of classes; empty if they are text."""
        names = [name for name in self.sample_columns if label and name.lower() == label.lower()]
        if not names:
            return ""
        column = self.sample_columns[label if label in names else names[0]]
        if column.dtype.kind == "f" and column.dtype.itemsize <= 4:
            return "float32"
        dtype = np.asarray(column.dropna().drop_duplicates().tolist()).dtype
        return dtype.name if dtype.kind in "biuf" else ""

    def convert_durations(self, name: str | None, unit: str) -> bool:
        """Whether that column held any."""
        column = self.sample_columns.get(name or "")
        if name is None or column is None or column.dtype.kind != "m":
            return False
        self.sample_columns[name] = in_unit(column, unit)
        return True

    def for_engine(self) -> _engine.Data:
        return _engine.Data(
            f"{self.kind} layer {self.layer}" if self.layer else self.kind,
            matrix_of(self.values),
            numbered("", self.values.shape[0]) if self.samples is None else self.samples,
            self.genes,
            [_annotation(*item) for item in self.sample_columns.items()],
            [_annotation(*item) for item in self.gene_columns.items()],
            self.text_columns,
        )


def numbered(prefix: str, count: int, first: int = 0) -> list[str]:
    return [f"{prefix}{j}" for j in range(first, first + count)]


def are_paths(data: Any) -> bool:
    items = data if isinstance(data, (list, tuple)) else [data]
    return bool(items) and all(isinstance(item, (str, os.PathLike)) for item in items)


def is_anndata(data: Any) -> bool:
    """Also true of its `raw`."""
    if isinstance(data, pd.DataFrame):  # It would look for a column of that name.
        return False
    return hasattr(data, "var_names") and hasattr(data, "var")


def is_dataset(value: Any) -> bool:
    """Whether it is a table or a matrix of any kind."""
    if isinstance(value, (str, pd.Series)):
        return False
    return is_anndata(value) or hasattr(value, "columns") or len(getattr(value, "shape", ())) > 1


def layers_of(data: Any) -> list[str]:
    if not is_anndata(data):
        return []
    return [*_own_layers(data), *(["raw"] if getattr(data, "raw", None) is not None else [])]


def _own_layers(data: Any) -> list[str]:
    """anndata 0.13 lists X among them, as None."""
    return [name for name in getattr(data, "layers", []) if name is not None]


def with_shape(data: Any) -> Any:
    """Lists and the like as an array. Refuses what is not two-dimensional."""
    items = data.values() if isinstance(data, Mapping) else data
    if isinstance(data, (list, tuple, Mapping)) and any(map(is_dataset, items)):
        raise InputError(
            f"this {type(data).__name__} holds whole data sets, and one is needed. Join them with "
            "`anndata.concat` or `pd.concat`, or pass each in a call of its own."
        )
    data = data if is_anndata(data) else as_pandas(data)
    is_usual = (
        is_anndata(data)
        or scipy.sparse.issparse(data)
        or isinstance(data, (np.ndarray, pd.DataFrame))
    )
    return data if is_usual and len(data.shape) == 2 else numbers_of(data)


def column_names(data: Any) -> list[str] | None:
    if is_anndata(data):
        return _names(data.var_names)
    return _names(data.columns) if isinstance(data, pd.DataFrame) else None


def cohort_of(
    data: Any,
    annotations: Sequence[str] = (),
    layer: str | None = None,
    names: list[str] | None = None,
) -> Cohort:
    """`annotations` are the columns that hold no gene. `names` replace the columns' own."""
    if is_anndata(data):
        return _of_anndata(data, layer, names)
    data = with_shape(data)
    names = names or column_names(data) or numbered("x", data.shape[1])
    is_frame = isinstance(data, pd.DataFrame)
    kind, samples = ("DataFrame", _names(data.index)) if is_frame else ("matrix", None)
    if not annotations and (not is_frame or has_plain_numbers(data)):  # Most calls of predict.
        return Cohort(kind, numbers_of(data.to_numpy() if is_frame else data), names, samples)
    loosely = {name.lower() for name in annotations if name not in names}
    is_gene = np.array(
        [name not in annotations and name.lower() not in loosely for name in names], dtype=bool
    )
    data = with_zeros_unstored(data) if is_frame else data
    texts = [j for j in _text_positions(data) if is_gene[j]] if is_frame else []
    is_gene[texts] = False
    if is_gene.all():
        genes, others = data, pd.DataFrame()
    elif is_frame:
        genes, others = data.loc[:, is_gene], data.loc[:, ~is_gene]
    elif scipy.sparse.issparse(data):
        genes, others = data.tocsr()[:, is_gene], data.tocsr()[:, ~is_gene].toarray()
    else:
        genes, others = data.compress(is_gene, axis=1), data[:, ~is_gene]
    others = pd.DataFrame(others).infer_objects()
    return Cohort(
        kind,
        numbers_of(genes),
        [names[j] for j in np.flatnonzero(is_gene)],
        samples,
        columns_of(others.set_axis([names[j] for j in np.flatnonzero(~is_gene)], axis=1)),
        text_columns=[names[j] for j in texts],
    )


def _text_positions(frame: pd.DataFrame) -> list[int]:
    """Not those with mostly numbers as text, which may be genes and are refused later."""

    def is_text(column: pd.Series) -> bool:
        if column.dtype.kind in "mM" or isinstance(column.dtype, pd.CategoricalDtype):
            return True
        some = column.dropna().iloc[:1000]
        return bool(some.empty or pd.to_numeric(some, errors="coerce").notna().mean() < 0.5)

    types = frame.dtypes.tolist()
    wordy = {dtype for dtype in set(types) if not is_numeric_dtype(dtype)}
    return [j for j, dtype in enumerate(types) if dtype in wordy and is_text(frame.iloc[:, j])]


def columns_of(frame: pd.DataFrame) -> dict[str, pd.Series]:
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"several annotations are called '{repeated}'. Rename all but one.")
    return {text_of(name): column for name, column in frame.items()}


def _of_anndata(data: Any, layer: str | None, names: list[str] | None) -> Cohort:
    holder = data
    if layer in _own_layers(data):
        values = data.layers[layer]
    elif layer in layers_of(data):
        holder, values = data.raw, data.raw.X
    elif layer in (None, "X") and data.X is not None:
        values = data.X
    else:
        raise InputError(
            f"the AnnData has no layer '{layer or 'X'}'. For `layer` it offers: "
            f"{', '.join(layers_of(data)) or 'none'}."
        )
    return Cohort(
        "AnnData",
        numbers_of(values.to_memory() if hasattr(values, "to_memory") else values),
        names or texts_of(holder.var_names),
        _names(data.obs_names),
        columns_of(getattr(data, "obs", pd.DataFrame())),
        columns_of(holder.var),
        layer,
    )


def _names(index: pd.Index) -> list[str] | None:
    """None for pandas' own numbering."""
    if index.dtype.kind == "i" and index.equals(pd.RangeIndex(len(index))):
        return None
    if index.inferred_type == "string" and not index.hasnans:
        return list(map(str, index.to_numpy()))
    missing = pd.isna(index.to_flat_index())
    return ["" if is_missing else text for text, is_missing in zip(texts_of(index), missing)]


def _annotation(name: str, column: pd.Series) -> _engine.Annotation:
    if column.dtype.kind == "m":
        column = in_unit(column, "days")
    dtype = column.dtype
    if is_numeric_dtype(dtype) and dtype.kind == "f":
        kind = _engine.Kind.single if dtype.itemsize <= 4 else _engine.Kind.real
        return _engine.Annotation(name, kind, column.to_numpy(dtype=float, na_value=np.nan), [])
    is_category = isinstance(dtype, pd.CategoricalDtype) and not is_bool_dtype(dtype)
    try:
        # Categories sort in their declared order, whose first is a covariate's reference.
        codes, levels = pd.factorize(column, sort=is_category)
    except TypeError:  # Lists and the like cannot be hashed.
        codes, levels = pd.factorize(column.astype(str))
    return _engine.Annotation(
        name,
        _engine.Kind.category if is_category else _engine.Kind.text,
        np.where(codes < 0, np.nan, codes),
        texts_of(levels),
    )
