"""A headless browser for reports. It needs the node tools of scripts/setup.sh."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}
ONCE_DRAWN = """async () => {
  const deadline = performance.now() + 60000;
  while (!document.body.dataset.drawn) {
    if (performance.now() > deadline) throw new Error("the page was not drawn");
    await new Promise((resume) => setTimeout(resume, 10));
  }
  await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  return performance.now() / 1000;
}"""


class Browser:
    """Any error or warning in the page's console, and any request to a network, raises."""

    def __init__(self, name: str, downloads: Path) -> None:
        self.name = name
        self.downloads = downloads
        program = shutil.which(PROGRAMS[name])
        if program is None:
            raise FileNotFoundError(f"{PROGRAMS[name]} is not installed")
        modules = HERE.parents[1] / "build" / "node-tools" / "node_modules"
        self.process = subprocess.Popen(
            ["node", str(HERE / "browser.js"), name, program, str(downloads)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8",
            env={**os.environ, "NODE_PATH": str(modules)})

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.communicate(timeout=60)

    def do(self, action: str, *values: object) -> Any:
        """One of the actions of browser.js."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps([action, *values]), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if answer["problems"]:
            raise RuntimeError(f"{self.name}: {answer['problems']}")
        return answer["value"]

    def evaluate(self, function: str, *values: object) -> Any:
        return self.do("evaluate", function, values)

    def settle(self) -> float:
        """Waits until the charts are painted. Returns the seconds since the page was asked for."""
        return float(self.evaluate(ONCE_DRAWN))

    def open(self, report: Path, width: int) -> float:
        self.do("resize", width)
        self.do("open", report.resolve().as_uri())
        return self.settle()
