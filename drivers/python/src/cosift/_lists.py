"""Options that take a file on the command line, and here also genes in memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from ._cohort import are_paths, column_names, is_anndata, is_dataset
from ._errors import InputError
from ._frames import as_pandas
from ._text import is_single, text_of, texts_of


def take_lists(options: dict[str, Any], names: Iterable[str]) -> dict[str, list[str]]:
    """The options that hold genes and no path. Each is left with a name for messages."""
    lists = {}
    for name in names:
        if is_dataset(options.get(name)) or not is_single(options.get(name)):
            lists[name.replace("_", "-")] = _genes_in(as_pandas(options[name]), name)
            options[name] = name.lower()
    return lists


def _genes_in(value: Any, option: str) -> list[str]:
    if isinstance(value, pd.DataFrame) and "feature" in value:
        return texts_of(value["feature"])
    if is_anndata(value) or isinstance(value, pd.DataFrame) and option == "shared_with":
        names = column_names(value)
    else:
        items = [value] if is_dataset(value) else list(value)
        names = None if any(map(is_dataset, items)) else texts_of(items)
    if names is None:
        raise InputError(
            f"`{option.lower()}` names no genes. Give it a list of names, one AnnData, "
            + ("a DataFrame of samples by genes" if option == "shared_with" else "a gene table")
            + " or a path."
        )
    return names


def take_penalty_factors(
    options: dict[str, Any], columns: Sequence[str] | None, genes: Sequence[str] = ()
) -> dict[str, list[str]]:
    """Factors without names go with the `columns` of the data, or with its `genes` alone."""
    given = as_pandas(options.get("penalty_factor"))
    if given is None or are_paths(given):
        return {}
    if isinstance(given, pd.Series) and given.index.equals(pd.RangeIndex(len(given))):
        given = given.to_numpy()
    if isinstance(given, (Mapping, pd.Series)):
        pairs = list(given.items())
    else:
        numbers = [] if is_single(given) or is_dataset(given) else list(given)
        if not columns or len(numbers) not in (len(genes), len(columns)):
            raise InputError(
                "`penalty_factor` takes a dict or a Series from genes to numbers"
                + (f", or a number for each of the {len(genes)} genes." if columns else ".")
            )
        known = set(genes)
        named = zip(genes if len(numbers) == len(genes) else columns, numbers)
        pairs = [(gene, number) for gene, number in named if gene in known]
    options["penalty_factor"] = "penalty_factor"
    return {
        "penalty-factor": [text_of(gene) for gene, _ in pairs],
        "penalty-factor-values": [text_of(number) for _, number in pairs],
    }
