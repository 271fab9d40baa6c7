import pytest

from support import Cosift, make_outcomes


@pytest.fixture
def program(tmp_path):
    return Cosift(tmp_path)


@pytest.fixture
def data():
    """Every kind of outcome, on genes 0 and 1."""
    data = make_outcomes(rows=90, columns=120)
    rank = data.obs.y.rank(pct=True)
    data.obs["status"] = ["sick" if share > 0.5 else "fit" for share in rank]
    data.obs["grade"] = [["G10", "G2, low", "é"][int(2.99 * share)] for share in rank]
    return data
