"""What the estimators with an outcome share: fitting, the stored model, and predicting from it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from . import _engine, _ranks
from ._base import Estimator
from ._cohort import Cohort, columns_of, is_anndata, numbered_genes
from ._errors import InputError, warn
from ._result import PathLike, Result, frame_of
from ._text import is_single, text_of

Self = TypeVar("Self", bound="LinearEstimator")


class LinearEstimator(Estimator):
    _own_parameters = ("comm", "progress", "covariates")

    coef_: NDArray[np.float64]
    intercept_: Any
    covariate_coef_: pd.DataFrame

    def __init__(
        self,
        method: str = "ladder",
        top: int | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        covariates: Sequence[str | int] | None = None,
        categorical: Sequence[str] | None = None,
        log_transform: str | None = None,
        impute: str | None = None,
        duplicates: str | None = None,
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
        self.covariates = covariates
        self.categorical = categorical
        self.log_transform = log_transform
        self.impute = impute
        self.duplicates = duplicates
        self.min_samples = min_samples
        self.min_value = min_value
        self.top_variance = top_variance
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.comm = comm
        self.progress = progress

    def fit(
        self: Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        covariates: Any = None,
        comm: Any = None,
    ) -> Self:
        """Selects genes and fits the model.

        X is samples by genes: an array, a sparse matrix, a DataFrame or an AnnData. No inner fold
        parts the samples of one of the `groups`. `covariates` is a table of them that is not part
        of X; prediction then needs one too. With `comm`, each rank passes its own rows, and all get
        the model.
        """
        comm = self.comm if comm is None else comm
        with _ranks.agreeing(comm):
            if y is None:
                raise InputError(
                    f"{type(self).__name__} requires y to be passed, but the target y is None."
                )
            in_x = self._covariates_in_x()
            if in_x and not is_anndata(X) and not isinstance(X, pd.DataFrame):
                X = _numbered_frame(X)
            if isinstance(X, pd.DataFrame):
                in_x = self._covariates_in_x(X.columns)
            cohort = self._cohort(X, in_x)
            options: dict[str, Any] = {
                "covariates": in_x + _add_covariates(cohort, covariates) or None
            }
            options.update(self._add_outcome(cohort, y))
            for name, values in (("sample_weight", sample_weight), ("groups", groups)):
                if values is not None:
                    options[name] = cohort.annotate(name, values)
        options = {**self._options(comm), **options}
        _ranks.require_same_options({name: [] for name in options}, comm)
        _leave_out_weightless(cohort, options, comm)
        self._settle_outcome(cohort, options, comm)
        result = Result(self._call("fit", cohort, **options).run(comm, self.progress))
        self._note_columns(X, cohort)
        self._genes_in = cohort.gene_names
        self._adopt(result._files["model.h5"], "model.h5", self._genes_in)
        self.result_ = result
        self.genes_ = result.features
        return self

    def save(self, path: PathLike) -> None:
        """Writes the command line's model.h5."""
        Path(path).write_bytes(self._fitted_files()["model.h5"])

    def _add_outcome(self, cohort: Cohort, y: Any) -> dict[str, Any]:
        """Annotates the cohort, and returns the options that name the outcome."""
        raise NotImplementedError

    def _settle_outcome(self, cohort: Cohort, options: dict[str, Any], comm: Any) -> None:
        """For what depends on the outcomes of all ranks."""

    def _covariates_in_x(self, columns: pd.Index | None = None) -> list[str]:
        given = (
            []
            if self.covariates is None
            else [self.covariates]
            if is_single(self.covariates)
            else self.covariates
        )
        is_named = columns is not None and not isinstance(columns, pd.RangeIndex)
        return [
            name
            if isinstance(name, str)
            else text_of(columns[name])
            if columns is not None and is_named
            else f"x{name}"
            for name in given
        ]

    def _adopt(self, image: bytes, name: str, columns: list[str]) -> _engine.Model:
        model = _engine.describe_model(image, name, columns)
        parts = len(model["targets"])
        self._image = image
        self._covariate_columns = model["covariate_columns"]
        self.coef_ = model["weights"].reshape(parts, -1)
        self.intercept_ = model["intercepts"]
        self.covariate_coef_ = pd.DataFrame(
            model["covariate_weights"].reshape(parts, -1), columns=model["covariate_terms"]
        )
        if model["outcome"] != "classes":
            self.coef_, self.intercept_ = self.coef_[0], float(self.intercept_[0])
        return model

    def _adopt_stored(self, image: bytes, name: str) -> None:
        model = self._adopt(image, name, [])
        self._genes_in = model["genes"]
        self.genes_ = frame_of(model["terms"])
        self.feature_names_in_ = np.asarray(model["genes"], dtype=object)
        self.n_features_in_ = len(model["genes"])

    def _fitted_files(self) -> dict[str, bytes]:
        check_is_fitted(self)
        return self.result_._files if hasattr(self, "result_") else {"model.h5": self._image}

    def _new_cohort(self, X: Any, covariates: Any) -> Cohort:
        check_is_fitted(self)
        is_named = is_anndata(X) or (
            isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)
        )
        if not is_named and hasattr(self, "result_") and self.n_features_in_ > len(self._genes_in):
            X = _numbered_frame(X)
            self._require_width(X.shape[1])
            X.columns = self.feature_names_in_
        cohort = self._cohort(X, self._covariate_columns)
        _add_covariates(cohort, covariates)
        if not hasattr(self, "feature_names_in_"):
            self._require_width(cohort.width)
            cohort.genes = None
        elif cohort.genes is None:
            cohort.genes = self._names_by_position(cohort.width)
        return cohort

    def _names_by_position(self, width: int) -> list[str]:
        if not hasattr(self, "result_"):
            # A stored model holds only the genes that it uses. Python and R number unnamed ones so.
            for prefix, first in (("x", 0), ("V", 1)):
                if all(re.fullmatch(prefix + r"\d+", name) for name in self._genes_in):
                    return [f"{prefix}{first + j}" for j in range(width)]
            if width != self.n_features_in_:
                raise InputError(
                    "X has no gene names, and a stored model finds its genes by name. Give a "
                    f"DataFrame or an AnnData, or just the {self.n_features_in_} columns of "
                    "`feature_names_in_`."
                )
        self._require_width(width)
        warn("X has no gene names, so its columns are taken for those of `feature_names_in_`.")
        return self._genes_in

    def _require_width(self, width: int) -> None:
        if width != self.n_features_in_:
            raise InputError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )

    def _predict(self, cohort: Cohort, is_scored: bool = False, **options: Any) -> _engine.Reply:
        call = self._call("predict", cohort, MODEL="model", **options)
        call.earlier = {"model.h5": self._image}
        call.wants_predictions_only = not is_scored
        reply = call.run(progress=self.progress)
        # The engine looks only at the model's genes, and scikit-learn expects a look at all.
        if hasattr(self, "result_") and cohort.genes is None and self.impute is None:
            assert_all_finite(cohort.values, input_name="X")
        return reply


def _leave_out_weightless(cohort: Cohort, options: dict[str, Any], comm: Any) -> None:
    """In scikit-learn a sample of weight 0 is absent, from standardising and from folds too."""
    if "sample_weight" not in options:
        return
    is_used = cohort.sample_columns[options["sample_weight"]] != 0
    counts = np.array([is_used.sum(), len(is_used)])
    used, given = counts if comm is None else comm.allreduce(counts)
    if used == 0:
        raise InputError("every `sample_weight` is zero. Give some samples a weight.")
    if used < given:
        options["where"] = {cohort.annotate("has_weight", is_used): True}


def _numbered_frame(X: Any) -> pd.DataFrame:
    if scipy.sparse.issparse(X):
        raise InputError(
            "a sparse X cannot hold covariates. Give them as the `covariates` of fit and predict."
        )
    frame = pd.DataFrame(X).infer_objects()
    return frame.set_axis(numbered_genes(frame.shape[1]), axis=1)


def _add_covariates(cohort: Cohort, covariates: Any) -> list[str]:
    if covariates is None:
        return []
    table = pd.DataFrame(covariates).infer_objects()
    if isinstance(table.columns, pd.RangeIndex):
        table = table.add_prefix("covariate")
    for name, column in columns_of(table).items():
        if cohort.annotate(name, column) != name:
            raise InputError(
                f"the covariate '{name}' is both in X and in `covariates`. Give it once."
            )
    return list(columns_of(table))
