import os
from pathlib import Path

import pytest

from common.browser import PROGRAMS, Browser
from page import Page
from runs import Runs


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    return Runs(tmp_path_factory.mktemp("runs"))


# The groups give each browser a worker of its own.
@pytest.fixture(scope="session", params=[
    pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PROGRAMS])
def browser(request, tmp_path_factory):
    with Browser(request.param, tmp_path_factory.mktemp("downloads")) as started:
        yield started


@pytest.fixture(params=[1240, 360], ids=["desktop", "phone"])
def opened(request, browser):
    """Opens a run's report, and checks what must hold of every page."""
    def open_report(run):
        browser.open(run.folder / "report.html", request.param)
        if pictures := os.environ.get("COSIFT_SCREENSHOTS"):
            browser.do("screenshot", str(Path(pictures, f"{request.node.name}.png")))
        page = Page(browser, is_phone=request.param < 600)
        page.check()
        return page
    return open_report
