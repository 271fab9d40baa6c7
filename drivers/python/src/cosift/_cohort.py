"""Arrays, DataFrames and AnnData in the one form that the engine takes."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from pandas.api.types import is_bool_dtype, is_complex_dtype, is_numeric_dtype
from sklearn.utils import check_array

from . import _engine
from ._errors import InputError
from ._text import text_of, texts_of

# The engine names the sample and gene of a missing value, and can fill it in.
_FINITE = next(
    name for name in inspect.signature(check_array).parameters if name.endswith("_all_finite")
)


@dataclass
class Cohort:
    """This process's samples. Names are None where the caller gave none."""

    kind: str
    values: Any
    genes: list[str] | None = None
    samples: list[str] | None = None
    sample_columns: dict[str, pd.Series] = field(default_factory=dict)
    gene_columns: dict[str, pd.Series] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def gene_names(self) -> list[str]:
        return numbered_genes(self.width) if self.genes is None else self.genes

    def annotate(self, name: str, values: Any) -> str:
        """Adds a value for each sample, and returns the free name that it got."""
        while name.lower() in map(str.lower, self.sample_columns):
            name += "_"
        column = (
            values
            if isinstance(values, (pd.Series, pd.Categorical, pd.Index))
            else np.asarray(values)
        )
        if column.shape != self.values.shape[:1]:
            raise InputError(
                f"`{name}` has the shape {column.shape}. Give one value for each of the "
                f"{self.values.shape[0]} samples."
            )
        self.sample_columns[name] = pd.Series(column)
        return name

    def for_engine(self) -> _engine.Data:
        return _engine.Data(
            self.kind,
            _matrix(self.values),
            self.samples or [],
            self.gene_names,
            [_annotation(*item) for item in self.sample_columns.items()],
            [_annotation(*item) for item in self.gene_columns.items()],
        )


def numbered_genes(count: int) -> list[str]:
    return [f"x{j}" for j in range(count)]


def is_anndata(data: Any) -> bool:
    return hasattr(data, "obs") and hasattr(data, "var_names")


def cohort_of(data: Any, annotations: Sequence[str] = (), layer: str | None = None) -> Cohort:
    """`annotations` are the columns of a DataFrame that hold no gene."""
    if is_anndata(data):
        return _of_anndata(data, layer)
    if isinstance(data, pd.DataFrame):
        return _of_frame(data, annotations)
    return Cohort("matrix", _numbers(data))


def columns_of(frame: pd.DataFrame) -> dict[str, pd.Series]:
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"several annotations are called '{repeated}'. Rename all but one.")
    return {text_of(name): column for name, column in frame.items()}


def _of_anndata(data: Any, layer: str | None) -> Cohort:
    holder = data
    if layer in data.layers:
        values = data.layers[layer]
    elif layer == "raw" and data.raw is not None:
        holder, values = data.raw, data.raw.X
    elif layer in (None, "X") and data.X is not None:
        values = data.X
    else:
        offered = [*data.layers, *(["raw"] if data.raw is not None else [])]
        raise InputError(
            f"the AnnData has no layer '{layer or 'X'}'. For `layer` it offers: "
            f"{', '.join(offered) or 'none'}."
        )
    if hasattr(values, "to_memory"):
        values = values.to_memory()
    return Cohort(
        f"AnnData layer {layer}" if layer else "AnnData",
        _numbers(values),
        _names(holder.var_names),
        _names(data.obs_names),
        columns_of(data.obs),
        columns_of(holder.var),
    )


def _of_frame(frame: pd.DataFrame, annotations: Sequence[str]) -> Cohort:
    names = _names(frame.columns) or numbered_genes(frame.shape[1])
    wanted = {name.lower() for name in annotations if name not in names}
    is_gene = np.array(
        [name not in annotations and name.lower() not in wanted for name in names], dtype=bool
    )
    genes = frame if is_gene.all() else frame.loc[:, is_gene]
    others = frame.loc[:, ~is_gene].set_axis(
        [name for name, kept in zip(names, is_gene) if not kept], axis=1
    )
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in set(genes.dtypes)):
        genes = _as_floats(genes)
    is_named = _names(frame.columns) is not None or not is_gene.all()
    return Cohort(
        "DataFrame",
        _numbers(genes.to_numpy()),
        [name for name, kept in zip(names, is_gene) if kept] if is_named else None,
        _names(frame.index),
        columns_of(others),
    )


def _as_floats(genes: pd.DataFrame) -> pd.DataFrame:
    genes = genes.infer_objects()
    wordy = [
        text_of(name)
        for name, dtype in genes.dtypes.items()
        if not is_numeric_dtype(dtype) or is_complex_dtype(dtype)
    ]
    if wordy:
        raise InputError(
            f"these columns hold no expression values: {', '.join(wordy[:10])}. Drop them, or name "
            "them as the outcome or as `covariates`."
        )
    return pd.DataFrame(genes.to_numpy(dtype=float, na_value=np.nan))


def _names(index: pd.Index) -> list[str] | None:
    if isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index))):
        return None
    return [
        "" if missing else text
        for text, missing in zip(texts_of(index), pd.isna(index.to_flat_index()))
    ]


def _numbers(values: Any) -> Any:
    """The very array if it is float32 or float64, and contiguous or canonical CSR."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(values.mask, np.nan, values.data)
    elif isinstance(values, np.ndarray):
        values = np.asarray(values)
    # A rank may have no rows.
    values = check_array(
        values,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_min_samples=0,
        **{_FINITE: False},
    )
    if not scipy.sparse.issparse(values):
        return np.require(values, requirements=["A", "F" if values.flags.f_contiguous else "C"])
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def _matrix(values: Any) -> _engine.Matrix:
    if not scipy.sparse.issparse(values):
        return _engine.Matrix(values)
    return _engine.Matrix(
        np.require(values.data, requirements=["A", "C"]),
        np.require(values.indices, np.int32, ["A", "C"]),
        values.indptr,
        values.shape[1],
    )


def _annotation(name: str, column: pd.Series) -> _engine.Annotation:
    dtype = column.dtype
    if is_numeric_dtype(dtype) and dtype.kind == "f":
        kind = _engine.Kind.single if dtype.itemsize <= 4 else _engine.Kind.real
        return _engine.Annotation(name, kind, column.to_numpy(dtype=float, na_value=np.nan), [])
    try:
        codes, levels = pd.factorize(column)
    except TypeError:  # Lists and the like cannot be hashed.
        codes, levels = pd.factorize(column.astype(str))
    is_category = isinstance(dtype, pd.CategoricalDtype) and not is_bool_dtype(dtype)
    return _engine.Annotation(
        name,
        _engine.Kind.category if is_category else _engine.Kind.text,
        np.where(codes < 0, np.nan, codes),
        texts_of(levels),
    )
