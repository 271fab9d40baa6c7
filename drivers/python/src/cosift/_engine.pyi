import enum
from typing import Any, TypedDict, overload

import numpy as np
from numpy.typing import NDArray

# Each column's name, its values, and whether they are whole numbers.
_Columns = list[tuple[str, list[str] | NDArray[np.float64], bool]]

class Reply(TypedDict):
    files: dict[str, bytes]
    tables: dict[str, _Columns]
    printed: str
    warnings: list[str]
    predictions: NDArray[np.float64]
    survival: NDArray[np.float64]
    calls: NDArray[np.int32]

class Model(TypedDict):
    outcome: str
    method: str
    params: str
    reading: dict[str, str]
    class_type: str
    columns: int
    has_own_names: bool
    classes: list[str]
    genes: list[str]
    targets: list[int]
    covariate_columns: list[str]
    covariate_terms: list[str]
    sample_columns: dict[str, str]
    intercepts: NDArray[np.float64]
    weights: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    covariate_weights: NDArray[np.float64]
    terms: _Columns

class Kind(enum.Enum):
    text = 0
    category = 1
    real = 2
    single = 3

class Progress(enum.Enum):
    none = 0
    lines = 1
    bar = 2

class Annotation:
    def __init__(
        self, name: str, kind: Kind, numbers: NDArray[Any], levels: list[str], /
    ) -> None: ...

class Matrix:
    @overload
    def __init__(self, values: NDArray[Any], /) -> None: ...
    @overload
    def __init__(
        self,
        values: NDArray[Any],
        places: NDArray[np.int32],
        offsets: NDArray[Any],
        columns: int,
        /,
    ) -> None: ...

class Data:
    def __init__(
        self,
        kind: str,
        matrix: Matrix,
        samples: list[str],
        genes: list[str],
        sample_columns: list[Annotation],
        gene_columns: list[Annotation],
        text_columns: list[str],
        /,
    ) -> None: ...

class Request:
    def __init__(
        self,
        command: str,
        options: dict[str, list[str]],
        words: dict[str, str],
        data: Data | None,
        earlier: dict[str, bytes],
        lists: dict[str, list[str]],
        wants_predictions_only: bool,
        progress: Progress,
        communicator: int | None,
        class_type: str,
        /,
    ) -> None: ...

class Call:
    def __init__(self, request: Request, at_once: bool, /) -> None: ...
    def wait_for(self, seconds: float, /) -> bool: ...
    def stop(self) -> None: ...
    def news(self) -> str: ...
    def reply(self) -> Reply: ...

def describe_model(image: bytes, name: str, columns: list[str], /) -> Model: ...
def report(files: dict[str, bytes], /) -> bytes: ...
def save(files: dict[str, bytes], folder: bytes, force: bool, /) -> None: ...
def version() -> str: ...
def default_method() -> str: ...
