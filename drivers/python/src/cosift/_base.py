"""What all estimators share: scikit-learn's conventions, and the columns they were fitted on."""

from __future__ import annotations

import numbers
import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from . import _engine
from ._call import Call
from ._columns import Columns
from ._result import Result

_WORDS = {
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

    def _run(self, call: Call, comm: Any = None) -> _engine.Reply:
        call.options = dict(call.options, DATA="X")
        call.words = _WORDS if "y" not in call.options else {**_WORDS, "label": "y"}
        call.amend = lambda message: self._with_pointer(message, call.command)
        return call.run(comm, self.progress)

    def _with_pointer(self, message: str, command: str) -> str:
        """The engine's advice can name options that only the functions have."""
        own = {*self.get_params(deep=False), *_WORDS.values(), "time", "event", "X", "rescale"}
        foreign = [name for name in re.findall(r"`(\w+)", message) if name not in own]
        if not foreign:
            return message
        return f"{message} (`{foreign[0]}` is an argument of the function cosift.{command}.)"

    def _options(self) -> dict[str, Any]:
        options = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in self._own_parameters
        }
        options["independent"] = options.get("independent") or None
        if options["log_transform"] is None:
            options["log_transform"] = "none"
        if self.random_state is not None and not isinstance(self.random_state, numbers.Integral):
            options["random_state"] = check_random_state(self.random_state).randint(2**31)
        return options

    def _keep_columns(self, columns: Columns) -> None:
        self._columns = columns
        self.n_features_in_ = len(columns.names)
        self.__dict__.pop("feature_names_in_", None)
        if columns.are_named:
            self.feature_names_in_ = np.asarray(columns.names, dtype=object)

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
