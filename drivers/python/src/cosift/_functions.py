"""The command line's studies on an AnnData, a DataFrame or a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _engine, _ranks
from ._call import DEFAULT_METHOD, Call
from ._cohort import Cohort, are_paths, cohort_of, column_names, is_anndata, with_shape
from ._errors import InputError
from ._estimators import Classifier, Regressor, Survival, estimator_of, load, model_file
from ._labels import Labels, genes_of, samples_of
from ._lists import take_lists, take_penalty_factors
from ._result import PathLike, Result
from ._text import is_single, texts_of

_COLUMN_OPTIONS = (
    "label",
    "time",
    "event",
    "response",
    "covariates",
    "groups",
    "weights",
    "group_column",
    "weight_column",
    "fold_column",
    "batch_column",
    "strata",
    "study_column",
    "offset",
)
_WORDS = {"group-column": "groups", "weight-column": "weights", "seed": "random_state"}


class Fit(Result):
    """The result of `fit`, which holds a model."""

    @property
    def model(self) -> Classifier | Regressor | Survival:
        """As `load` would give it."""
        return estimator_of(self._files["model.h5"], "model.h5", self._genes)

    def predict(self, data: Any, **options: Any) -> Result:
        """As `cosift.predict`."""
        return predict(self, data, **options)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Writes the command line's folder, or only the model if `path` ends in .h5."""
        if Path(path).suffix == ".h5":
            self.model.save(path)
        else:
            super().save(path, force)


def fit(
    data: Any,
    label: str | None = None,
    *,
    time: str | None = None,
    event: str | None = None,
    response: str | None = None,
    method: str = DEFAULT_METHOD,
    top: int | None = None,
    covariates: Sequence[str] | None = None,
    independent: bool = False,
    params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    comm: Any = None,
    progress: bool = True,
    **options: Any,
) -> Fit:
    """Selects genes and fits a model on all samples.

    `data` is an AnnData, a DataFrame of samples by genes, or the path of a file or folder that the
    command line reads, or a list of such paths. `pseudobulk` names the annotations by which cells
    are summed. The outcome is named by `label` (classes), by `time` and `event` (survival), or by
    `response` (continuous). `top` caps the genes, and `params` are the method's. With `comm`, an
    mpi4py communicator, each rank passes its own rows. `independent` takes all samples as
    unrelated, whatever the data suggest. Any other option of `cosift fit` is a keyword, such as
    `transform="none"` or `where={"tissue": "blood"}`; `groups` and `weights` name columns, as do
    `strata`, `study_column` and `offset`. `features` may be a list of genes, `shared_with` such a
    list or other data, and `penalty_factor` a mapping from genes to numbers.
    """
    return Fit(
        *_study(
            "fit",
            data,
            comm,
            progress,
            dict(
                options,
                label=label,
                time=time,
                event=event,
                response=response,
                method=method,
                top=top,
                covariates=covariates,
                independent=independent or None,
                params=params,
                n_jobs=n_jobs,
            ),
        )
    )


def cv(
    data: Any,
    label: str | None = None,
    *,
    time: str | None = None,
    event: str | None = None,
    response: str | None = None,
    method: str | Sequence[str] = DEFAULT_METHOD,
    top: int | None = None,
    covariates: Sequence[str] | None = None,
    independent: bool = False,
    params: Mapping[str, Any] | None = None,
    folds: int | str | None = None,
    n_jobs: int | None = None,
    comm: Any = None,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Cross-validates: how well the genes predict, and how steadily they are chosen.

    The arguments are those of `fit`, and the options of `cosift cv`. Several methods are compared
    on the same folds.
    """
    return Result(
        *_study(
            "cv",
            data,
            comm,
            progress,
            dict(
                options,
                label=label,
                time=time,
                event=event,
                response=response,
                method=method,
                top=top,
                covariates=covariates,
                independent=independent or None,
                params=params,
                folds=folds,
                n_jobs=n_jobs,
            ),
        )
    )


def select(
    data: Any,
    *,
    method: str | Sequence[str] | None = None,
    top: int | None = None,
    label: str | None = None,
    clusters: int | None = None,
    params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    comm: Any = None,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Ranks genes without labels. A `label` only scores the ranking. The rest is as in `fit`."""
    return Result(
        *_study(
            "select",
            data,
            comm,
            progress,
            dict(
                options,
                method=method,
                top=top,
                label=label,
                clusters=clusters,
                params=params,
                n_jobs=n_jobs,
            ),
        )
    )


def predict(
    model: Fit | Classifier | Regressor | Survival | PathLike,
    data: Any,
    *,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Applies a model to new samples, whose genes are matched by name.

    Name their outcome as in `fit` to have the predictions scored. The options are those of `cosift
    predict`. Samples on another scale are refused unless `rescale` is "cohort" or "none".
    """
    estimator, data = estimator_in(model), _paths_or_table(data)
    # A run's other files tell which samples it saw.
    name = model_file(model) if isinstance(model, (str, os.PathLike)) else "model"
    call = _call_on("predict", data, dict(options, MODEL=name), estimator._matched)
    call.earlier = _files_of(model if isinstance(model, Fit) else estimator)
    call.time_unit = estimator._time_unit
    labels = Labels(samples_of(data), genes_of(data), estimator._class_type)
    return Result(call.run(progress=progress), labels)


def estimator_in(model: Any) -> Classifier | Regressor | Survival:
    if isinstance(model, (str, os.PathLike)):
        return load(model)
    if isinstance(model, Fit):
        return model.model
    if not isinstance(model, (Classifier, Regressor, Survival)):
        raise InputError("`model` must be a result of cosift.fit, a fitted estimator or a path.")
    return model


def enrich(
    genes: Any,
    column: str | None = None,
    *,
    sets: PathLike | None = None,
    ontology: PathLike | None = None,
    annotations: PathLike | None = None,
    background: Any = None,
    **options: Any,
) -> Result:
    """Tests which gene sets or GO terms some genes favour.

    `genes` is a result or a fitted estimator, a list of names, or an AnnData whose `var` has a
    boolean `column` that marks them. The background is then all measured genes; with a list, give
    it as `background`. `sets` is a GMT file; or give an OBO `ontology` and its GAF `annotations`.
    """
    if is_anndata(genes):
        if column not in genes.var or genes.var[column].dtype != bool:
            raise InputError(
                "give as `column` the name of a boolean column of `var` that marks the genes."
            )
        genes, background = (
            genes.var_names[genes.var[column]],
            genes if background is None else background,
        )
    if is_anndata(background):
        background = background.var_names
    if not is_single(sets):
        raise InputError(
            "`sets` takes the path of a GMT file. Write the sets to one, a set a line."
        )
    call = Call("enrich", {})
    options.update(sets=sets, ontology=ontology, annotations=annotations, background=background)
    if isinstance(genes, Result) or hasattr(genes, "fit"):
        call.earlier = _files_of(genes)
        if "run.h5" not in call.earlier:
            raise InputError(
                "a model file does not hold the measured genes. Give its genes as a list, and "
                "those that were measured as `background`."
            )
        options["GENES"] = "genes"
    else:
        options["GENES"] = genes
    call.lists = take_lists(options, ("GENES", "background"))
    call.options = options
    return Result(call.run())


def _files_of(run: Any) -> dict[str, bytes]:
    return dict(run._files if isinstance(run, Result) else run._fitted_files())


def _paths_or_table(data: Any) -> Any:
    return data if are_paths(data) else with_shape(data)


def _call_on(
    command: str,
    data: Any,
    options: dict[str, Any],
    read: Callable[[Any, list[str], str | None], Cohort] = cohort_of,
) -> Call:
    lists = take_lists(options, ["features", "shared_with"])
    if are_paths(data):
        lists.update(take_penalty_factors(options, None))
        return Call(command, dict(options, DATA=data), words=_WORDS, lists=lists)
    columns = [text.split("=")[0] for text in texts_of(options.get("where") or [])]
    columns += texts_of(options.get("annotation") or [])
    columns += texts_of(options.get("pseudobulk") or [])
    for name in _COLUMN_OPTIONS:
        value = options.get(name)
        if value is None:
            continue
        if not all(isinstance(item, str) for item in ([value] if is_single(value) else value)) or (
            name != "covariates" and not is_single(value)
        ):
            raise InputError(
                f"`{name}` takes a column's name. For values of your own, add them to the data, or "
                "use an estimator such as cosift.Classifier."
            )
        columns += texts_of(value)
    cohort = read(data, columns, options.get("layer"))
    lists.update(take_penalty_factors(options, column_names(data) or cohort.genes, cohort.genes))
    options = dict(options, DATA="data", layer=options.get("layer") or cohort.layer)
    return Call(command, options, cohort, _WORDS, lists=lists)


def _study(
    command: str, data: Any, comm: Any, progress: bool, options: dict[str, Any]
) -> tuple[_engine.Reply, Labels]:
    with _ranks.agreeing(comm):
        if command != "select" and all(
            options[name] is None for name in ("label", "time", "event", "response")
        ):
            raise InputError("name the outcome: `label`, or `time` with `event`, or `response`.")
        data = _paths_or_table(data)
        call = _call_on(command, data, options)
    reply = call.run(comm, progress)
    class_type = call.cohort.class_type(options["label"]) if call.cohort else ""
    if comm is not None and call.cohort:  # A rank without rows cannot tell.
        class_type = max(comm.allgather((call.cohort.values.shape[0], class_type)))[1]
    return reply, Labels(samples_of(data, comm), genes_of(data), class_type)
