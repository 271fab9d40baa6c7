"""Runs of an earlier build, whose program the environment's COSIFT_BEFORE names."""

import os
import tempfile
from pathlib import Path

from benchmark.harness import Bench, Run, median_seconds
from common.program import cosift


def earlier_run(bench: Bench, *words: object, repeats: int = 1) -> Run | None:
    program = os.environ.get("COSIFT_BEFORE", "")
    if not program:
        print("\nSkipped the earlier build: COSIFT_BEFORE is not set.")
        return None
    folder = Path(tempfile.mkdtemp(dir=bench.scratch), "before")
    return Run(folder, median_seconds(lambda: cosift(*words, into=folder, program=Path(program)),
                                      repeats))
