import anndata
import numpy as np
import pytest

import reference_sbl
from support import EXAMPLE, as_anndata, assert_same_weights, make_cohort, read_tsv

pytestmark = pytest.mark.with_sbl

RANK_COUNTS = [1, 2, 3, 7]


@pytest.mark.parametrize("name, options", [("colon", []), ("pomeroy", ["--classes", "MD,MGlio"])])
def test_public_cohorts_give_the_expected_weights(cosift, public, name, options):
    expected = read_tsv(public / "expected" / f"{name}_sbl.tsv").set_index("feature").weight
    intercept = expected.pop("(intercept)")
    fit = cosift.fit(public / "cohorts" / f"{name}.h5ad", *options, ranks=2)
    assert_same_weights(fit.weights, expected, 1e-6)
    assert fit.summary["results"][0]["intercepts"] == {
        fit.summary["positive"]: pytest.approx(intercept, rel=1e-6)}


def test_the_example_selects_93_genes_at_any_rank_count(cosift):
    alone = cosift.fit(EXAMPLE)
    assert len(alone.weights) == alone.metrics["selected"] == 93
    assert alone.summary["classes"] == {"ALL": 27, "AML": 11}
    for ranks in RANK_COUNTS:
        fit = cosift.fit(EXAMPLE, ranks=ranks)
        assert fit.summary["ranks"] == ranks
        assert fit.stdout.count("selected 93 genes") == 1
        assert list(fit.weights.index) == list(alone.weights.index)
        assert_same_weights(fit.weights, alone.weights, 1e-7)


# The second is tall enough for the common factors, the sketch and a subsample's Hessian.
@pytest.mark.parametrize("rows, columns", [(1500, 4000), (40_000, 1100)])
def test_the_large_route_is_the_same_at_any_rank_count(cosift, rows, columns):
    data = cosift.simulate("cohort", "--rows", rows, "--columns", columns)
    alone = cosift.fit(data)
    assert alone.summary["results"][0]["converged"]
    for ranks in RANK_COUNTS:
        assert_same_weights(cosift.fit(data, ranks=ranks).weights, alone.weights, 1e-3)


def test_more_ranks_than_samples(cosift):
    data = cosift.save(make_cohort(rows=4))
    assert_same_weights(cosift.fit(data, ranks=7).weights, cosift.fit(data).weights, 1e-7)


def test_the_cohort_design_is_recovered(cosift):
    genes = cosift.fit(cosift.simulate("cohort", ranks=2), ranks=2).weights.index
    found = sum(int(name[1:]) < 40 for name in genes)
    assert found >= 37
    assert len(genes) - found <= 3


@pytest.mark.parametrize("rows, columns", [(150, 40), (40, 150)])
@pytest.mark.parametrize("words, options", [
    ([], {}),
    (["--method", "sbl-plain"], {"plain": True}),
    (["--param", "curvature=estimate"], {"estimate": True}),
    (["--param", "solver=lbfgs", "--param", "curvature=exact"], {}),
    (["--param", "solver=newton", "--param", "sbl.iterations=3", "--param", "prune=0.1"],
     {"iterations": 3, "prune": 0.1}),
])
def test_weights_and_errors_match_a_dense_reference(cosift, rows, columns, words, options):
    path = cosift.simulate("pairs", "--rows", rows, "--columns", columns, "--param", "noise=2")
    data = anndata.read_h5ad(path)
    genes, weights, errors = reference_sbl.fit(data.X, data.obs.label.cat.codes.values, **options)
    table = cosift.fit(path, *words).table("features")
    order = np.argsort(-abs(weights))
    assert list(table.feature) == list(data.var_names[genes[order]])
    assert list(table["rank"]) == list(range(1, len(genes) + 1))
    np.testing.assert_allclose(table.std_weight, weights[order], atol=1e-5)
    np.testing.assert_allclose(table.std_error, errors[order], atol=1e-5)
    deviations = data.X.astype(float).std(0)[genes[order]]
    np.testing.assert_allclose(table.weight * deviations, table.std_weight, rtol=1e-10)


def test_curvature_from_the_lbfgs_history_works_and_warns(cosift):
    fit = cosift.fit(make_cohort(rows=200), "--param", "curvature=lbfgs", ranks=2)
    assert {"g0", "g1"} <= set(fit.weights.index)
    assert np.isfinite(fit.table("features").std_error).all()
    assert fit.stderr.count("may change with the rank count") == 1
    assert len(fit.summary["warnings"]) == 1


def test_each_of_several_classes_is_fitted_against_the_rest(cosift):
    data = make_cohort(rows=60, classes=("a", "b", "c"))
    fit = cosift.fit(data, ranks=2)
    assert fit.summary["positive"] is None
    table = fit.table("features")
    for name in "abc":
        alone = cosift.fit(as_anndata(data.X, (data.obs.label == name).values))
        part = table[table["class"] == name].set_index("feature").weight
        assert_same_weights(part, alone.weights, 1e-7)


@pytest.mark.parametrize("classes, positive", [
    ((0, 1), "1"), ((-1, 1), "1"), ((False, True), "TRUE"), ((9, 10), "10"), ((0.0, 1.0), "1"),
    (("FALSE", "TRUE"), "TRUE"), (("9", "10"), "10"),
])
def test_any_spelling_of_the_labels_gives_the_same_model(cosift, small, classes, positive):
    fit = cosift.fit(make_cohort(classes=classes))
    assert fit.summary["positive"] == positive
    assert f"positive class is {positive}" in fit.stdout
    assert_same_weights(fit.weights, cosift.fit(small).weights, 0)


def test_the_other_positive_class_flips_the_weights(cosift, small):
    flipped = cosift.fit(small, "--positive", "normal")
    assert set(flipped.table("features")["class"]) == {"normal"}
    assert_same_weights(flipped.weights, -cosift.fit(small).weights, 1e-7)


def test_constant_genes_change_nothing(cosift, small):
    data = make_cohort()
    wider = as_anndata(np.hstack([data.X, np.full((40, 500), 0.1, np.float32)]),
                       data.obs.label.values)
    assert_same_weights(cosift.fit(wider, ranks=3).weights, cosift.fit(small).weights, 1e-7)


def test_a_model_with_every_gene_pruned_still_predicts(cosift):
    data = cosift.save(as_anndata(make_cohort().X, ["a"] * 30 + ["b"] * 10))
    fit = cosift.fit(data, "--method", "sbl-plain", "--param", "prune=1")
    assert fit.weights.empty
    assert "intercept alone" in fit.stderr
    predictions = cosift.results("predict", fit.folder, data, ranks=2).table("predictions")
    np.testing.assert_allclose(predictions.p_b, 0.25, atol=1e-3)
