"""What the estimators with an outcome share: fitting, the stored model, and predicting from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import assert_all_finite, check_consistent_length, check_is_fitted

from . import _engine, _ranks
from ._base import Estimator
from ._call import DEFAULT_METHOD, Call
from ._cohort import Cohort, cohort_of, columns_of, layers_of, with_shape
from ._columns import Columns, annotations_of
from ._errors import InputError, warn
from ._labels import Labels, genes_of
from ._lists import take_penalty_factors
from ._order import by_position, require_same_order
from ._result import PathLike, Result

Self = TypeVar("Self", bound="LinearEstimator")


class LinearEstimator(Estimator):
    _own_parameters = ("comm", "progress", "covariates")
    _column_parameters: tuple[str, ...] = ("study_column", "offset")

    # A pickle of an earlier release lacks these.
    study_column: str | int | None = None
    offset: str | int | None = None
    penalty_factor: Any = None
    _time_unit = ""
    _class_type = ""
    _given_apart: tuple[str, ...] = ()
    _stratified_by: tuple[str, ...] = ()

    coef_: NDArray[np.float64]
    intercept_: Any
    low_: NDArray[np.float64]
    high_: NDArray[np.float64]
    covariate_coef_: pd.DataFrame

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        top: int | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        covariates: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        study_column: str | int | None = None,
        offset: str | int | None = None,
        penalty_factor: Any = None,
        log_transform: str | None = "auto",
        impute: str | None = None,
        duplicates: str | None = None,
        min_samples: int | None = None,
        min_value: float | None = None,
        top_variance: int | None = None,
        include: Sequence[str] | None = None,
        exclude: str | None = None,
        totals: str | None = None,
        measured: Sequence[str] | None = None,
        missing: Sequence[Any] | None = None,
        not_missing: Sequence[Any] | None = None,
        independent: bool = False,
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
        self.study_column = study_column
        self.offset = offset
        self.penalty_factor = penalty_factor
        self.log_transform = log_transform
        self.impute = impute
        self.duplicates = duplicates
        self.min_samples = min_samples
        self.min_value = min_value
        self.top_variance = top_variance
        self.include = include
        self.exclude = exclude
        self.totals = totals
        self.measured = measured
        self.missing = missing
        self.not_missing = not_missing
        self.independent = independent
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
            require_same_order(
                X=X, y=y, sample_weight=sample_weight, groups=groups, covariates=covariates
            )
            X = with_shape(X)
            columns = Columns.of(X)
            in_x = columns.chosen(self.covariates)
            options = self._options()
            in_roles = []
            for name in self._column_parameters:
                in_roles += (chosen := columns.chosen(options[name]))
                options[name] = chosen or None
            cohort = cohort_of(X, in_x + in_roles)
            unused = cohort.keep_annotations(in_x + in_roles)
            apart = _add_covariates(cohort, covariates)
            options["covariates"] = in_x + [name for name in apart if name not in in_roles]
            lists = take_penalty_factors(options, columns.names, cohort.genes)
            options["categorical"] = columns.chosen(self.categorical)
            options.update(self._add_outcome(cohort, y))
            if sample_weight is not None:
                weights = np.asarray(sample_weight, dtype=float)
                options["sample_weight"] = cohort.annotate("sample_weight", weights)
            if groups is not None:
                options["groups"] = cohort.annotate("groups", groups)
            cohort.add_unused(unused)
        _ranks.require_same_options({name: [] for name in options}, comm)
        _leave_out_weightless(cohort, options, comm)
        self._settle_outcome(cohort, options, comm)
        reply = self._run(Call("fit", options, cohort, lists=lists), comm)
        self._given_apart = tuple(apart)
        self._adopt(reply["files"]["model.h5"], "model.h5", columns)
        self.result_ = Result(reply, Labels(None, genes_of(X), self._class_type))
        self.genes_ = self.result_.features
        return self

    def save(self, path: PathLike) -> None:
        """Writes the command line's model.h5."""
        Path(path).write_bytes(self._fitted_files()["model.h5"])

    def _add_outcome(self, cohort: Cohort, y: Any) -> dict[str, Any]:
        """Annotates the cohort, and returns the options that name the outcome."""
        raise NotImplementedError

    def _settle_outcome(self, cohort: Cohort, options: dict[str, Any], comm: Any) -> None:
        """For what depends on the outcomes of all ranks."""

    def _adopt(self, image: bytes, name: str, columns: Columns) -> _engine.Model:
        model = _engine.describe_model(image, name, columns.names if columns.are_all else [])
        self._keep_columns(columns)
        self._image = image
        self._time_unit = "" if model["outcome"] == "classes" else model["class_type"]
        self._class_type = model["class_type"] if model["outcome"] == "classes" else ""
        self._stratified_by = tuple(
            column for option, column in model["sample_columns"].items() if option != "offset"
        )
        self._layer = model["reading"].get("layer")
        self._pseudobulk = model["reading"].get("pseudobulk")
        self._covariate_columns = annotations_of(model)
        parts = len(model["targets"])
        self.coef_ = model["weights"].reshape(parts, -1)
        self.intercept_ = model["intercepts"]
        self.low_, self.high_ = model["low"], model["high"]
        self.covariate_coef_ = pd.DataFrame(
            model["covariate_weights"].reshape(parts, -1), columns=model["covariate_terms"]
        )
        for term, weights in self.covariate_coef_.items():
            if term in columns.names:
                self.coef_[:, columns.names.index(term)] = weights
        if model["outcome"] != "classes":
            self.coef_, self.intercept_ = self.coef_[0], float(self.intercept_[0])
        return model

    def _fitted_files(self) -> dict[str, bytes]:
        check_is_fitted(self)
        return self.result_._files if hasattr(self, "result_") else {"model.h5": self._image}

    def _matched(self, X: Any, annotations: Sequence[str] = (), layer: str | None = None) -> Cohort:
        """New samples, with the names and from the layer that the model was fitted on."""
        check_is_fitted(self)
        X = with_shape(X)
        if layer is None and self._layer in layers_of(X):
            layer = self._layer
        names = self._columns.names_for(X, type(self).__name__)
        summed_by = self._pseudobulk.split(",") if self._pseudobulk else []
        return cohort_of(X, [*self._covariate_columns, *summed_by, *annotations], layer, names)

    def _new_cohort(self, X: Any, covariates: Any) -> Cohort:
        require_same_order(X=X, covariates=covariates)
        cohort = self._matched(X)
        apart = {name.lower() for name in _table_of(covariates)}
        if apart and apart.isdisjoint(map(str.lower, self._covariate_columns)):
            raise InputError(
                "the model uses no column of `covariates`. Its own are: "
                f"{', '.join(self._covariate_columns) or 'none'}. Rename them, or leave them out."
            )
        if absent := [name for name in self._given_apart if name.lower() not in apart]:
            raise InputError(
                f"the model needs '{absent[0]}' in `covariates`, as `fit` had it. In a Pipeline "
                "or a search, keep it as a column of X and name it in the constructor instead."
            )
        # A stored model does not know where its covariates were.
        replaced = set(map(str.lower, self._given_apart)) if hasattr(self, "result_") else apart
        cohort.keep_annotations(
            [name for name in self._covariate_columns if name.lower() not in replaced]
        )
        _add_covariates(cohort, covariates)
        return cohort

    def _scored(self, X: Any, y: Any, sample_weight: Any, covariates: Any) -> tuple[Any, Any, Any]:
        """The outcomes, predictions and weights of the samples that get a prediction."""
        require_same_order(X=X, y=y, sample_weight=sample_weight, covariates=covariates)
        predicted = self.predict(X, covariates)
        check_consistent_length(predicted, y, sample_weight)
        known = ~pd.isna(predicted)
        if known.all():
            return y, predicted, sample_weight
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return np.asarray(y)[known], predicted[known].tolist(), weights

    def _predict(self, cohort: Cohort, is_scored: bool = False, **options: Any) -> _engine.Reply:
        # An estimator answers for each row, so it cannot sum them as the model's training did.
        if self._pseudobulk:
            warn(
                f"the model was fitted on cells summed by {self._pseudobulk}, and each row is "
                "taken as such a sum. For cells, use cosift.predict, which sums them."
            )
        options.update(MODEL="model", layer=cohort.layer, pseudobulk="none")
        call = Call("predict", options, cohort)
        call.earlier = {"model.h5": self._image}
        call.time_unit = self._time_unit
        call.wants_predictions_only = not is_scored
        reply = self._run(call)
        # The engine looks only at the model's genes, and scikit-learn expects a look at all.
        if hasattr(self, "result_") and not self._columns.are_named and self.impute is None:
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


def _table_of(covariates: Any) -> dict[str, pd.Series]:
    if covariates is None:
        return {}
    table = by_position(covariates)
    is_unnamed = isinstance(table.columns, pd.RangeIndex)
    return columns_of(table.add_prefix("covariate") if is_unnamed else table)


def _add_covariates(cohort: Cohort, covariates: Any) -> list[str]:
    table = _table_of(covariates)
    for name, column in table.items():
        if cohort.annotate(name, column) != name:
            raise InputError(
                f"the covariate '{name}' is both in X and in `covariates`. Give it once."
            )
    return list(table)
