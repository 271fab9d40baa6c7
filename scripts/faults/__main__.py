"""Runs cosift under seeded faults. None may hang, leave files of two runs in a folder, or go on to
other results than an undisturbed run's. A seed settles all but the exact moment of its fault.
Start it with scripts/faults.sh."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from common.program import print_table
from faults.cases import Catalogue
from faults.injection import KINDS, MOUNT
from faults.trial import Trial, Verdict

PRIVATE_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]


def enter_private_mounts() -> None:
    """Starts this script again where it can mount file systems that nobody else sees, if the system
    allows that."""
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run([*PRIVATE_MOUNTS, *MOUNT, folder], capture_output=True).returncode != 0:
            return
    as_root = dict.fromkeys(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"], "1")
    os.execvpe(PRIVATE_MOUNTS[0],
               [*PRIVATE_MOUNTS, sys.executable, "-m", "faults", *sys.argv[1:], "--may-mount"],
               {**os.environ, **as_root})


def verdict_of(catalogue: Catalogue, kinds: list[str], can_mount: bool, seed: int) -> Verdict:
    return Trial(seed, catalogue, kinds, can_mount).run()


def print_tally(verdicts: list[Verdict]) -> None:
    groups = {kind: [verdict for verdict in verdicts if verdict.kind == kind] for kind in KINDS}
    print_table("Faults", ["Fault", "Trials", "Cut short", "During the commit", "Resumed",
                           "Failed"],
                [[kind, len(group), sum(verdict.code != 0 for verdict in group),
                  sum(verdict.state == "between" for verdict in group),
                  sum(verdict.resumed for verdict in group),
                  sum(bool(verdict.failure) for verdict in group)]
                 for kind, group in {**groups, "all": verdicts}.items()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="default: 1000")
    parser.add_argument("--first-seed", type=int, default=0, help="default: 0")
    parser.add_argument("--jobs", type=int, default=1, help="trials at a time; default: 1")
    parser.add_argument("--faults", nargs="+", choices=KINDS, default=KINDS, help="default: all")
    parser.add_argument("--verbose", action="store_true", help="describe every trial")
    parser.add_argument("--may-mount", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.may_mount:
        enter_private_mounts()
        print("No file system can be mounted here, so a limit on file sizes is every full disk.")
    began = time.monotonic()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.trials)
    verdicts = []
    with (tempfile.TemporaryDirectory(prefix="cosift-faults-") as scratch,
          ProcessPoolExecutor(arguments.jobs) as pool):
        trial = partial(verdict_of, Catalogue(Path(scratch)), arguments.faults, arguments.may_mount)
        for verdict in pool.map(trial, seeds, chunksize=5):
            verdicts.append(verdict)
            if verdict.failure or arguments.verbose:
                ending = f"FAILED: {verdict.failure}" if verdict.failure else "passed"
                print(f"Seed {verdict.seed}: {'; '.join(verdict.story)}. {ending}", flush=True)
    print_tally(verdicts)
    failures = sum(bool(verdict.failure) for verdict in verdicts)
    print(f"\n{failures} of {len(verdicts)} trials failed, in {time.monotonic() - began:.0f} s.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
