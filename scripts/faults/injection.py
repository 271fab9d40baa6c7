"""The faults. Each touches only the processes and the file system of its own trial."""

import os
import re
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Iterator

from faults.processes import Run

KINDS = ("SIGKILL", "SIGTERM", "SIGUSR1", "full disk", "memory limit")
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs"]


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    subprocess.run([*MOUNT, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@dataclass
class Fault:
    kind: str
    target: str  # One of "a rank", "all ranks", "the launcher", "the disk" and "the start".
    which: float  # The rank, as a share of their number.
    room: int  # The bytes that are left to write or to allocate.

    @staticmethod
    def draw(kind: str, chance: Random, has_disk: bool) -> "Fault":
        targets = ["a rank", "all ranks"]
        room = 0
        if kind == "full disk":
            targets = ["the disk"] if has_disk else targets
            room = int(2 ** chance.uniform(8, 21))
        elif kind == "memory limit":
            targets.append("the start")
            room = int(2 ** chance.uniform(12, 28))
        else:
            targets.append("the launcher")
        target = chance.choice(targets)
        if target == "the start":
            room = chance.randrange(40 << 20, 500 << 20)
        return Fault(kind, target, chance.random(), room)

    def __str__(self) -> str:
        room = f", leaving {self.room} bytes" if self.room else ""
        return f"{self.kind} on {self.target}{room}"

    @property
    def wrapper(self) -> list[str]:
        return ["prlimit", "--core=0", f"--as={self.room}"] if self.target == "the start" else []

    def strike(self, run: Run, disk: Path) -> None:
        if self.target == "the disk":
            self.fill(disk)
        elif self.target != "the start":
            for pid in self.victims(run):
                with suppress(ProcessLookupError, FileNotFoundError):
                    self.strike_process(pid)

    def victims(self, run: Run) -> list[int]:
        if run.ranks == 0:
            return [run.process.pid] if run.is_going() else []
        ranks = run.rank_ids()
        if not ranks or self.target == "all ranks":
            return ranks
        return [ranks[int(self.which * len(ranks))] if self.target == "a rank" else run.process.pid]

    def strike_process(self, pid: int) -> None:
        if self.kind == "full disk":
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (self.room, self.room))
        elif self.kind == "memory limit":
            for size in re.findall(r"VmSize:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                limit = 1024 * int(size) + self.room
                resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
                resource.prlimit(pid, resource.RLIMIT_AS, (limit, limit))
        else:
            os.kill(pid, signal.Signals[self.kind])

    def fill(self, disk: Path) -> None:
        status = os.statvfs(disk)
        # It fails if the run has taken some of that space meanwhile.
        with (disk / "ballast").open("wb") as ballast, suppress(OSError):
            os.posix_fallocate(ballast.fileno(), 0, status.f_bavail * status.f_frsize - self.room)
