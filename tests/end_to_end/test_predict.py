import h5py
import numpy as np
import pytest
from scipy.special import expit

from support import make_cohort

pytestmark = pytest.mark.with_sbl


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_probabilities_follow_from_the_written_weights(cosift, classes):
    fit = cosift.fit(make_cohort(60, classes=classes))
    fresh = make_cohort(11, classes=classes, seed=1)
    table = cosift.results("predict", fit.folder / "model.h5", cosift.save(fresh),
                           ranks=3).table("predictions")
    odds = {name: expit(fresh.to_df()[part.feature].values @ part.weight.values
                        + fit.summary["results"][0]["intercepts"][name])
            for name, part in fit.table("features").groupby("class")}
    odds.setdefault("a", 1 - odds["b"])
    assert list(table["sample"]) == list(fresh.obs_names)
    for name in classes:
        np.testing.assert_allclose(table[f"p_{name}"], odds[name] / sum(odds.values()), atol=1e-12)
    assert list(table.predicted) == [classes[c] for c in table.filter(like="p_").values.argmax(1)]


def test_genes_are_matched_by_name(cosift, small):
    fit = cosift.fit(small)
    expected = cosift.results("predict", fit.folder, small).table("predictions")
    data = make_cohort()
    unused = [name for name in data.var_names if name not in fit.weights.index]
    data[:, unused[0]] = np.nan
    reordered = data[:, [name for name in data.var_names[::-1] if name != unused[1]]].copy()
    actual = cosift.results("predict", fit.folder, cosift.save(reordered)).table("predictions")
    assert actual.equals(expected)

    message = cosift.error("predict", fit.folder, cosift.save(data[:, 2:].copy()), "-o", "out",
                           ranks=2)
    assert "lacks 2 of the model's" in message and "g0, g1" in message


def test_one_sample_with_a_huge_margin_stays_finite(cosift, small):
    fit = cosift.fit(small)
    outlier = make_cohort()[:1].copy()
    outlier.X[0, 1] = 1e5
    scored = cosift.results("predict", fit.folder, cosift.save(outlier), "--label", "label",
                            ranks=2)
    assert list(scored.table("predictions").p_tumour) == [1]
    assert scored.metrics["accuracy"] == 0
    assert 1000 < scored.metrics["log_loss"] < 1e7


def test_classes_that_the_model_lacks_are_predicted_but_not_scored(cosift):
    data = cosift.save(make_cohort(60, classes=("a", "b", "c")))
    fit = cosift.fit(data, "--classes", "a,b")
    everyone = cosift.results("predict", fit.folder, data, "--label", "label")
    chosen = cosift.results("predict", fit.folder, data, "--label", "label", "--classes", "a,b")
    assert (everyone.summary["samples"], chosen.summary["samples"]) == (60, 40)
    assert "20 samples" in everyone.stderr
    assert everyone.metrics == chosen.metrics


def test_a_wrong_newer_or_damaged_model_is_refused(cosift, small):
    model = cosift.fit(small).folder / "model.h5"
    assert "not a cosift model" in cosift.error("predict", small, model, "-o", "out")
    with h5py.File(model, "r+") as file:
        file["parts/0/feature"][0] = 1000
    assert "damaged" in cosift.error("predict", model, small, "-o", "out")
    with h5py.File(model, "r+") as file:
        file.attrs["format_version"] = 99
    assert "newer cosift" in cosift.error("predict", model, small, "-o", "out", ranks=2)
