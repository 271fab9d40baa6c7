"""Several files as one cohort, and cells that are summed."""

import anndata
import numpy as np
import pandas as pd
import pytest

import cosift


@pytest.fixture
def cells():
    donors = np.arange(160) // 10
    means = np.where((donors % 2 == 1)[:, None] & (np.arange(30) < 3), 9, 3)
    obs = pd.DataFrame({"donor": donors, "status": np.array(["ill", "well"])[donors % 2]},
                       index=[f"c{i}" for i in range(160)])
    return anndata.AnnData(np.random.default_rng(0).poisson(means).astype(np.float32), obs,
                           pd.DataFrame(index=[f"g{j}" for j in range(30)]))


@pytest.mark.filterwarnings("ignore::cosift.CosiftWarning")
def test_paths_and_frames_are_summed_alike(cells, tmp_path):
    paths = [tmp_path / "a.h5ad", str(tmp_path / "b.h5ad")]
    cells[:75].copy().write_h5ad(paths[0])
    cells[75:].copy().write_h5ad(paths[1])
    fit = cosift.fit(cells, "status", pseudobulk="donor")
    assert fit.summary["samples"] == 16
    for data in paths, tmp_path, cells.to_df().join(cells.obs):
        pd.testing.assert_frame_equal(cosift.fit(data, "status", pseudobulk=["donor"]).features,
                                      fit.features)
        assert len(fit.predict(data).predictions) == 16
    with pytest.warns(cosift.CosiftWarning, match="each row is taken as such a sum"):
        assert len(fit.model.predict(cells.to_df().groupby(cells.obs.donor).sum())) == 16
