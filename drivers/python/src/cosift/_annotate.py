"""A model's predictions as columns of an AnnData."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ._cohort import is_anndata
from ._errors import InputError, warn
from ._estimators import Classifier, Regressor, Survival
from ._functions import Fit, estimator_in, predict
from ._result import PathLike, Result
from ._text import name_of

_COLUMNS = ("predicted", "risk", "confidence", "typicality")


def annotate(
    adata: Any,
    model: Fit | Classifier | Regressor | Survival | PathLike,
    *,
    prefix: str = "",
    progress: bool = True,
    **options: Any,
) -> Result:
    """Predicts, and writes the predictions to `adata.obs`.

    A model of classes writes `predicted`, `confidence` and, if it has three or more, `typicality`.
    A continuous one writes `predicted`, and one of survival `risk`. `prefix` goes before those
    names. A sample that gets no call has a missing value. The options and the result are those of
    `predict`.
    """
    if not is_anndata(adata) or not hasattr(adata, "obs"):
        raise InputError(
            "annotate takes an AnnData and then the model. For other data, use cosift.predict."
        )
    result = predict(model, adata, progress=progress, **options)
    model = estimator_in(model)
    table = result.predictions
    if len(table) < adata.n_obs:
        if not adata.obs_names.is_unique:
            raise InputError(
                "some samples were left out, and their names repeat. Call "
                "`adata.obs_names_make_unique()` first."
            )
        table = table.reindex(adata.obs_names)
    columns = {name: table[name].array for name in _COLUMNS if name in table}
    if isinstance(model, Classifier):
        classes = [label if model._class_type else name_of(label) for label in model.classes_]
        codes = pd.Index(classes, dtype=object).get_indexer(table.predicted.astype(object))
        columns["predicted"] = pd.Categorical.from_codes(codes, model.classes_.tolist())
        if "typicality" not in columns and prefix + "typicality" in adata.obs:
            warn(f"this model gives no typicality, so obs['{prefix}typicality'] is another's.")
    for name, values in columns.items():
        adata.obs[prefix + name] = values
    return result
