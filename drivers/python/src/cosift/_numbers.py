"""Expression values as the engine reads them, with no copy where it can read the caller's."""

import inspect
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from pandas.api.types import is_complex_dtype, is_numeric_dtype
from sklearn.utils import check_array

from . import _engine
from ._errors import InputError
from ._text import text_of

# The engine names the sample and gene of a missing value, and can fill it in.
_FINITE = next(
    name for name in inspect.signature(check_array).parameters if name.endswith("_all_finite")
)
_LARGEST_EXACT_SINGLE = 2**24


def numbers_of(values: Any) -> Any:
    """The very array if it is float32 or float64, and contiguous or canonical CSR."""
    if isinstance(values, pd.DataFrame):
        values = _of_frame(values)
    elif isinstance(values, np.ma.MaskedArray):
        values = np.where(values.mask, np.nan, values.data)
    elif isinstance(values, np.ndarray):
        values = np.asarray(values)
    types = ["float32"] if _are_small_counts(values) else ["float64", "float32"]
    if not _is_float_matrix(values):
        # A rank may have no rows.
        values = check_array(
            values, accept_sparse="csr", dtype=types, ensure_min_samples=0, **{_FINITE: False}
        )
    if not scipy.sparse.issparse(values):
        return np.require(values, requirements=["A", "F" if values.flags.f_contiguous else "C"])
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def has_plain_numbers(frame: pd.DataFrame) -> bool:
    types = set(frame.dtypes.tolist())
    return all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in types)


def matrix_of(numbers: Any) -> _engine.Matrix:
    if not scipy.sparse.issparse(numbers):
        return _engine.Matrix(numbers)
    return _engine.Matrix(
        np.require(numbers.data, requirements=["A", "C"]),
        np.require(numbers.indices, np.int32, ["A", "C"]),
        numbers.indptr,
        numbers.shape[1],
    )


def _is_float_matrix(values: Any) -> bool:
    """Checking one takes a tenth of the time that predicting a sample does."""
    is_matrix = isinstance(values, np.ndarray) and values.ndim == 2 and values.size > 0
    return is_matrix and values.dtype in (np.float32, np.float64)


def _are_small_counts(values: Any) -> bool:
    stored = values.data if getattr(values, "format", None) in ("csr", "csc") else values
    if not isinstance(stored, np.ndarray) or stored.dtype.kind not in "iub":
        return False
    return max(int(stored.max(initial=0)), -int(stored.min(initial=0))) < _LARGEST_EXACT_SINGLE


def _is_sparse_with_zeros(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "fiu" and dtype.fill_value == 0


def _of_frame(genes: pd.DataFrame) -> Any:
    if has_plain_numbers(genes):
        return genes.to_numpy()
    if all(_is_sparse_with_zeros(dtype) for dtype in set(genes.dtypes)):
        return genes.sparse.to_coo().tocsr()
    genes = genes.infer_objects()
    wordy = [
        text_of(name)
        for name, dtype in genes.dtypes.items()
        if not is_numeric_dtype(dtype) or is_complex_dtype(dtype)
    ]
    if wordy:
        raise InputError(
            f"these columns hold numbers, but not as real numbers: {', '.join(wordy[:10])}. "
            "Convert genes with `pd.to_numeric`, and annotations with `.astype('category')`."
        )
    return genes.to_numpy(dtype=float, na_value=np.nan)
