"""How the columns of new data are matched to those that a model was fitted on."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from . import _engine
from ._cohort import column_names, numbered
from ._errors import InputError, warn
from ._text import is_single, text_of

# How Python and R call unnamed columns, and the first one's number.
_NUMBERINGS = {"x": 0, "V": 1}


def annotations_of(model: _engine.Model) -> list[str]:
    """The columns that it reads besides its genes."""
    return [*model["covariate_columns"], *model["sample_columns"].values()]


@dataclass(frozen=True)
class Columns:
    """Those of X, covariates too. A stored model knows only its own, unless they are numbered."""

    names: list[str]
    are_named: bool
    are_all: bool = True

    @classmethod
    def of(cls, X: Any) -> Columns:
        names = column_names(X)
        return cls(names or numbered("x", X.shape[1]), names is not None)

    @classmethod
    def of_stored(cls, model: _engine.Model) -> Columns:
        for prefix, first in _NUMBERINGS.items():
            within = {name for name in annotations_of(model) if re.fullmatch(prefix + r"\d+", name)}
            names = numbered(prefix, model["columns"] + len(within), first)
            if not model["has_own_names"] and model["genes"] and set(model["genes"]) <= set(names):
                return cls(names, are_named=False)
        return cls(model["genes"], are_named=True, are_all=False)

    def chosen(self, names_or_positions: Any) -> list[str]:
        if names_or_positions is None:
            return []
        items = [names_or_positions] if is_single(names_or_positions) else names_or_positions
        return [self._name_of(item) for item in items]

    def names_for(self, X: Any, owner: str) -> list[str] | None:
        """What to call the columns of X, or None if they go by their own names."""
        own = column_names(X)
        if own is not None and (self.are_named or not set(own).isdisjoint(self.names)):
            return None
        if not self.names:
            return None
        if X.shape[1] != len(self.names):
            raise InputError(
                f"X has {X.shape[1]} features, but {owner} is expecting {len(self.names)} features "
                "as input."
                if self.are_all
                else "X has no gene names, and a stored model finds its genes by name. Give a "
                f"DataFrame or an AnnData, or just the {len(self.names)} columns of "
                "`feature_names_in_`."
            )
        if self.are_named:
            warn("X has no gene names, so its columns are taken for those of `feature_names_in_`.")
        elif own is not None:
            warn("the model was fitted without gene names, so the columns of X go by position.")
        return self.names

    def _name_of(self, item: Any) -> str:
        if isinstance(item, str):
            return item
        if item not in range(-len(self.names), len(self.names)):
            raise InputError(
                f"X has no column at position {text_of(item)}. Give a name, or a position from 0."
            )
        return str(self.names[int(item)])
