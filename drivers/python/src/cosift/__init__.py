"""cosift finds the genes that matter in expression cohorts.

`Classifier`, `Regressor`, `Survival` and `Selector` are scikit-learn estimators. `fit`, `cv`,
`select`, `predict` and `enrich` take an AnnData and the names of its columns, and return a
`Result`. `annotate` writes a model's predictions to an AnnData.
"""

from . import _engine
from ._annotate import annotate
from ._errors import CosiftWarning, InputError
from ._estimators import Classifier, Regressor, Survival, load
from ._functions import Fit, cv, enrich, fit, predict, select
from ._result import Result
from ._selector import Selector

__version__: str = _engine.version()
__all__ = [
    "Classifier",
    "CosiftWarning",
    "Fit",
    "InputError",
    "Regressor",
    "Result",
    "Selector",
    "Survival",
    "annotate",
    "cv",
    "enrich",
    "fit",
    "load",
    "predict",
    "select",
]
