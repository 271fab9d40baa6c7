"""The engine on simulated hosts, under SimGrid's SMPI."""

import json
from pathlib import Path
from typing import Any

from benchmark.harness import Bench
from common.program import ROOT, output_of, print_table

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="host" suffix="" radical="0-255" speed="1Gf" bw="100Gbps" lat="1us"/>
</platform>
"""
COLUMNS = 20_000
ROWS = 4_096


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


def predicted(bench: Bench) -> None:
    """On H hosts: the passes over the rows / H, plus a small cohort's simulated time."""
    program = build(bench.scratch)
    table = []
    # Laplacian products pass messages between all pairs of hosts, which are slow to simulate.
    for method, design, sizes in [("sbl", "cohort", (16, 64, 256)),
                                  ("ucmaufs", "clusters", (16, 64))]:
        rows, columns = 50_000, 5_000
        passes = simulate(program, 1, method, design, rows, columns)["seconds"] * (
            1e6 * COLUMNS / (rows * columns))
        for hosts in sizes:
            floor = simulate(program, hosts, method, design, ROWS, COLUMNS)
            seconds = passes / hosts + floor["seconds"]
            table.append([
                f"`{method}`", hosts, f"{floor['calls']:,}", f"{floor['bytes'] / 1e6:.0f}",
                f"{floor['seconds']:.1f}", f"{seconds:.0f}", f"{passes / seconds:.0f}×"
            ])
    print_table("Predicted for 1,000,000 × 20,000",
                ["Method", "Ranks", "Collectives", "MB a rank", "Floor, s", "Predicted, s",
                 "Speed-up"], table)
