"""Every kind of data frame as a pandas one, so that its columns keep their names and meaning."""

from typing import Any

import numpy as np
import pandas as pd

from ._errors import InputError, warn

# A matrix with fewer zeros than this is seldom stored as a sparse one.
_LEAST_SHARE_OF_ZEROS = 0.1


def as_pandas(data: Any) -> Any:
    """What is no data frame comes back as it is."""
    if isinstance(data, (pd.DataFrame, pd.Series)):
        return data
    if isinstance(data, np.ndarray):
        return pd.DataFrame(data) if data.dtype.names and data.ndim == 1 else data
    if hasattr(data, "collect"):
        raise InputError(f"a {type(data).__name__} has no values yet. Call its `collect()` first.")
    if hasattr(data, "iter_columns"):  # polars, whose own conversion needs pyarrow.
        return _of_polars(data)
    if hasattr(data, "to_pandas") and not hasattr(data, "dtype") or hasattr(data, "dims"):
        return data.to_pandas()
    if hasattr(data, "columns"):
        return pd.DataFrame({name: np.asarray(data[name]) for name in data.columns})
    if hasattr(data, "__dataframe__"):
        return pd.api.interchange.from_dataframe(data)
    return data


def _of_polars(frame: Any) -> pd.DataFrame:
    if len(set(frame.dtypes)) == 1 and frame.dtypes[0].is_numeric():
        return pd.DataFrame(frame.to_numpy(), columns=frame.columns, copy=False)
    return pd.DataFrame({column.name: _polars_values(column) for column in frame.iter_columns()})


def _polars_values(column: Any) -> Any:
    kind = type(column.dtype).__name__
    if kind == "Enum":
        return pd.Categorical(column.to_list(), column.dtype.categories.to_list())
    return pd.Categorical(column.to_list()) if kind == "Categorical" else column.to_numpy()


def with_zeros_unstored(frame: pd.DataFrame) -> pd.DataFrame:
    """pandas 3 makes the zeros of a sparse matrix NaN, and imputing those would ruin it."""
    types = frame.dtypes.tolist()
    doubtful = {
        dtype
        for dtype in set(types)
        if isinstance(dtype, pd.SparseDtype) and dtype.kind in "fiu" and pd.isna(dtype.fill_value)
    }
    if not doubtful:
        return frame
    columns = dict(enumerate(column.array for _, column in frame.items()))
    sparse = {j: columns[j] for j, dtype in enumerate(types) if dtype in doubtful}
    unstored = 1 - np.mean([column.density for column in sparse.values()]) if len(frame) else 0
    if unstored == 0:
        return frame
    if unstored < _LEAST_SHARE_OF_ZEROS or any((c.sp_values == 0).any() for c in sparse.values()):
        raise InputError(
            "the entries that this sparse DataFrame does not store are NaN to pandas, and it is "
            "unclear whether they are zeros. If they are, as after `from_spmatrix`, pass its "
            "`fillna(0)`. If they were not measured, pass its `sparse.to_dense()`."
        )
    warn(
        "took the entries that this sparse DataFrame does not store for zeros, though pandas shows "
        "them as NaN. Pass its `fillna(0)` to say so, or its `sparse.to_dense()` if they were not "
        "measured."
    )
    for j, column in sparse.items():
        columns[j] = pd.arrays.SparseArray(
            column.sp_values, sparse_index=column.sp_index, fill_value=0
        )
    return pd.DataFrame(columns, index=frame.index, copy=False).set_axis(frame.columns, axis=1)
