"""The engine on simulated hosts, under SimGrid's SMPI."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.harness import Bench
from common.program import ROOT, output_of, print_table

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="host" suffix="" radical="0-255" speed="1Gf" bw="100Gbps" lat="1us"/>
</platform>
"""
COLUMNS = 20_000


class Case(NamedTuple):
    name: str
    method: str
    design: str
    hosts: tuple[int, ...]
    floor_rows: int = 4_096
    outcome: tuple[str, ...] = ()

    def words(self, rows: int, columns: int) -> list[object]:
        return [self.method, self.design, rows, columns, *self.outcome]


# One core does every host's work, so `ucmaufs`, with its many messages, gets fewer hosts. From
# 5,000 samples on, `ladder` holds out one fold, as it does for a million.
CASES = [Case("`sbl`", "sbl", "cohort", (16, 64, 256)),
         Case("`ladder`", "ladder", "cohort", (16, 64, 256), 5_120),
         Case("`ladder`, Cox", "ladder", "cohort", (16, 64, 256), 5_120, ("survival",)),
         Case("`ucmaufs`", "ucmaufs", "clusters", (16, 64))]


def build(scratch: Path) -> Path:
    """The engine as it is, with its MPI layer compiled for SMPI."""
    program = scratch / "simulated_cluster"
    sources = [*ROOT.glob("engine/parallel/*.cpp"), ROOT / "tests/benchmark/simulated_cluster.cpp"]
    output_of(["smpicxx", "-std=c++20", "-O2", "-DSMPI_NO_OVERRIDE_MALLOC", f"-I{ROOT}", *sources,
               ROOT / "build/engine/libcosift_engine.a", "-lfmt", "-lhwy", "-lxxhash", "-lopenblas",
               "-o", program])
    (scratch / "platform.xml").write_text(PLATFORM)
    (scratch / "hosts").write_text("".join(f"host{k}\n" for k in range(256)))
    return program


def simulate(program: Path, hosts: int, *words: object) -> Any:
    # Hosts as fast as this core: computing takes the time that it really takes.
    return json.loads(output_of(
        ["smpirun", "-np", hosts, "-platform", program.with_name("platform.xml"), "-hostfile",
         program.with_name("hosts"), "--cfg=smpi/host-speed:1Gf", "--cfg=smpi/coll-selector:mpich",
         "--cfg=smpi/privatization:dlopen", program, *words]))


def predicted_rows(program: Path, case: Case) -> list[list[object]]:
    """On H hosts: the passes over the rows / H, plus a small cohort's simulated time."""
    rows, columns = 50_000, 5_000
    passes = simulate(program, 1, *case.words(rows, columns))["seconds"] * (
        1e6 * COLUMNS / (rows * columns))
    table = []
    for hosts in case.hosts:
        floor = simulate(program, hosts, *case.words(case.floor_rows, COLUMNS))
        seconds = passes / hosts + floor["seconds"]
        table.append([case.name, hosts, f"{floor['calls']:,}", f"{floor['bytes'] / 1e6:.0f}",
                      f"{floor['seconds']:.1f}", f"{seconds:.0f}", f"{passes / seconds:.0f}×"])
    return table


def predicted(bench: Bench) -> None:
    program = build(bench.scratch)
    print_table("Predicted for 1,000,000 × 20,000",
                ["Method", "Ranks", "Collectives", "MB a rank", "Floor, s", "Predicted, s",
                 "Speed-up"], [row for case in CASES for row in predicted_rows(program, case)])
