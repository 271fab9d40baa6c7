"""The one score that the engine lacks: `cosift predict` weighs no samples."""

from typing import Any

import numpy as np
import pandas as pd

from ._errors import InputError


def weighted_concordance(predictions: pd.DataFrame, weights: Any, strata: list[pd.Series]) -> float:
    """A pair counts by the product of its weights, as in R's `survival::concordance`."""
    weights = np.asarray(weights, dtype=float)
    if weights.shape != (len(predictions),) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(
            f"`sample_weight` needs a number of 0 or more for each of the {len(predictions)} "
            "samples."
        )
    keys = {"all": 0, **{f"stratum{k}": column.to_numpy() for k, column in enumerate(strata)}}
    table = predictions[["time", "event", "risk"]].assign(weight=weights, **keys).dropna()
    tied_times = 1.5e-8 * table["time"].mean()  # As the engine rounds.
    concordant = comparable = 0.0
    for rows in table.groupby(list(keys)).indices.values():
        time, event, risk, weight = table.iloc[rows, :4].to_numpy(dtype=float).T
        for i in np.flatnonzero(event):
            is_later = time - time[i] > np.where(event, tied_times, -tied_times)
            lead, pairs = risk[i] - risk[is_later], weight[i] * weight[is_later]
            concordant += pairs @ np.where(np.abs(lead) <= 1e-9, 0.5, lead > 0)
            comparable += pairs.sum()
    return concordant / comparable if comparable > 0 else np.nan
