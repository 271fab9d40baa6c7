"""Selection without labels, as a step of a Pipeline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from . import _ranks
from ._base import Estimator
from ._call import Call
from ._cohort import cohort_of, column_names, is_anndata, with_shape
from ._columns import Columns
from ._errors import InputError
from ._labels import Labels, genes_of
from ._numbers import numbers_of
from ._result import Result
from ._text import name_of


class Selector(SelectorMixin, Estimator):
    """Keeps the `top` genes that best hold the samples' structure. It never sees y.

    `method` is "ucmaufs" or another of `cosift select`. The other parameters are as in
    `Classifier`; `log_transform` and `impute` serve the ranking, and `transform` passes X's own
    values on. With `duplicates`, it passes on every column that has a chosen name.

    Attributes
    ----------
    genes_ : all genes by rank, as in features.tsv.
    scores_, ranking_ : each column's score, and its rank from 1; NaN for a gene that a filter left
        out.
    result_ : the `Result`, with the report.
    """

    def __init__(
        self,
        method: str = "ucmaufs",
        top: int = 50,
        *,
        params: Mapping[str, Any] | None = None,
        log_transform: str | None = "auto",
        impute: str | None = None,
        duplicates: str | None = None,
        min_samples: int | None = None,
        min_value: float | None = None,
        top_variance: int | None = None,
        include: Sequence[str] | None = None,
        exclude: str | None = None,
        measured: Sequence[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        comm: Any = None,
        progress: bool = True,
    ) -> None:
        self.method = method
        self.top = top
        self.params = params
        self.log_transform = log_transform
        self.impute = impute
        self.duplicates = duplicates
        self.min_samples = min_samples
        self.min_value = min_value
        self.top_variance = top_variance
        self.include = include
        self.exclude = exclude
        self.measured = measured
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.comm = comm
        self.progress = progress

    def fit(self, X: Any, y: Any = None, *, comm: Any = None) -> Selector:
        comm = self.comm if comm is None else comm
        with _ranks.agreeing(comm):
            X = with_shape(X)
            if comm is None and X.shape[0] == 1:
                raise InputError("X has 1 sample, and ranking its genes needs two or more.")
            call = Call("select", self._options(), cohort_of(X))
        self.result_ = Result(self._run(call, comm), Labels(genes=genes_of(X)))
        self._keep_columns(Columns.of(X))
        self.genes_ = self.result_.features
        ranked = self.genes_[self.genes_["method"] == self.genes_["method"].iloc[0]].set_index(
            "feature"
        )
        by_column = ranked.reindex([name_of(name) for name in self._columns.names])
        self.scores_: NDArray[np.float64] = by_column["score"].to_numpy(dtype=float)
        self.ranking_: NDArray[np.float64] = by_column["rank"].to_numpy(dtype=float)
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns of X, which are found by name if they have names."""
        chosen = self.get_support(indices=True)
        X = with_shape(X)
        # As the other estimators do for scikit-learn's arrays.
        if self.impute is None and not (is_anndata(X) or isinstance(X, pd.DataFrame)):
            assert_all_finite(numbers_of(X), input_name="X")
        names = self._columns.names_for(X, "Selector") or column_names(X)
        if names != self._columns.names:
            wanted = [self._columns.names[j] for j in chosen]
            found = pd.Index(names).get_indexer_for(wanted)
            if len(found) != len(wanted) or (found < 0).any():
                raise InputError(
                    "X lacks or repeats some of the chosen genes. Give it each of "
                    "`get_feature_names_out()` once."
                )
            chosen = found
        if is_anndata(X) and self._wants_frames():
            return X[:, chosen].to_df()
        if isinstance(X, pd.DataFrame):
            return X.iloc[:, chosen].set_axis(self.get_feature_names_out(), axis=1)
        return X.tocsr()[:, chosen] if hasattr(X, "tocsr") else X[:, chosen]

    def _wants_frames(self) -> bool:
        """scikit-learn cannot make one of an AnnData for `set_output`."""
        own = getattr(self, "_sklearn_output_config", {})
        return bool(own.get("transform", get_config()["transform_output"]) != "default")

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.ranking_ <= int(self.result_.summary["options"]["top"])
