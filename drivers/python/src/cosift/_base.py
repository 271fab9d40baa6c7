"""What all estimators share: scikit-learn's conventions, and the columns they were fitted on."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ._call import Call
from ._cohort import Cohort, cohort_of
from ._result import Result
from ._text import texts_of

_WORDS = {
    "label": "y",
    "response": "y",
    "weight-column": "sample_weight",
    "group-column": "groups",
    "seed": "random_state",
    "transform": "log_transform",
}


class Estimator(BaseEstimator):
    """Its parameters are the engine's options, but for those in `_own_parameters`."""

    _own_parameters: tuple[str, ...] = ("comm", "progress")

    random_state: Any
    impute: str | None
    comm: Any
    progress: bool
    result_: Result
    genes_: pd.DataFrame

    def _call(self, command: str, cohort: Cohort, **options: Any) -> Call:
        return Call(command, dict(options, DATA="X"), cohort, _WORDS)

    def _options(self, comm: Any) -> dict[str, Any]:
        options = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in self._own_parameters
        }
        if self.random_state is not None and not isinstance(self.random_state, numbers.Integral):
            seed = check_random_state(self.random_state).randint(2**31)
            options["random_state"] = seed if comm is None else comm.bcast(seed)
        return options

    def _cohort(self, X: Any, annotations: Sequence[str] = ()) -> Cohort:
        """Of an AnnData's annotations it keeps the wanted ones, lest one pass for an argument."""
        cohort = cohort_of(X, annotations)
        wanted = {name.lower() for name in annotations}
        cohort.sample_columns = {
            name: column for name, column in cohort.sample_columns.items() if name.lower() in wanted
        }
        return cohort

    def _note_columns(self, X: Any, cohort: Cohort) -> None:
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = X.shape[1] if isinstance(X, pd.DataFrame) else cohort.width
        if cohort.genes is not None:
            names = texts_of(X.columns) if isinstance(X, pd.DataFrame) else cohort.genes
            self.feature_names_in_ = np.asarray(names, dtype=object)

    def _fitted_files(self) -> dict[str, bytes]:
        check_is_fitted(self)
        return self.result_._files

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "comm": None}

    def _more_tags(self) -> dict[str, Any]:
        return {"allow_nan": self.impute == "mean"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.impute == "mean"
        return tags
