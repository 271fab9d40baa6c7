import os
from pathlib import Path

import pytest

from support import Cosift, make_cohort


def pytest_runtest_setup(item):
    if item.get_closest_marker("measures_memory") and os.environ.get("COSIFT_SANITIZED"):
        pytest.skip("the sanitizers take memory of their own")


def refuse_skip(report):
    """Whoever provides the public data wants every test, and would overlook one that is skipped."""
    if report.skipped and os.environ.get("COSIFT_TEST_DATA"):
        report.outcome = "failed"
        report.longrepr = f"With COSIFT_TEST_DATA set, no test may be skipped: {report.longrepr}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if not (item.get_closest_marker("measures_memory") and call.when == "setup"):
        refuse_skip(report)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())


@pytest.fixture
def cosift(tmp_path, request):
    marks = {"with_sbl": ("--method", "sbl"), "untransformed": ("--transform", "none")}
    return Cosift(tmp_path, [option for mark, option in marks.items()
                             if request.node.get_closest_marker(mark)])


@pytest.fixture
def small(tmp_path):
    """A file of 40 samples and 30 genes."""
    path = tmp_path / "small.h5ad"
    make_cohort().write_h5ad(path)
    return path


@pytest.fixture
def public():
    folder = os.environ.get("COSIFT_TEST_DATA")
    if not folder:
        pytest.skip("COSIFT_TEST_DATA is not set")
    return Path(folder).resolve()
