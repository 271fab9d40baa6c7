"""Python's values as the text that the engine's options and annotations are."""

import os
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def text_of(value: Any) -> str:
    """As the command line would read it from an AnnData file."""
    if type(value) in (str, int):  # First, for the names and annotations of a million cells.
        return str(value)
    if isinstance(value, (bool, np.bool_)):
        return "TRUE" if value else "FALSE"
    if isinstance(value, (float, np.floating)):
        return str(value + 0 if value == 0 else value).removesuffix(".0")
    return os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)


def name_of(value: Any) -> str:
    """A sample, gene or class as the engine's results spell it."""
    return unicodedata.normalize("NFC", text_of(value)).strip()


def is_single(value: Any) -> bool:
    return isinstance(value, (str, bytes)) or not isinstance(value, Iterable)


def texts_of(value: Any) -> list[str]:
    """One text for a single value, or one for each item. A mapping's items are NAME=A,B."""
    if isinstance(value, Mapping):
        return [
            name + "=" + ",".join(text.replace(",", "\\,") for text in texts_of(item))
            for name, item in value.items()
        ]
    return [text_of(value)] if is_single(value) else [text_of(item) for item in value]
