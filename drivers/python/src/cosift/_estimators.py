"""An estimator for each kind of outcome."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from . import _engine
from ._call import DEFAULT_METHOD
from ._cohort import Cohort, columns_of
from ._columns import Columns
from ._concordance import weighted_concordance
from ._durations import times_in
from ._errors import InputError
from ._labels import Labels
from ._linear import LinearEstimator
from ._order import by_position, require_same_order
from ._result import PathLike, Result, frame_of
from ._text import name_of, text_of, texts_of


class Classifier(ClassifierMixin, LinearEstimator):
    """Selects the genes that tell classes apart, and predicts probabilities.

    Parameters
    ----------
    method : "ladder" for prediction, "sbl" for a short list from many samples, "susie" for error
        control, or any other of the command line's. `params` are its parameters, by name.
    top : the most genes to keep.
    covariates : columns of X, by name or position, that enter the model unpenalised. Those in
        `categorical` are categories even if they are numbers.
    study_column, offset : the column that names each sample's study, and one of numbers to add to
        the linear predictor. Each is in X, by name or position, or in the `covariates` of `fit`.
    penalty_factor : how heavily each gene is penalised, as in glmnet: a mapping from genes to
        numbers, or a number for each column of X.
    log_transform : "auto" takes logarithms of counts and of expression on a linear scale, and
        leaves other values alone. Or "log-norm", "log-cpm", "log2", or "none", as is None.
    impute : "mean" fills missing values with the training samples' mean.
    duplicates : "max-mean", "mean" or "sum", for genes that share a name.
    min_samples, min_value, top_variance : keep the genes above a value in so many samples, or the
        most variable.
    include, exclude : genes that the panel of `top` must have, and a regular expression for names
        that may not be chosen.
    totals : "panel" normalises counts by the total of the chosen genes, for an assay that measures
        no others. `coef_` then applies to those values.
    measured : columns of X to keep as genes, though they look like annotations or the outcome.
    missing, not_missing : values that mark a gap, and real values that look as if they did.
    independent : take all samples as unrelated, whatever the data suggest.
    balance : predict as if the classes were equally common.
    calibrate : recalibrate the probabilities by an inner cross-validation.
    threshold : where two classes are cut: a probability of `positive` (by default `classes_[1]`),
        or "youden", "sensitivity:S" or "specificity:S".
    random_state : the seed. None is the command line's, 1.
    n_jobs : threads; -1 is all cores. Results do not depend on it.
    comm : an mpi4py communicator whose ranks each pass their own rows to `fit`.
    progress : whether long work shows its progress.

    Attributes
    ----------
    genes_ : the selected genes with their weights and statistics, as in features.tsv.
    coef_, intercept_, covariate_coef_ : the linear predictor, on X's columns after any
        `log_transform` and after `np.clip(X, low_, high_)`.
    low_, high_ : the limits that "ladder" holds each column to; otherwise infinite. Columns that
        share a name are merged first.
    result_ : the `Result`, with the other tables and the report. Its `summary["transform"]` is
        what "auto" chose.
    """

    classes_: NDArray[Any]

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
        balance: bool = False,
        calibrate: bool = False,
        threshold: float | str | None = None,
        positive: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        comm: Any = None,
        progress: bool = True,
    ) -> None:
        super().__init__(
            method,
            top,
            params=params,
            covariates=covariates,
            categorical=categorical,
            study_column=study_column,
            offset=offset,
            penalty_factor=penalty_factor,
            log_transform=log_transform,
            impute=impute,
            duplicates=duplicates,
            min_samples=min_samples,
            min_value=min_value,
            top_variance=top_variance,
            include=include,
            exclude=exclude,
            totals=totals,
            measured=measured,
            missing=missing,
            not_missing=not_missing,
            independent=independent,
            random_state=random_state,
            n_jobs=n_jobs,
            comm=comm,
            progress=progress,
        )
        self.balance = balance
        self.calibrate = calibrate
        self.threshold = threshold
        self.positive = positive

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, covariates: Any = None) -> float:
        """The accuracy, among the samples that get a call."""
        y, predicted, weights = self._scored(X, y, sample_weight, covariates)
        return float(accuracy_score(y, predicted, sample_weight=weights))

    def predict(
        self, X: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[Any]:
        """The classes, with None for an empty sample.

        Samples on another scale than in training are refused, unless `rescale` is "cohort" or
        "none", as in `cosift predict`.
        """
        calls = self._predict(self._new_cohort(X, covariates), rescale=rescale)["calls"]
        classes = self.classes_.take(np.argsort(self._places)[calls])
        return np.where(calls < 0, np.array(None), classes) if (calls < 0).any() else classes

    def predict_log_proba(
        self, X: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[np.float64]:
        logs = self._predict(self._new_cohort(X, covariates), rescale=rescale)["predictions"]
        return logs.reshape(-1, len(self._places))[:, self._places]

    def predict_proba(
        self, X: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[np.float64]:
        return np.asarray(np.exp(self.predict_log_proba(X, covariates, rescale=rescale)))

    def decision_function(
        self, X: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[np.float64]:
        """The log-odds of the second of two classes, or the log probability of each of more."""
        logs = self.predict_log_proba(X, covariates, rescale=rescale)
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs

    def _add_outcome(self, cohort: Cohort, y: Any) -> dict[str, Any]:
        labels = _column(y)
        if pd.isna(labels).any():
            raise InputError("Input y contains NaN. Leave out the samples that have no class.")
        check_classification_targets(labels)
        return {"y": cohort.annotate("y", labels)}

    def _settle_outcome(self, cohort: Cohort, options: dict[str, Any], comm: Any) -> None:
        labels = cohort.sample_columns[options["y"]].to_numpy()
        for name in options.get("where", {}):
            labels = labels[cohort.sample_columns[name].to_numpy(dtype=bool)]
        classes = np.unique(labels)
        if comm is not None:
            classes = np.unique(
                np.concatenate([some for some in comm.allgather(classes) if len(some)] or [classes])
            )
        names = [name_of(label) for label in classes]
        if "" in names or len(set(names)) < len(names):
            raise InputError(
                "y has a blank class, or classes that differ only in spaces or in how an accent "
                "is encoded. Rename them."
            )
        self._classes_given = classes
        # In scikit-learn every value of y is a class, whatever it looks like.
        others = [] if self.not_missing is None else texts_of(self.not_missing)
        options.update(not_missing=names + others, label_case="keep")
        if len(names) == 2 and self.positive is None:
            options["positive"] = names[1]

    def _adopt(self, image: bytes, name: str, columns: Columns) -> _engine.Model:
        model = super()._adopt(image, name, columns)
        given = self.__dict__.pop("_classes_given", _stored_classes(model))
        # A class is gone if all its samples were left out.
        self.classes_ = given[[name_of(label) in model["classes"] for label in given]]
        self._places = [model["classes"].index(name_of(label)) for label in self.classes_]
        rows, sign = self._places, 1
        if len(rows) == 2:
            rows, sign = [0], 1 if model["targets"][0] == self._places[1] else -1
        rows_shown = slice(-len(rows), None)
        self.coef_, self.intercept_ = sign * self.coef_[rows], sign * self.intercept_[rows]
        self.covariate_coef_ = (sign * self.covariate_coef_.iloc[rows]).set_axis(
            self.classes_[rows_shown]
        )
        return model


class Regressor(RegressorMixin, LinearEstimator):
    """Selects the genes that predict a continuous outcome. The rest is as in `Classifier`."""

    def predict(
        self, X: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[np.float64]:
        return self._predict(self._new_cohort(X, covariates), rescale=rescale)["predictions"]

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, covariates: Any = None) -> float:
        """R², among the samples that get a prediction."""
        y, predicted, weights = self._scored(X, y, sample_weight, covariates)
        return float(r2_score(y, predicted, sample_weight=weights))

    def _add_outcome(self, cohort: Cohort, y: Any) -> dict[str, Any]:
        values = _column(y)
        if pd.isna(values).any():
            raise InputError("Input y contains NaN. Leave out the samples that have no outcome.")
        return {"response": cohort.annotate("y", values * 1 if values.dtype == bool else values)}


class Survival(LinearEstimator):
    """Selects the genes of a Cox model. Parameters and attributes are as in `Classifier`.

    y has the columns `time` and `event`: a DataFrame, a dict, a structured array, or an array in
    that order. `strata` is a column, given as `offset` is, whose values each have their own
    baseline hazard.
    """

    _column_parameters = (*LinearEstimator._column_parameters, "strata")
    strata: str | int | None = None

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
        event_value: Any = None,
        strata: str | int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        comm: Any = None,
        progress: bool = True,
    ) -> None:
        super().__init__(
            method,
            top,
            params=params,
            covariates=covariates,
            categorical=categorical,
            study_column=study_column,
            offset=offset,
            penalty_factor=penalty_factor,
            log_transform=log_transform,
            impute=impute,
            duplicates=duplicates,
            min_samples=min_samples,
            min_value=min_value,
            top_variance=top_variance,
            include=include,
            exclude=exclude,
            totals=totals,
            measured=measured,
            missing=missing,
            not_missing=not_missing,
            independent=independent,
            random_state=random_state,
            n_jobs=n_jobs,
            comm=comm,
            progress=progress,
        )
        self.event_value = event_value
        self.strata = strata

    def predict(
        self, X: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[np.float64]:
        """The risk: the log hazard ratio to a sample at the training means."""
        return self._predict(self._new_cohort(X, covariates), rescale=rescale)["predictions"]

    def predict_survival(
        self, X: Any, times: Any, covariates: Any = None, *, rescale: str | None = None
    ) -> NDArray[np.float64]:
        """The probability of surviving past each of the times, as samples by times."""
        cohort = self._new_cohort(X, covariates)
        times = np.atleast_1d(times_in(times, self._time_unit))
        distinct, places = np.unique(times, return_inverse=True)
        reply = self._predict(cohort, horizon=distinct, rescale=rescale)
        return reply["survival"].reshape(-1, len(distinct))[:, places]

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, covariates: Any = None) -> float:
        """Harrell's concordance, within any strata. A pair counts by the product of its weights."""
        require_same_order(X=X, y=y, covariates=covariates, sample_weight=sample_weight)
        cohort = self._new_cohort(X, covariates)
        outcome = dict(self._add_outcome(cohort, y), event_value=self.event_value)
        result = Result(self._predict(cohort, True, **outcome))
        if sample_weight is not None:
            names = {name.lower() for name in self._stratified_by}
            strata = [part for name, part in cohort.sample_columns.items() if name.lower() in names]
            return weighted_concordance(result.predictions, sample_weight, strata)
        concordance = result.summary["results"][0]["metrics"].get("concordance")
        return np.nan if concordance is None else float(concordance)

    def _add_outcome(self, cohort: Cohort, y: Any) -> dict[str, Any]:
        table = by_position(y)
        names = [text_of(name).lower() for name in table.columns]
        is_flag = [dtype == bool for dtype in table.dtypes]
        if "time" in names and "event" in names:
            order = [names.index("time"), names.index("event")]
        elif sorted(is_flag) == [False, True]:
            order = [is_flag.index(False), is_flag.index(True)]
        elif names == ["0", "1"]:
            order = [0, 1]
        else:
            raise InputError(f"y needs the columns time and event, and has: {', '.join(names)}.")
        if table.iloc[:, order].isna().any(axis=None):
            raise InputError("Input y contains NaN. Leave out the samples that have no outcome.")
        # The engine reads the flag's name, and any other column that tells of the event.
        options = {
            role: cohort.annotate(
                role if names[k].isdecimal() else text_of(table.columns[k]), table.iloc[:, k]
            )
            for role, k in zip(("time", "event"), order)
        }
        cohort.add_unused(columns_of(table.drop(columns=table.columns[order])))
        return options


def load(path: PathLike) -> Classifier | Regressor | Survival:
    """Reads a model.h5, or the folder of `cosift fit`. It finds its genes in new data by name."""
    file = model_file(path)
    return estimator_of(file.read_bytes(), str(file))


def model_file(path: PathLike) -> Path:
    return Path(path) / "model.h5" if Path(path).is_dir() else Path(path)


def estimator_of(
    image: bytes, name: str, genes: pd.Index | None = None
) -> Classifier | Regressor | Survival:
    stored = _engine.describe_model(image, name, [])
    kinds: dict[str, Any] = {"classes": Classifier, "continuous": Regressor, "survival": Survival}
    estimator: Classifier | Regressor | Survival = kinds[stored["outcome"]](
        stored["method"],
        params=json.loads(stored["params"]),
        covariates=stored["covariate_columns"] or None,
        **{option.replace("-", "_"): column for option, column in stored["sample_columns"].items()},
    )
    estimator._adopt(image, name, Columns.of_stored(stored))
    estimator.genes_ = Labels(None, genes, estimator._class_type).put_on(frame_of(stored["terms"]))
    return estimator


def _stored_classes(model: _engine.Model) -> NDArray[Any]:
    names = np.asarray(model["classes"], dtype=object)
    if model["class_type"] == "bool":
        return np.sort(names == text_of(True))
    return np.sort(names.astype(model["class_type"] or object))


def _column(y: Any) -> NDArray[Any]:
    if isinstance(y, pd.Series):
        y = y.astype(object).infer_objects().to_numpy()  # Nullable types become plain ones.
    return np.asarray(column_or_1d(y, warn=True))
