"""What a call does differently when each rank of an mpi4py communicator has its own rows."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from ._cohort import Cohort, numbered
from ._errors import InputError


@contextmanager
def agreeing(comm: Any) -> Iterator[None]:
    """Raises on all ranks if the block fails on any, so that none is left waiting."""
    if comm is None:
        yield
        return
    try:
        yield
    except Exception as error:
        comm.allgather(str(error))
        raise
    for rank, message in enumerate(comm.allgather(None)):
        if message is not None:
            raise InputError(f"on rank {rank}: {message}")


def with_all_annotations(cohort: Cohort, comm: Any) -> Cohort:
    """The root gets the names and annotations of all samples, and the other ranks keep none."""
    parts = comm.gather((cohort.samples, cohort.sample_columns, cohort.values.shape[0]))
    if comm.rank != 0:
        return dataclasses.replace(cohort, samples=[], sample_columns={})
    parts = [part for part in parts if part[2] > 0] or parts
    if any(names is None for names, _, _ in parts):
        samples = numbered("", sum(count for _, _, count in parts))
    else:
        samples = [sample for names, _, _ in parts for sample in names]
    columns = {}
    for name, first in parts[0][1].items():
        if all(name in theirs for _, theirs, _ in parts):
            joined = pd.concat([theirs[name] for _, theirs, _ in parts], ignore_index=True)
            columns[name] = (
                joined.astype("category")
                if isinstance(first.dtype, pd.CategoricalDtype)
                else joined
            )
    return dataclasses.replace(cohort, samples=samples, sample_columns=columns)


def require_same_options(options: dict[str, list[str]], comm: Any) -> None:
    everyones = [] if comm is None else comm.allgather(options)
    for rank, theirs in enumerate(everyones):
        differing = [
            name
            for name in {**everyones[0], **theirs}
            if theirs.get(name) != everyones[0].get(name)
        ]
        if differing:
            raise InputError(
                f"ranks 0 and {rank} differ in `{differing[0]}`. Give all ranks the same arguments."
            )


def allows_threads() -> bool:
    from mpi4py import MPI

    return bool(MPI.Query_thread() >= MPI.THREAD_SERIALIZED)
