"""`include`, `exclude` and `totals` in Python."""

import numpy as np
import pandas as pd
import pytest

import cosift


@pytest.mark.filterwarnings("ignore")
def test_estimators_take_the_options_of_a_panel():
    y = np.arange(80) % 2
    means = np.full((80, 40), 20.0)
    means[y == 1, :3] *= 3
    x = pd.DataFrame(np.random.default_rng(0).poisson(means), columns=[f"g{j}" for j in range(40)])
    options = {"top": 5, "include": ["g20", "g21"], "exclude": "^g0$", "log_transform": "log-norm"}
    model = cosift.Classifier(totals="panel", **options).fit(x, y)
    genes = list(model.genes_.feature)
    assert {"g20", "g21"} <= set(genes) and "g0" not in genes
    np.testing.assert_allclose(model.predict_proba(x[genes]), model.predict_proba(x))
    chosen = set(cosift.Selector("variance", **options).fit(x).get_feature_names_out())
    assert chosen >= {"g20", "g21", "g1", "g2"} and "g0" not in chosen
