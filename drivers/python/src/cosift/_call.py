"""One call of the engine, with its progress, interruption and warnings."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import joblib

from . import _engine, _ranks
from ._cohort import Cohort, is_dataset
from ._durations import times_in
from ._errors import InputError, warn
from ._text import texts_of

_WORDS = {
    "param": "params",
    "threads": "n_jobs",
    "cosift fit": "cosift.fit",
    "cosift cv": "cosift.cv",
    "cosift methods": "The command 'cosift methods'",
}
_MOST_THREADS = 128
DEFAULT_METHOD = _engine.default_method()


@dataclass
class Call:
    """Options that are None keep their defaults. `words` are the caller's own names for options."""

    command: str
    options: Mapping[str, Any]
    cohort: Cohort | None = None
    words: Mapping[str, str] = field(default_factory=dict)
    earlier: dict[str, bytes] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)
    wants_predictions_only: bool = False
    time_unit: str = ""  # Of the model's outcome, if that was a duration.
    amend: Callable[[str], str] = str  # For errors and warnings.

    def run(self, comm: Any = None, progress: bool = True) -> _engine.Reply:
        cohort = self.cohort
        with _ranks.agreeing(comm):
            unit = self.time_unit
            timed = self.options.get("time") or self.options.get("response")
            if cohort and cohort.convert_durations(timed, unit or "days"):
                unit = unit or ("" if self.command == "predict" else "days")
            options = _as_texts(self.options, unit)
        if is_inside_h5py := _is_inside_h5py():
            options.pop("n_jobs", None)
        if comm is not None:
            _ranks.require_same_options({**options, **self.lists}, comm)
            cohort = cohort and _ranks.with_all_annotations(cohort, comm)
        with _ranks.agreeing(comm):
            request = _engine.Request(
                self.command,
                options,
                {**_WORDS, **self.words},
                cohort.for_engine() if cohort else None,
                self.earlier,
                self.lists,
                self.wants_predictions_only,
                _progress_style(progress),
                None if comm is None else comm.py2f(),
                unit or cohort.class_type(self.options.get("y", self.options.get("label")))
                if cohort
                else "",
            )
        at_once = (
            is_inside_h5py or self._is_brief() or comm is not None and not _ranks.allows_threads()
        )
        try:
            reply = _wait_for(_engine.Call(request, at_once))
        except InputError as error:
            raise InputError(self.amend(str(error))) from None
        if comm is not None:
            reply, messages = comm.bcast(reply), reply["warnings"] if comm.rank == 0 else []
        else:
            messages = reply["warnings"]
        for message in messages:
            warn(self.amend(message))
        return reply

    def _is_brief(self) -> bool:
        """Then nobody will interrupt it, and a thread of its own would only slow it."""
        if self.cohort is None or not self.wants_predictions_only:
            return False
        rows, columns = self.cohort.values.shape
        return bool(rows * columns <= 100_000)


def _is_inside_h5py() -> bool:
    """As in a callback of `visit`. Any other thread would wait for HDF5's lock for ever."""
    objects = sys.modules.get("h5py._objects")
    return objects is not None and bool(objects.phil._is_owned())


def _as_texts(given: Mapping[str, Any], time_unit: str) -> dict[str, list[str]]:
    options = {}
    for name, value in given.items():
        if value is None:
            continue
        if any(map(is_dataset, value if isinstance(value, (list, tuple)) else [value])):
            raise InputError(
                f"`{name}` cannot be a table or a matrix in memory. Give it names or a path."
            )
        if name == "horizon":
            value = times_in(value, time_unit)
        options[name] = texts_of(_threads(value) if name == "n_jobs" else value)
    for name in ("covariates", "categorical", "measured", "missing", "not_missing"):
        if options.get(name) == []:
            del options[name]
    return options


def _threads(n_jobs: Any) -> Any:
    """As in scikit-learn, -1 is all cores and -2 all but one."""
    if isinstance(n_jobs, numbers.Integral) and int(n_jobs) < 0:
        return min(max(joblib.cpu_count() + 1 + int(n_jobs), 1), _MOST_THREADS)
    return n_jobs


def _progress_style(is_wanted: bool) -> _engine.Progress:
    if not is_wanted or sys.stderr is None:
        return _engine.Progress.none
    return (
        _engine.Progress.bar
        if "ipykernel" in sys.modules or sys.stderr.isatty()
        else _engine.Progress.lines
    )


def _wait_for(call: _engine.Call) -> _engine.Reply:
    """Python handles signals between the waits. Whatever that raises stops the engine."""
    try:
        while not call.wait_for(0.05):
            _show(call.news())
    finally:
        call.stop()
        while not call.wait_for(0.05):
            pass
        _show(call.news())
    return call.reply()


def _show(news: str) -> None:
    if news:
        print(news, end="", file=sys.stderr, flush=True)
