import os
from pathlib import Path

import pytest

from support import Cosift, make_cohort


@pytest.fixture
def cosift(tmp_path):
    return Cosift(tmp_path)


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
