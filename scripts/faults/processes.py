"""A started command with all its ranks, and the changes that it makes to a folder."""

import ctypes
import os
import select
import signal
import struct
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Sequence

from common.program import BIN

PROGRAM = Path(os.environ.get("COSIFT_PROGRAM", BIN / "cosift")).resolve()
# An undisturbed command takes under a second.
PATIENCE = 60


class Failure(Exception):
    """What cosift must never do."""


class Changes:
    """Counts the names that come and go under a folder, which times a fault whatever the load."""

    MOVED_TO, CREATE, DELETE, IS_FOLDER = 0x80, 0x100, 0x200, 0x40000000
    libc = ctypes.CDLL(None, use_errno=True)

    def __init__(self, folder: Path):
        self.count = 0
        self.folders: dict[int, Path] = {}
        self.descriptor: int = self.libc.inotify_init1(os.O_CLOEXEC)
        if self.descriptor < 0:
            raise OSError(ctypes.get_errno(), "cannot watch a folder; lower --jobs")
        self.watch(folder)

    def watch(self, top: Path) -> None:
        for folder, _, _ in os.walk(top):
            mask = self.MOVED_TO | self.CREATE | self.DELETE
            number = self.libc.inotify_add_watch(self.descriptor, os.fsencode(folder), mask)
            self.folders[number] = Path(folder)

    def wait(self, seconds: float) -> None:
        if not select.select([self.descriptor], [], [], seconds)[0]:
            return
        events = os.read(self.descriptor, 1 << 16)
        while events:
            number, mask, _, length = struct.unpack_from("iIII", events)
            name, events = events[16:16 + length].rstrip(b"\0"), events[16 + length:]
            self.count += 1
            if mask & self.IS_FOLDER and mask & self.CREATE:
                self.watch(self.folders[number] / os.fsdecode(name))

    def close(self) -> None:
        os.close(self.descriptor)


class Run:
    """One command in a session of its own. With ranks=0 there is no launcher."""

    def __init__(self, words: Sequence[object], ranks: int, wrapper: Sequence[str] = ()):
        launcher = ["mpirun", "--quiet", "-n", ranks, "--mca", "odls_base_sigkill_timeout", 0]
        self.command = [str(word)
                        for word in [*(launcher if ranks else []), *wrapper, PROGRAM, *words]]
        self.ranks = ranks
        # A killed Open MPI leaves files behind.
        self.scratch = tempfile.TemporaryDirectory(prefix="cosift-", ignore_cleanup_errors=True)
        places = dict.fromkeys(["TMPDIR", "OMPI_MCA_btl_vader_backing_directory"],
                               self.scratch.name)
        # A pipe, which no limit on file sizes cuts short.
        self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                        errors="replace", env={**os.environ, **places},
                                        start_new_session=True)
        self.deadline = time.monotonic() + PATIENCE
        self.stdout = self.stderr = ""

    def is_going(self) -> bool:
        return self.process.poll() is None and time.monotonic() < self.deadline

    def members(self) -> dict[int, str]:
        """The names of the live processes, by ID. Ranks can outlive their launcher."""
        found = {}
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with suppress(OSError):
                if os.getsid(pid) == self.process.pid:
                    head, _, tail = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")
                    if not tail.startswith("Z"):
                        found[pid] = head.partition("(")[2]
        return found

    def rank_ids(self) -> list[int]:
        """Waits for the first to start. There are none once the command has ended."""
        while self.is_going():
            if found := [pid for pid, name in self.members().items() if name == PROGRAM.name[:15]]:
                return sorted(found)
            time.sleep(0.002)
        return []

    def finish(self) -> int:
        """The exit code, once every process has ended."""
        with suppress(subprocess.TimeoutExpired):
            self.stdout, self.stderr = self.process.communicate(
                timeout=max(self.deadline - time.monotonic(), 1))
        while (left := self.members()) and time.monotonic() < self.deadline:
            time.sleep(0.01)
        for pid in left:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if left:
            self.stdout, self.stderr = self.process.communicate()
        self.scratch.cleanup()
        if left:
            raise Failure(f"hung, with {', '.join(left.values())} left: {self.stderr.strip()}")
        return self.process.wait()

    def succeed(self) -> str:
        if (code := self.finish()) != 0:
            raise Failure(f"{' '.join(self.command)} gave exit code {code}: {self.stderr.strip()}")
        return self.stdout
