"""Timedeltas as numbers, in the unit of the model's outcome."""

import datetime
from typing import Any

import numpy as np
import pandas as pd

from ._errors import InputError

# By R's names, which is how a model stores its unit.
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def in_unit(durations: pd.Series, unit: str) -> pd.Series:
    return durations / pd.Timedelta(seconds=_SECONDS[unit])


def times_in(times: Any, unit: str) -> Any:
    """Plain numbers are in the outcome's unit already. `unit` is empty if that is unknown."""
    items = np.atleast_1d(times)
    if not any(isinstance(item, (datetime.timedelta, np.timedelta64)) for item in items):
        return times
    if unit not in _SECONDS:
        raise InputError(
            "the outcome's times are plain numbers, whose unit is unknown, so a timedelta cannot "
            "be compared with them. Give numbers in the same unit."
        )
    if not all(isinstance(item, (datetime.timedelta, np.timedelta64)) for item in items):
        raise InputError("the times mix timedeltas and numbers. Give them all in one form.")
    return in_unit(pd.Series(pd.to_timedelta(items)), unit).to_numpy()
