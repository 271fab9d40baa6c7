"""Selection without labels, as a step of a Pipeline."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from . import _ranks
from ._base import Estimator
from ._cohort import is_anndata
from ._result import Result


class Selector(SelectorMixin, Estimator):
    """Keeps the `top` genes that best hold the samples' structure. It never sees y.

    `method` is "ucmaufs" or another of `cosift select`. The other parameters are as in
    `Classifier`; `log_transform` and `impute` serve the ranking, and `transform` passes X's own
    values on.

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
        log_transform: str | None = None,
        impute: str | None = None,
        min_samples: int | None = None,
        min_value: float | None = None,
        top_variance: int | None = None,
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
        self.min_samples = min_samples
        self.min_value = min_value
        self.top_variance = top_variance
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.comm = comm
        self.progress = progress

    def fit(self, X: Any, y: Any = None, *, comm: Any = None) -> Selector:
        comm = self.comm if comm is None else comm
        with _ranks.agreeing(comm):
            cohort = self._cohort(X)
        self.result_ = Result(
            self._call("select", cohort, **self._options(comm)).run(comm, self.progress)
        )
        self._note_columns(X, cohort)
        self.genes_ = self.result_.features
        ranked = self.genes_[self.genes_["method"] == self.genes_["method"].iloc[0]].set_index(
            "feature"
        )
        by_column = ranked.reindex(pd.Index(cohort.gene_names).str.strip())
        self.scores_: NDArray[np.float64] = by_column["score"].to_numpy(dtype=float)
        self.ranking_: NDArray[np.float64] = by_column["rank"].to_numpy(dtype=float)
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns of X, which must have the columns of `fit`."""
        if is_anndata(X):
            return X[:, self.get_feature_names_out()]
        return super().transform(X)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.ranking_ <= self.top
