"""One trial: a command, a fault, a look at the folder, and the way to finished results."""

import shutil
import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from faults.cases import RESUMABLE, Catalogue
from faults.injection import Fault, small_disk
from faults.processes import Changes, Failure, Run
from faults.results import files_in, state_of

# Seeds take these and the kinds of fault in turn. The two counts share no factor, so all pairs
# come up.
COMMANDS = (*RESUMABLE, "predict", "enrich", "report", "import", "simulate", "inspect", "methods",
            *RESUMABLE, "fit", "cv")


@dataclass
class Verdict:
    seed: int
    kind: str
    story: list[str] = field(default_factory=list)
    code: int = 0  # Of the first disturbed run, as is `state`.
    state: str = ""
    resumed: bool = False
    failure: str = ""


class Trial:
    def __init__(self, seed: int, catalogue: Catalogue, kinds: list[str], can_mount: bool):
        self.chance = Random(seed)
        self.catalogue = catalogue
        self.kinds = kinds
        self.verdict = Verdict(seed, kinds[seed % len(kinds)])
        command = COMMANDS[seed % len(COMMANDS)]
        self.case = self.chance.choice([case for case in catalogue.cases
                                        if case.command == command])
        wants_disk = self.chance.random() < 0.7 and self.verdict.kind == "full disk"
        self.has_disk = wants_disk and can_mount
        self.disk = Path(tempfile.mkdtemp(prefix=f"seed{seed}-", dir=catalogue.scratch))
        self.folder = self.disk / "out"
        self.old: dict[str, bytes] = {}
        self.old_checkpoints: dict[str, bytes] = {}

    def run(self) -> Verdict:
        try:
            with small_disk(self.disk) if self.has_disk else nullcontext():
                self.play()
        except Failure as failure:
            self.verdict.failure = str(failure)
        shutil.rmtree(self.disk)
        return self.verdict

    def play(self) -> None:
        verdict = self.verdict
        flags = ["--force"] if self.prepare_folder() else []
        verdict.code = code = self.disturbed(flags, verdict.kind)
        verdict.state = state = self.examine(code)
        if self.case.command in RESUMABLE and self.chance.random() < 0.2 and code != 0:
            code = self.disturbed(self.flags_after(code, state), self.chance.choice(self.kinds))
            state = self.examine(code)
        if state == "between" and self.case.command not in RESUMABLE:
            verdict.story.append("report")
            Run(["report", self.folder], 0).succeed()
        elif code != 0 or state != "new":
            flags = self.flags_after(code, state)
            ranks = self.chance.choice([0] * 6 + [2, 3, 4])
            verdict.resumed = flags == ["--resume"]
            verdict.story.append(f"again with {flags} on {ranks or 1}")
            self.check_output(Run([*self.case.words_for(self.folder), *flags], ranks))
            if left := [path.name for path in self.folder.glob(".*")]:
                raise Failure(f"left {left} behind")
        if self.examine(0) != "new" or (self.folder / "checkpoints").exists():
            raise Failure("the results are not in place")

    def prepare_folder(self) -> bool:
        """Says whether it holds something that the run must replace."""
        case, catalogue = self.case, self.catalogue
        earlier: list[Path] = []
        if case.command == "report":
            earlier = [case.words[1]]
        elif case.writes_file:
            earlier = self.chance.choice([[], [catalogue.earlier_file]])
        elif not case.only_prints:
            results, checkpoints = catalogue.earlier_results, catalogue.earlier_checkpoints
            earlier = self.chance.choice([[], [results], [results], [checkpoints],
                                          [results, checkpoints]])
        for source in earlier:
            shutil.copytree(source, self.folder, dirs_exist_ok=True)
        self.old = files_in(self.folder)
        self.old_checkpoints = files_in(self.folder / "checkpoints")
        self.verdict.story.append(
            f"{case.command} of {case.outcome} over {[source.name for source in earlier]}")
        return bool(earlier) and case.command != "report"

    def disturbed(self, flags: list[str], kind: str) -> int:
        case, chance = self.case, self.chance
        fault = Fault.draw(kind, chance, self.has_disk)
        ranks = chance.choice([0, 0, 1, 2, 2, 3, 3, 4, 4])
        words: list[Any] = [*case.words_for(self.folder), *flags]
        if case.command in RESUMABLE and ranks > 1:
            words += ["--teams", chance.randint(1, ranks)]
        # A moment on the clock mostly falls in the launcher's start, so most go by the folder.
        share, pause = chance.random(), chance.choice([0, 0, chance.uniform(0, 0.01)])
        by_clock = chance.random() < 0.2 or case.only_prints
        self.verdict.story.append(f"{fault}, {f'mpirun -n {ranks}' if ranks else 'alone'}, "
                                  f"with {flags}, at {share:.0%} of its "
                                  f"{'time' if by_clock else 'changes'}")
        changes = Changes(self.disk)
        run = Run(words, ranks, fault.wrapper)
        if by_clock:
            time.sleep(share * (case.seconds + (self.catalogue.launch_seconds if ranks else 0)))
        else:
            while changes.count <= share * case.changes and run.is_going():
                changes.wait(0.01)
            time.sleep(pause)
        fault.strike(run, self.disk)
        try:
            code = run.finish()
        finally:
            changes.close()
        (self.disk / "ballast").unlink(missing_ok=True)
        self.verdict.story.append(f"exit code {code}")
        if not by_clock:
            self.check_ending(kind, code, run.stderr)
        return code

    def check_ending(self, kind: str, code: int, message: str) -> None:
        """Once cosift is at work, it answers for how it ends."""
        if kind == "full disk" and code != 0 and (code != 1 or "cosift: error:" not in message):
            raise Failure(f"a full disk gave exit code {code}: {message.strip()}")

    def check_output(self, run: Run) -> None:
        if run.succeed() != self.case.stdout and self.case.only_prints:
            raise Failure("printed something other than an undisturbed run does")

    def examine(self, code: int) -> str:
        if self.case.only_prints or self.case.command == "report":
            if files_in(self.folder) != self.old:
                raise Failure("the folder's files have changed")
            return "new" if code == 0 else "old"
        state = state_of(self.folder, self.old, self.case.contents)
        if state == "between" and not (self.folder / ".cosift-new").is_dir():
            raise Failure("neither the earlier results nor the new ones are whole")
        if code == 0 and state != "new":
            raise Failure("exit code 0 without results")
        return state

    def flags_after(self, code: int, state: str) -> list[str]:
        if self.case.only_prints or self.case.command == "report":
            return []
        if self.case.command not in RESUMABLE:
            return ["--force"]
        checkpoints = {name: content
                       for name, content in files_in(self.folder / "checkpoints").items()
                       if not name.endswith(".partial")}
        # A run that ended before it could record its --force has to be given it again.
        has_no_trace = state == "old" and checkpoints == self.old_checkpoints
        needs_force = has_no_trace and code != 75 and (self.old or self.old_checkpoints)
        return ["--force" if needs_force else "--resume"]
